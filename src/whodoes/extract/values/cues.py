"""What a line of text looks like, whatever its markup: a phone, a street, a price, a button."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from whodoes.extract.lexicon import MAX_READ, TEXT, UNSPACED, Topics, words
from whodoes.extract.values import places
from whodoes.extract.values.emails import EMAIL as EMAIL
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.phones import find_numbers
from whodoes.text.memo import Memo

WEB = re.compile(
    r"(?<![\w@./-])(?:(?:https?://|www\.)[\w-]+\.[^\s,;|<>()]*[\w/]"
    r"|[a-z\d-]{3,63}\.(?:com|net|org|biz|co)(?:\.[a-z]{2})?(?![\w@.-]))"
)
_DOMAIN = re.compile(r"\.[^\s,;|<>()]")  # far quicker to look for
_CURRENCY = r"[$€£¥₹₽₩₺₫฿]|\b(?:USD|EUR|GBP|AUD|CHF|Rs|kr|zł|Kč|руб|RM|Rp)\b"
_FIGURES = {
    "price": re.compile(rf"(?:{_CURRENCY})\.? ?\d|\d ?(?:{_CURRENCY}|[円元원])"),
    "hours": re.compile(r"\b\d\d?(?::\d\d|h\d\d|(?:\.\d\d)? ?(?:[ap]\.?m\b|[AP]\.?M\b|Uhr))"),
    "date": re.compile(
        r"\b\d\d?[./-]\d\d?[./-](?:20|19)\d\d\b|\b20\d\d[./年-]\d\d?[./月-]\d"
        r"|(?<![\d.])[0-3]\d\.[0-3]\d\.\d\d$"
    ),
    # A booth, a licence or a measure.
    "code": re.compile(
        r"^[A-Z]{0,4}[ .#-]?\d[\d./-]+[A-Z]?$|^\d[.,]\d\b|\d ?(?:kg|[mck]m|ml|miles?|GB|pcs)\b"
    ),
}
_DIGIT = re.compile(r"\d")
_DAY_OR_YEAR = re.compile(r"[0-3]?\d[a-z]{0,2}|(?:19|20)\d\d")
_FIGURE_LEAD = 5

LOCATED = frozenset({"street", "postcode"})
PLACED = LOCATED | {"road", "place"}

# These words say what a short line is. In a sentence they say nothing.
_OF_SHORT_LINES = frozenset({"hours", "rating", "goods", "property", "job", "role", "post"})
_NEEDING_CONTEXT = frozenset({"street", "month", "generic", "premises", "paid", "headline"})
_CONTACTS = frozenset({"phone", "street", "legal"})
# Without a telling word, they take many digits, a number beside a divider, or another script.
_MAY_BE_CONTACT = re.compile(r"\d{6}|\d\W{1,4}\d|8\d\d\W|\d [A-Z]{2}[ -]\d|[,|\x80-\U0010ffff]| - ")


def count_contacts(texts: Iterable[str]) -> Counter[str]:
    """Count the lines with a phone, a street or a legal form. Most need no full reading."""
    return Counter(
        [
            cue
            for text in texts
            if _MAY_BE_CONTACT.search(text) or not TEXT(text[:MAX_READ]).isdisjoint(_CONTACTS)
            for cue in cues_of(text) & _CONTACTS
        ]
    )


def _cues(text: str) -> Topics:
    tokens = words(text)
    topics = TEXT.of_words(tokens)
    cues = set(topics - _NEEDING_CONTEXT)
    length = len(tokens) if text.isascii() else len(tokens) + len(UNSPACED.findall(text)) // 4
    if length > 10:
        cues -= _OF_SHORT_LINES
    if length > 5 and _is_prose(text, length, topics):
        cues.add("prose")
    elif _is_generic(tokens) and not places.ON_A_ROUTE.match(text):
        cues.add("generic")
    if "(주)" in text or "(株)" in text or "（株）" in text:
        cues.add("legal")
    if find_emails(text):
        cues.add("email")
    if _DOMAIN.search(text) and WEB.search(text):
        cues.add("web")
    if _DIGIT.search(text):
        cues |= _of_numbers(text, topics, is_prose="prose" in cues)
    elif length <= 14 and not cues & {"prose", "generic"}:
        cues |= _of_place_names(text, topics)
    # Neither "Denver, CO" nor "20 kg" is a company, nor is a sentence that speaks of one.
    if "legal" in cues:
        doubtful = r"\b\w\w\b" if cues & (PLACED | {"code"}) else r"\b[a-z]{2}\b"
        if "prose" in cues and text[-1] == ".":
            doubtful += r"|\b(?:company|corporation|limited)\b"
        if "legal" not in TEXT(re.sub(doubtful, "", text)):
            cues.remove("legal")
    return _shared(frozenset(cues))


@lru_cache(maxsize=5_000)
def _shared(cues: Topics) -> Topics:
    """Return one copy of each set, as most of the memory of `cues_of` would go to them."""
    return cues


cues_of = Memo(_cues, 30_000, MAX_READ).__getitem__


def _is_generic(tokens: list[str]) -> bool:
    return all(token.isdigit() or "generic" in TEXT.of_word(token) for token in tokens)


def _is_prose(text: str, length: int, topics: Topics) -> bool:
    if length > 32:
        return True
    if length < 5 * text.count(",") + 12 and places.runs_like_an_address(text, topics):
        return False
    is_caseless = not text.isascii() and 3 * sum(map(str.islower, text.lower())) < len(text)
    is_long_sentence = length > 8 and (is_caseless or text[-1] in ".!")
    return not places.is_capitalised(text) or (is_long_sentence and "street" not in topics)


def _of_place_names(text: str, topics: Topics) -> set[str]:
    cues = {"place"} if places.is_place(text) else set()
    return cues | {"road"} if "street" in topics and places.is_road(text) else cues


def _of_numbers(text: str, topics: Topics, *, is_prose: bool) -> set[str]:
    cues = set()
    rest = text
    for number in find_numbers(text):
        if number.is_evident:
            cues.add("phone")
            rest = rest.replace(text[number.start : number.end], "|")
    if len(text) > 250 or not (digit := _DIGIT.search(rest)):
        return cues
    if len(text) < 120:
        # No figure starts long before its first digit, and the patterns are slow to scan with.
        start = max(digit.start() - _FIGURE_LEAD, 0)
        cues.update([cue for cue, pattern in _FIGURES.items() if pattern.search(rest, start)])
        if (
            "month" in topics
            and not _of_address(rest, topics) & {"street", "place"}
            and _has_day_or_year(words(rest))
        ):
            cues.add("date")
    if is_prose or cues & {"price", "date"} or split_label(text)[0] == "number":
        return cues
    return cues | _of_address(rest, topics)


def _has_day_or_year(tokens: list[str]) -> bool:
    """Whether a number stands by the name of a month, as none does in "Del Mar, CA 92014"."""
    months = [at for at, token in enumerate(tokens) if "month" in TEXT.of_word(token)]
    near = (token for at in months for token in tokens[max(at - 2, 0) : at + 2])
    return any(_DAY_OR_YEAR.fullmatch(token) for token in near)


def _of_address(text: str, topics: Topics) -> set[str]:
    cues = {"postcode"} if places.find_postcode(text) else set()
    is_ended = bool(cues) or ("," in text and places.is_place(text))
    is_named = places.has_street(text, topics) or places.ON_A_ROUTE.match(text)
    if is_named or (is_ended and places.starts_with_street(text)):
        return cues | {"street"}
    return cues or ({"place"} if is_ended else set())
