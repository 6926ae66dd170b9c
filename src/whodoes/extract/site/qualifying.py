"""Gathering a company's qualifying fields from all the pages of its site."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from whodoes.model import FIELDS, QUALIFYING, Record, fullest, is_empty

MAX_OF_A_SCHEME = 3
"""A site with more numbers of one scheme lists those of others, or of a group's companies."""
_FROM_THE_TEXT = "page text"


def with_site_qualifications(whole: Record, pages: Sequence[Record]) -> Record:
    """Pool the lists of these pages, the home page first, and let them vote on the other fields."""
    values: dict[str, Any] = {}
    sources = dict(whole.found_by)
    for name in QUALIFYING:
        having = [page for page in pages if not is_empty(getattr(page, name))]
        if not having:
            continue
        if FIELDS[name].many:
            values[name] = fullest(value for page in having for value in getattr(page, name))
        else:
            values[name] = getattr(_elected(name, having), name)
        sources[name] = having[0].found_by.get(name, _FROM_THE_TEXT)
    if numbers := values.get("register_numbers"):
        values["register_numbers"] = _own_numbers(numbers, pages)
    custom = {name: text for page in pages[::-1] for name, text in page.custom.items()}
    sources |= {"custom": "rules"} if custom else {}
    return replace(whole, **values, custom=custom, found_by=sources)


def further_sources(pages: Mapping[int, Record], known: Collection[int]) -> list[int]:
    """Return the pages that must show a company too, for each of its values to have a source."""

    def facts(key: int) -> set[tuple[str, str]]:
        names = (name for name in (*QUALIFYING, "custom") if name != "language")
        return {(x, text) for x in names for text in FIELDS[x].texts(getattr(pages[key], x))}

    further, shown = [], {fact for key in known if key in pages for fact in facts(key)}
    for key in pages:
        if new := facts(key) - shown:
            further.append(key)
            shown |= new
    return further


def _elected(name: str, pages: Sequence[Record]) -> Record:
    """A site in several languages is in that of its home page, and its fullest hours hold."""
    votes = Counter(getattr(page, name) for page in pages)
    if name == "language":
        return pages[0] if 4 * votes[pages[0].language] >= len(pages) else _commonest(name, pages)
    if name == "opening_hours":
        return max(pages, key=lambda x: (_extends(x, votes), votes[x.opening_hours]))
    return _commonest(name, pages)


def _commonest(name: str, pages: Sequence[Record]) -> Record:
    votes = Counter(getattr(page, name) for page in pages)
    return max(pages, key=lambda page: votes[getattr(page, name)])


def _extends(page: Record, others: Iterable[str]) -> bool:
    """Whether a page adds a day to the hours that another gives, as a footer often does."""
    return any((page.opening_hours or "").startswith(f"{other}; ") for other in others)


def _own_numbers(numbers: Sequence[str], pages: Sequence[Record]) -> tuple[str, ...]:
    schemes = Counter(number.split()[0] for number in numbers)
    shown = Counter(number for page in pages for number in page.register_numbers)
    return tuple(
        number
        for number in numbers
        if schemes[number.split()[0]] <= MAX_OF_A_SCHEME or shown[number] > len(pages) / 2
    )
