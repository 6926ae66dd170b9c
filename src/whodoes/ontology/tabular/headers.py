"""Finding a taxonomy's header row, and what each heading says about its column."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from whodoes.ontology.codes import is_code
from whodoes.tables import HEADER_SEARCH_ROWS, Sheet, name_key

_LANGUAGE_NAMES = {
    "en": "eng english",
    "fr": "fra fre french français",
    "de": "deu ger german deutsch",
    "es": "spa spanish español",
    "it": "ita italian",
    "nl": "nld dutch",
    "pt": "por portuguese",
    "ru": "rus russian",
    "zh": "zho chinese",
    "ar": "ara arabic",
}
_OTHER_LANGUAGES = "bg cs cy da el et fi ga hr hu ja ko lt lv mt nb pl ro sk sl sv tr uk"
LANGUAGES = {code: code for code in (*_LANGUAGE_NAMES, *_OTHER_LANGUAGES.split())} | {
    name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()
}

_CODE = (
    "codes?|notation|código|codigo|codice|kode?|schlüssel|id|identifier|uri|iri|key|no|nr|number"
)
_LABEL = (
    "pref(?:erred)? ?(?:label|term|name)|labels?|titles?|names?|descriptor|terms?|concepts?|text"
    "|libell[eé]|intitul[eé]|nom|bezeichnung|titel|nombre|t[ií]tulo|denominaci[oó]n|naam"
)
_DESCRIPTION = "description|desc|descr|descripci[oó]n|descrizione|beschreibung|omschrijving"
_RANK = (
    "section|sector|division|group|class|categor(?:y|ies)|cat|segment|family|commodity|chapter"
    "|heading|block|major|minor|broad|unit|industry|domain|area|theme|topics?|services?|brick"
    "|activity|occupation|product|type|level|lvl|tier|l|digit|niveau|ebene|child|item"
    "|grouping|classification|speciali[sz]ation|special(?:i)?ty|trade|profession|discipline"
    "|branche|kategorie|gewerk|cat[eé]gorie|categor[ií]a|secteur|métier"
)
_QUALIFIER = (
    r"\d+|sub|super|main|top|primary|secondary|detailed|national|business|first|second|third"
    "|naics|sic|isic|nace|anzsic|unspsc|isco|soc|cpc|hs|gics"
)
_LEVEL = re.compile(rf"(?:(?:{_QUALIFIER}) |(?:sub|super)*(?:{_RANK}) )+")
_LISTED = re.compile(
    rf"(?:list of |our |(?:{_QUALIFIER}|service|product|trade) )*"
    r"(?:(?:service|topic|trade|sector|profession|occupation|discipline|path|type)s?"
    r"|(?:sub)?(?:categor|activit|industr|speciali?t)(?:y|ies)|classes|labels|concepts|terms"
    r"|branchen?|kategorien?|gewerke?|leistungen|cat[eé]gories?|categor[ií]as?|secteurs?|métiers?)"
)
"""Headings that say only that a column lists the concepts."""
_RUN_TOGETHER = re.compile(
    rf"({_RANK}|unique|concept|explanatory|scope|short|long)"
    r"(?=(?:id|code|name|title|label|description|notes?)(?![a-z]))"
)
_BRACKETS = re.compile(r"(?<=\w)\((?:e?s|\w+=.*)\)")  # "Class(es)", or "altLabel@en(separator=;)"
_FIELD = re.compile(rf"\b(?:{_CODE}|{_LABEL}|{_DESCRIPTION}|definition)\b")

# The first that fits a heading wins.
_ROLES = {
    "ignored": r".*\b(?:exclu\w+|cross ref\w*|see also|rulings?|order|sort|version|scheme"
    r"|top concept|narrower|children|related|reference|change|disaggregated|level headings)\b.*"
    r"|count|total|amount|price|share|percent(?:age)?|weight|row|ligne|concept type",
    "parent": r"(?:\w+ ){0,2}(?:parent\w*|broader|belongs to|sub ?class of|child of|part of|is a"
    r"|super ?class|superior|upper|father|reports to|rolls? up|übergeordnet\w*|padre|pid)"
    r"(?: \w+){0,3}|under",
    "depth": r"(?:\w+ )?(?:level|lvl|depth|niveau|ebene|nivel|indent|dashes)(?: no| number)?",
    "language": r"lang(?:uage)?(?: code)?",
    "status": r"status|deprecated|obsolete",
    "synonyms": r"(?:\w+ )?(?:synonyms?|alt(?:ernat\w+)? ?(?:label|name|title|term)s?|alias(?:es)?"
    r"|also known as|aka)",
    "learned": r"learned(?: concept)?(?: descriptions?)?",
    "descriptions": r"descriptions|concept descriptions?|(?:\w+ )?(?:examples?|keywords|phrases)"
    r"|index (?:entries|items|terms)|included occupations|primary activities",
    "definition": r"(?:\w+ ){0,3}(?:d[eé]finitions?|notes?|includes?(?: also)?|inclusions?|scope"
    r"|explanation)|what (?:it|this|they|we) \w+(?: \w+)?|covers|coverage|meaning|summary|details",
    "id": rf"(?:\w+ ){{0,4}}(?:\w*code|{_CODE})(?: \d+| value)?|code(?: \w+){{1,3}}",
    "label": rf"(?:\w+ ){{0,4}}(?:\w*title|{_LABEL})(?: \d+)?|(?:name|title) of(?: \w+){{1,3}}"
    r"|(?:intitul|libell)[eé]s?(?: \w+)*",
    "description": rf"(?:\w+ ){{0,4}}(?:{_DESCRIPTION})(?: \d+| of \w+)?",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}


@dataclass(frozen=True, slots=True)
class Heading:
    words: str = ""
    """In lower case, without the language."""
    role: str = ""
    language: str = ""
    level: str = ""
    """The rank that it names: "major group" for both "Major group code" and "Major group title"."""


def read_heading(text: str) -> Heading:
    if len(text) > 60:
        return Heading()
    text = _BRACKETS.sub("", text)
    spaced = _RUN_TOGETHER.sub(r"\1 ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    words = re.findall(r"[^\W\d_]+|\d+", spaced)
    language = ""
    for end in (-1, 0):
        if words and not language and words[end] in LANGUAGES and (end or words[0] != "uk"):
            language = LANGUAGES[words.pop(end)]
    joined = " ".join(words)
    role = next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(joined)), "")
    if language and not joined:
        role = "label"
    rank = " ".join(_FIELD.sub("", joined).split())
    is_level = (
        role in ("", "id", "label", "description", "definition")
        and _LEVEL.fullmatch(rank + " ")
        and re.search(rf"(?:\b|sub|super)(?:{_RANK})\b", rank)
    )
    return Heading(joined, role, language, rank if is_level else "")


def find_header(sheet: Sheet, given: Collection[str] = ()) -> int | None:
    """Return the position of the header row. `given` are headings that the user named."""
    wanted = {name_key(name) for name in given if len(name) > 2}
    best, best_score = None, 0.0
    for index, row in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
        cells = [cell for cell in row.cells if cell]
        if len(cells) > 1 and re.fullmatch(r"\d[\d.-]*", cells[0]):
            break  # the data has begun
        headings = [read_heading(cell) for cell in cells]
        score = 10.0 * len(wanted.intersection(map(name_key, cells)))
        if len(cells) > 1:
            score += sum(map(_weight, headings))
            score += 0.5 * (index < 4 and _heads_own_column(sheet, index, headings[0]))
        elif (sheet.width == 1 or index == 0) and index < 4 and _names_a_list(headings[0]):
            # Further down, "Services" may be one trade among others.
            score += index == 0 or not headings[0].words.endswith(("services", "trades"))
        if score >= 1 and score > best_score:
            best, best_score = index, score
    return best


def guess_header(sheet: Sheet) -> int | None:
    """Find unknown headings above level columns: unlike a top label, the first never recurs."""
    wide = (n for n, row in enumerate(sheet.rows) if sum(map(bool, row.cells)) > 1)
    if (start := next(wide, None)) is None:
        return None
    cells = sheet.rows[start].cells
    left = next(index for index, cell in enumerate(cells) if cell)
    below = [row.cells[left] for row in sheet.rows[start + 1 :]]
    tops = set(below) - {""}
    is_alone = cells[left] not in tops and below[:1] != [""] and not is_code(cells[left])
    return start if is_alone and all(cells[left:]) and 0 < len(tops) <= len(below) / 2 else None


def _heads_own_column(sheet: Sheet, index: int, heading: Heading) -> bool:
    """Tell "Service, Blurb" from the data "Services, Cleaning", whose first cell recurs."""
    first, below = sheet.rows[index].cells[0], [row.cells[0] for row in sheet.rows[index + 1 :]]
    is_singular = not heading.words.endswith("s") or heading.words.endswith("categories")
    is_listed = bool(first and is_singular and _LISTED.fullmatch(heading.words))
    return is_listed and first not in below and all(below[:1])


def _weight(heading: Heading) -> float:
    """One weak hint, such as a lone "IT" or "Services", does not make a row of data a header."""
    if heading.role == "ignored":
        return 0.1
    if heading.role in ("id", "label", "description", "parent") and heading.words:
        return 1
    if heading.words == "category":  # no trade has this name
        return 1
    return 0.5 if heading.role or heading.level or _LISTED.fullmatch(heading.words) else 0


def _names_a_list(heading: Heading) -> bool:
    one_word = len(heading.words.split()) == 1
    return bool(heading.words) and (
        (heading.role in ("label", "description") and (one_word or bool(heading.level)))
        or bool(_LISTED.fullmatch(heading.words))
    )


def has_header(sheet: Sheet) -> bool:
    return find_header(sheet) is not None
