"""What a column's heading, or a key such as "address.street", says about its cells."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from whodoes.extract.lexicon import LABELS, UNSPACED, word_lists, words
from whodoes.extract.values.gazetteer import key
from whodoes.text.memo import memoised

MAX_HEADING = 100
_KINDS = ("physical", "", "shipping", "postal", "registered", "billing", "remit", "spare", "home")
"""The kinds of address, in the order in which they are preferred."""
PLAIN = _KINDS.index("")
_ONLY_OF_ADDRESSES = frozenset({"shipping", "billing", "remit", "spare", "home"})
STREET_FIELDS = ("address", "house_number", "street_part")
ADDRESS_FIELDS = (*STREET_FIELDS, "place", "locality", "region", "postcode", "country")

_MAX_PHRASE = 4
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ASIDE = re.compile(r"\([^()]*\)")
_LATER_ITEM = re.compile(r"[.\[]([1-9]\d?)[.\]]")
_PREFIX = re.compile(r"^(?:(?:properties\.)?tags[.:](?!\d)|USER_)")
"""Esri's geocoder puts "USER_" before the columns that it was given."""
_STACKED = re.compile(r" ?/ ?| & | and |, ")
_MAP_KEYS = ("shop", "office", "healthcare", "tourism", "leisure", "industrial")
"""OpenStreetMap's keys for what a place does. As headings, they could also mean something else."""
# Where a heading has several topics, as "Email address" has, the first here wins.
_CONTACTS = ("profile_url", "email", "phone", "fax", "website")
_PLACES = (
    *("house_number", "street_part", "postcode", "country", "region", "county", "locality"),
    *("unit", "address"),
)
_NAMING = frozenset({"name", "business", "trading", "legal", "alias", "title"})
_NUMBERING = frozenset({"number", "identifier", "register", "holder"})
_BORROWED = {"business": "business", "number": "register"}
"""The topics taken from the labels of web pages, for words that are not listed as headings."""


class Heading(NamedTuple):
    """The meaning of a heading."""

    topics: frozenset[str]
    fields: tuple[str, ...]
    """Those that it may stand for, the likeliest first. The values decide."""
    is_exact: bool
    """Whether all its words are known: "Supplier phone", but not "Warehouse phone"."""
    address_kind: int
    starts_with_name: bool = False
    """Whether it is about a name and what stands below it, as "Company / Address" is."""

    @property
    def is_known(self) -> bool:
        return self.is_exact and bool(self.fields)

    @property
    def is_something_else(self) -> bool:
        """Whether it rules out every field, as "Logo URL" and "VAT number" do."""
        return not self.fields and not self.topics.isdisjoint(("foreign", "remark", "register"))


@memoised(5_000)
def read_heading(text: str) -> Heading:
    text = _PREFIX.sub("", text) if len(text) <= MAX_HEADING else ""
    found = list(_topics(_ASIDE.sub(" ", text))) or list(_topics(text))
    kinds = [_KINDS.index(x) for each in (*found, *_topics(text)) for x in each if x in _KINDS]
    if not any(each.intersection(_PLACES) for each in found):
        found = [each - _ONLY_OF_ADDRESSES for each in found]
    topics = frozenset().union(*found)
    fields = tuple(_fields(topics, found[-1])) if found else ()
    is_postal = "email" in topics and len(fields) > 1  # "Mail city"
    kind = _KINDS.index("postal") if is_postal else next(iter(kinds), PLAIN)
    if later := _LATER_ITEM.search(text):
        kind = len(_KINDS) + int(later[1])
    if text.removeprefix("properties.") in _MAP_KEYS:
        fields = ("map_key", *fields)
    first, *others = _STACKED.split(text)
    is_stack = bool(others) and fields != ("name",) and read_heading(first).fields == ("name",)
    return Heading(topics, fields, bool(found) and all(found), kind, is_stack)


def _fields(topics: frozenset[str], last: frozenset[str]) -> Iterator[str]:
    if topics & {"foreign", "remark"}:
        return
    if topics - {"neutral"} == {"closed"}:
        yield "closed"
    elif "area_code" in topics:
        yield "area_code"
    elif "code" in topics:
        yield "code"
    elif topics & {"given_name", "family_name"}:
        yield from () if "person" in topics else sorted(topics & {"given_name", "family_name"})
    elif "register" not in topics:
        yield from _details(topics, last)
    elif topics & {"tags", "kind", "description"} and not topics & {"number", "identifier"}:
        yield "tags"  # "Licence type"


def _details(topics: frozenset[str], last: frozenset[str]) -> Iterator[str]:
    places = [topic for topic in _PLACES if topic in topics]
    if contacts := [topic for topic in _CONTACTS if topic in topics]:
        if "postcode" in topics:  # "CEP" is a postcode in Brazil, and a mobile phone in Turkey
            yield "postcode"
        if "kind" not in topics:
            yield from contacts[:1] if contacts != ["email"] else ("email", *places)
    elif "link" in topics and not places and "name" not in topics:
        yield "website"
    elif {"latitude", "longitude"} <= topics:
        yield "point"
    elif topics & {"latitude", "longitude"} and "description" not in topics:
        yield from topics & {"latitude", "longitude"}
    elif "area" in topics:
        yield "area"
    elif places:
        yield from () if topics & {"identifier", "kind"} else _places(places)
    elif "identifier" not in topics:
        yield from _wording(topics, last)


def _places(places: list[str]) -> Iterator[str]:
    if "locality" in places and {"region", "postcode", "country"} & set(places):
        yield "place"
    yield {"county": "region", "unit": "address"}.get(places[0], places[0])


def _wording(topics: frozenset[str], last: frozenset[str]) -> Iterator[str]:
    """Yield the fields of a heading that has no word for a contact or a part of an address."""
    if "number" in topics:
        yield from ("code",) if topics & {"tags", "description"} else ()
    elif "person" in topics:
        return
    elif topics & {"tags", "kind"}:
        yield "tags"
    elif "description" in topics and "business" not in last:  # not "Service provider"
        yield "tags" if "name" in topics else "description"
    elif topics & {"introduction", "context"}:
        yield from topics & {"introduction", "context"}
    elif topics & {"place", "point"} and "name" not in topics:
        yield from ("point", "place") if "place" in topics else ("point",)
    elif topics & _NAMING:
        yield "name"


def is_numbering(heading: Heading) -> bool:
    """Whether a heading says what its numbers identify: "Vendor no.", but not "Number"."""
    says_more = heading.topics - {"number", "neutral"} or not heading.is_exact
    return bool(heading.topics & _NUMBERING and says_more)


@cache
def _vocabulary() -> dict[str, frozenset[str]]:
    topics = defaultdict(set)
    for topic, entries in word_lists("headings").items():
        for entry in entries.split():
            topics[_key(entry)].add(topic)
    return {entry: frozenset(its) for entry, its in topics.items()}


def _key(word: str) -> str:
    return key(word).replace("ı", "i").replace("ß", "ss")


def _topics(text: str) -> Iterator[frozenset[str]]:
    """Yield the topics of each word or phrase, and none for an unknown word."""
    written = words(re.sub(r"\d+", " ", _CAMEL_CASE.sub(" ", text)))
    tokens, known, at = list(map(_key, written)), _vocabulary(), 0
    while at < len(tokens):
        for end in range(min(len(tokens), at + _MAX_PHRASE), at, -1):
            if topics := known.get("".join(tokens[at:end])):
                yield topics
                break
        else:
            labels = LABELS.of_word(written[at])
            borrowed = frozenset(ours for label, ours in _BORROWED.items() if label in labels)
            yield from _compound(tokens[at]) or [borrowed]
        at = end


@memoised(5_000)
def _compound(token: str) -> tuple[frozenset[str], ...]:
    """Split a word such as "bedrijfsnaam" into known words, or return nothing."""
    known, is_unspaced = _vocabulary(), bool(UNSPACED.search(token))
    for end in range(len(token), 0 if is_unspaced else 2, -1):
        if topics := known.get(token[:end]):
            rest = token[end:]
            if not rest or rest in ("no", "nr", "id"):
                return (topics, known[rest]) if rest else (topics,)
            if others := _compound(rest) or _compound(rest.removeprefix("s")):
                return topics, *others
    if is_unspaced:  # these scripts do not show where an unknown word ends
        return frozenset(), *_compound(token[1:])
    return ()
