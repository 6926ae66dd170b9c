"""The names on a page that may be its owner's: in the title, the copyright line, the logo."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from whodoes.extract.html.document import Document
from whodoes.extract.lexicon import TEXT, squeezed
from whodoes.extract.site.evidence import DOMAIN, NameMention
from whodoes.extract.values.cues import EMAIL, LOCATED, cues_of
from whodoes.extract.values.names import (
    MORE_PARTNERS,
    TITLE_DIVIDER,
    core,
    may_be_name,
    tidy,
    without_logo,
)
from whodoes.model import Record
from whodoes.text.memo import memoised
from whodoes.urls import host_of

MAX_MENTIONS = 40

_GREETING = re.compile(
    r"^(?:welcome to|contact (?:us|for)|about us|(?:herzlich )?willkommen (?:bei|in der|im)"
    r"|bienvenue (?:chez|au|à)|bienvenidos? a|bem.vindos? [aà]o?|benvenuti [a-z]{1,4}"
    r"|welkom bij)\s+|\s+(?:home ?page|contact us|website)$|[®™]",
    re.IGNORECASE,
)
# These words may name the page, as in "Contact Acme", or belong to the name, as in "Eye Contact".
_PAGE_WORD_FIRST = re.compile(r"(?i)^(?:contact|about)\s+")
_PAGE_WORD_LAST = re.compile(r"(?i)(?<!funeral)(?<!nursing)\s+home$|\s+contact$")
_YEAR = r"(?:1[489]|2[05])\d\d|(?<=[–-])\d\d\b|\d\d\b(?! \w)"
"""Also in the Persian and Thai calendars. Another number may begin the name."""
_COPYRIGHT = re.compile(
    rf"(?:©|\(c\)|copyright)(?:[\s©,.:–-]|\(c\)|copyrights?|by\b|{_YEAR}"
    r"|(?-i:par|por|door)\s|(?:(?<=[–-])|(?<=[–-] ))(?:present|heute)\b)*",
    re.IGNORECASE,
)
_AFTER_NAME = re.compile(
    r"(?i:[\s.,]*(?:all rights|alle rechte|tous droits|todos |tutti i|privacy policy"
    r"|(?:web ?)?(?:site|design|powered)\b .{0,12}by))"
    r"|\s[-–—]\s|\s*[|•·©(]|,? (?:19|20)\d\d|(?<=\w{4})\. "
    rf"|, (?!(?i:inc|llc|ltd|llp|p\.?c)\b|{MORE_PARTNERS})"
    r"|\s\d{2}|(?<=\.) \d"
)
_CAPITALISED = re.compile(
    r"\b[^\W\da-zа-я][\w'’-]*(?:,? (?:(?:&|and|of) )?[^\W\da-zа-я][\w'’-]*){0,5}"
)
_FULL_STOP = re.compile(r"(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\bCorp)(?<!\.\w)\.+$")
_BY = re.compile(" [Bb]y ")
_SAMPLE_NAME = re.compile(r"(?i)(?:my|mon|mi|mijn|meine) ?(?:web)?(?:site|sitio|seite)[ \d]*")
"""What a site builder calls a site until its owner names it."""
_LOGO = re.compile("logo|brand", re.IGNORECASE)


def title_parts(page: Document, declared: Sequence[Record]) -> list[str]:
    stated = {core(record.name) for record in declared}
    parts = (_without_page_words(part, stated) for part in _title_texts(page))
    return [part for part in parts if part]


def owner_mentions(page: Document, declared: Sequence[Record]) -> list[NameMention]:
    domains = _domains(page)
    found: dict[NameMention, None] = {}
    texts = [(source, _cleaned(text[:200])) for source, text in _texts(page, declared, domains)]
    stated = _stated_names(texts, domains)
    for source, text in texts:
        text = _without_page_words(text, stated)
        if name := _name_in(text, text[:1].isdigit() and core(text) in stated):
            found[NameMention(source, name)] = None
    return [*(NameMention(DOMAIN, label) for label in domains), *list(found)[:MAX_MENTIONS]]


def _title_texts(page: Document) -> list[str]:
    return [_GREETING.sub("", part).strip() for part in TITLE_DIVIDER.split(page.title[:300])]


@memoised(5_000)
def _cleaned(text: str) -> str:
    return _GREETING.sub("", text).lstrip(" .,").rstrip(" ,/")


def _stated_names(texts: Sequence[tuple[str, str]], domains: Sequence[str]) -> set[str]:
    """Return the letters of the names in a domain, structured data or the copyright line."""
    shown = {core(text) for source, text in texts if source not in ("copyright", "text")}
    stated = {name for name in shown if any(name in domain for domain in domains)}
    for source, text in texts:
        # A link such as "Contact" may follow the holder, so that ending needs a second source.
        is_holder = source == "copyright" and (
            core(text) in shown or not _PAGE_WORD_LAST.search(text)
        )
        if is_holder or source == "structured data":
            stated.add(core(text))
    return stated.union(domains)


def _without_page_words(text: str, stated: Collection[str] = ()) -> str:
    """Keep a word that belongs to one of the `stated` names."""
    end = _PAGE_WORD_FIRST.sub("", text)
    if (bare := _PAGE_WORD_LAST.sub("", end)) == text:
        return text
    return next((x for x in (text, end, _PAGE_WORD_LAST.sub("", text)) if core(x) in stated), bare)


@lru_cache(maxsize=5_000)
def _name_in(text: str, has_own_number: bool) -> str | None:
    """A number that begins a name, as in "1066 Removals", looks like a postcode."""
    name = _FULL_STOP.sub("", tidy(text))
    located = LOCATED - {"postcode"} if has_own_number else LOCATED
    is_a_name = len(name) < 70 and may_be_name(name) and not cues_of(name) & located
    return name if is_a_name and core(name) and not _SAMPLE_NAME.fullmatch(name) else None


def _domains(page: Document) -> list[str]:
    """Return the first labels of the page's host and of its first email addresses."""
    text = page.text[:50_000]
    emails = EMAIL.findall(" ".join([x for x in text.split() if "@" in x])) if "@" in text else []
    own = host_of(page.address).removeprefix("www.") if page.address else ""
    hosts = [own, page.site, *(email.partition("@")[2] for email in emails[:3])]
    labels = (squeezed(host.partition(".")[0]) for host in hosts)
    return sorted({label for label in labels if len(label) > 2 and not label.isdigit()})


def _texts(
    page: Document, declared: Sequence[Record], domains: Sequence[str]
) -> Iterator[tuple[str, str]]:
    yield from (("structured data", record.name) for record in declared[:2])
    site_name = page.first_meta("og:site_name", "application-name")
    yield "site name", TITLE_DIVIDER.split(site_name)[0]
    yield "author", TITLE_DIVIDER.split(page.first_meta("author"))[0]
    yield from (("title", part) for part in _title_texts(page))
    if page.headline:
        yield "headline", TITLE_DIVIDER.split(page.headline.text)[0]
    for line in page.lines[:30]:
        boxes = line.box.lineage(3) if line.pictured or line.index < 10 else ()
        names = " ".join(f"{box.classes} {box.get('id')} {box.get('src')}" for box in boxes)
        leads_home = line.link and page.resolve(line.link.get("href")) == f"{page.origin}/"
        if boxes and (leads_home or _LOGO.search(names)):
            yield "logo", TITLE_DIVIDER.split(without_logo(line.text, pictured=line.pictured))[0]
    lines = [line for line in page.lines[:3_000] if not line.pictured]
    for line in lines:
        lower = line.text.lower()
        is_marked = "©" in lower or "(c)" in lower or "copyright" in lower  # far quicker to tell
        if is_marked and (found := _COPYRIGHT.search(line.text)):
            after = _AFTER_NAME.split(line.text[found.end() :][:200])[0]
            before = TITLE_DIVIDER.split(line.text[: found.start()])[-1]
            below = page.lines[min(line.index + 1, len(page.lines) - 1)].text
            if "legal" in cues_of(before) and "legal" not in cues_of(after):
                after = before
            holder = after or before or _AFTER_NAME.split(below[:200])[0]
            yield "copyright", holder
            yield "copyright", _BY.split(holder)[0]
    for line in [line for line in lines if "street" in cues_of(line.text)][:3]:
        yield "over the address", page.lines[line.index - 1].text
        yield "over the address", TITLE_DIVIDER.split(line.text)[0]
    starts = tuple(domain[:4] for domain in domains)
    long_domains = [domain for domain in domains if len(domain) > 7]
    text = " . ".join([page.title, *(line.text for line in lines[:1_000])])[:20_000]
    for phrase, letters, is_a_firm in map(_read_phrase, dict.fromkeys(_CAPITALISED.findall(text))):
        if is_a_firm or letters.startswith(starts) or any(map(letters.__contains__, long_domains)):
            yield "text", phrase


@memoised(10_000)
def _read_phrase(written: str) -> tuple[str, str, bool]:
    """Return a phrase without a greeting, its letters, and whether it has a legal form."""
    phrase = _GREETING.sub("", written)
    bare = _without_page_words(phrase)
    is_a_firm = " " in bare and "legal" in TEXT(bare) and "legal" in cues_of(bare)
    return phrase, squeezed(bare), is_a_firm
