"""What a line of text looks like, whatever its markup: a phone, a street, a price, a button."""

import re
from functools import lru_cache

from whodoes.extract import places
from whodoes.extract.labels import split_label
from whodoes.extract.lexicon import TEXT, UNSPACED, Topics, words
from whodoes.extract.phones import find_numbers

EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[a-zA-Z]{2,20}\b")
WEB = re.compile(
    r"(?<![\w@./-])(?:(?:https?://|www\.)[\w-]+\.[^\s,;|<>()]*[\w/]"
    r"|[a-z\d-]{3,63}\.(?:com|net|org|biz|co)(?:\.[a-z]{2})?(?![\w@.-]))"
)
_CURRENCY = r"[$€£¥₹₽₩₺₫฿]|\b(?:USD|EUR|GBP|AUD|CHF|Rs|kr|zł|Kč|Ft|руб|TL|RM|Rp)\b"
_PRICE = re.compile(rf"(?:{_CURRENCY})\.? ?\d|\d ?(?:{_CURRENCY}|[円元원])")
_DATE = re.compile(
    r"\b\d\d?[./-]\d\d?[./-](?:20|19)\d\d\b|\b20\d\d[./年-]\d\d?[./月-]\d|\b\d\d?/\d\d?/\d\d\b"
)
_TIME = re.compile(r"\b\d\d?(?::\d\d|h\d\d|(?:\.\d\d)? ?(?:[ap]\.?m\b|uhr))", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_SHORT = 60
_MAX_READ = 600

CONTACT = frozenset({"phone", "email", "web", "street", "postcode"})
LOCATED = frozenset({"street", "postcode"})

# These words say what a short line is. In a sentence they say nothing.
_OF_SHORT_LINES = frozenset(
    {"hours", "rating", "goods", "property", "job", "role", "post", "event"}
)
_NEEDING_CONTEXT = frozenset({"street", "month", "generic"})


@lru_cache(maxsize=20_000)
def _cues(text: str) -> Topics:
    tokens = words(text)
    topics = TEXT.of_words(tokens)
    cues = set(topics - _NEEDING_CONTEXT)
    length = len(tokens) if text.isascii() else len(tokens) + len(UNSPACED.findall(text)) // 3
    is_capitalised = places.is_capitalised(text)
    if length > 20 or (length > 5 and not is_capitalised):
        cues.add("prose")
    if length > 10:
        cues -= _OF_SHORT_LINES
    if all(token.isdigit() or "generic" in TEXT.of_word(token) for token in tokens):
        cues.add("generic")
    if "@" in text and EMAIL.search(text):
        cues.add("email")
    if "." in text and WEB.search(text):
        cues.add("web")
    if _DIGIT.search(text):
        cues |= _of_numbers(text, topics, is_prose="prose" in cues)
    elif length <= 7 and is_capitalised and places.is_place(text):
        cues.add("place")
    return frozenset(cues)


def cues_of(text: str) -> Topics:
    return _cues(text[:_MAX_READ])


def _of_numbers(text: str, topics: Topics, *, is_prose: bool) -> set[str]:
    cues = set()
    rest = text
    for number in find_numbers(text):
        if number.is_evident:
            cues.add("phone")
            rest = rest.replace(number.written, "|")
    if not _DIGIT.search(rest):
        return cues
    if len(text) < 2 * _SHORT:
        if _PRICE.search(rest):
            cues.add("price")
        if _TIME.search(rest):
            cues.add("hours")
        if _DATE.search(rest) or ("month" in topics and "street" not in topics):
            cues.add("date")
    if not is_prose and not cues & {"price", "date"} and split_label(text)[0] != "number":
        if places.has_street(rest):
            cues.add("street")
        if places.find_postcode(rest):
            cues.add("postcode")
    elif len(text) < 200 and text.count(",") > 1 and "street" in topics:
        cues |= {"street", "postcode"} if places.find_postcode(rest) else set()
    return cues
