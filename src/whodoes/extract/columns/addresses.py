"""Joining the address columns of a row."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from whodoes.extract.columns.cells import one_line, without_fraction
from whodoes.extract.columns.headings import ADDRESS_FIELDS, PLAIN, STREET_FIELDS, read_heading
from whodoes.extract.lexicon import words
from whodoes.extract.values.places import (
    COUNTRIES,
    STATES,
    has_street,
    is_of_another_zone,
    parse_address,
)
from whodoes.model import Address

NUMBER_FIRST = frozenset({"US", "CA", "GB", "IE", "AU", "NZ", "ZA", "IN", "SG", "FR", "MC", "LU"})
"""The countries in which a house number stands before its street."""
_POSTCODE_AND_TOWN = re.compile(r", \d{4,6} ([^\d,]{5,60})$")
_NUMBER_FIRST_STREET = re.compile(
    r"\b(?:st|street|rd|road|ave|avenue|blvd|boulevard|dr|drive|ln|lane|way|hwy|highway|place"
    r"|court|square|broadway|parkway|rue|chemin|quai)\b",
    re.IGNORECASE,
)


def address_columns(
    positions: Mapping[str, Sequence[int]], titles: Sequence[str]
) -> list[dict[str, list[int]]]:
    """Group the columns by address, the preferred one first.

    Where no heading tells them apart, an address ends with its town if a street follows.
    """
    fields = {at: field for field in ADDRESS_FIELDS for at in positions.get(field, ())}
    kinds: dict[int, int] = {}
    for at in sorted(fields):
        kinds[at] = read_heading(titles[at]).address_kind
        if kinds[at] == PLAIN and fields.get(at - 1) == "address" and _is_later_line(titles[at]):
            kinds[at] = kinds[at - 1]
    streets = [
        at for at in sorted(fields) if fields[at] in STREET_FIELDS and not _is_unit(titles[at])
    ]
    towns = [
        at
        for at, field in fields.items()
        if field in ("place", "locality", "postcode") and kinds[at] == PLAIN
    ]
    starts, repeats = [0], [0]
    for before, at in pairwise(streets):
        if passed := {fields[n] for n in towns if before < n < at}:
            starts.append(at)
            if any(n > at and fields[n] in passed for n in towns):
                repeats.append(at)
    groups: dict[tuple[int, int], dict[str, list[int]]] = defaultdict(dict)
    for at, field in fields.items():
        kind = kinds[at]
        start = max(n for n in repeats if n <= at) if kind == PLAIN else 0
        groups[kind, start].setdefault(field, []).append(at)
    addresses = []
    for (kind, start), own in sorted(groups.items()):
        # "City" goes with "Mailing address", unless there is a "Mailing city".
        street = start if kind == PLAIN else min(own.get("address", [0]))
        plain = groups.get((PLAIN, max(n for n in starts if n <= street)), {})
        addresses.append({k: v for k, v in plain.items() if k not in STREET_FIELDS} | own)
    return addresses


def _is_unit(title: str) -> bool:
    return "unit" in read_heading(title).topics


def _is_later_line(title: str) -> bool:
    return _is_unit(title) or title.endswith(("2", "3"))


def address_of(parts: Mapping[str, Sequence[str]], name: str = "") -> Address | None:
    """Make an address from the cells of each of its fields, without the business's `name`."""
    first = {field: one_line(cells[0]).strip(", ") for field, cells in parts.items()}
    locality, region, written = (first.get(field) for field in ("locality", "region", "country"))
    country = country_code(written) if written else None
    postcode = without_fraction(first.get("postcode", "")) or None
    if not country and region and re.fullmatch(r"\d{5}(?:-\d{4})?", postcode or ""):
        region = region.upper() if STATES.get(region.upper()) == "US" else region  # typed as "oh"
    is_state = not country and STATES.get(region or "") == "US"
    is_abroad = is_state and is_of_another_zone(postcode or "", region or "")
    is_american = country == "US" or (is_state and not is_abroad)
    # A spreadsheet drops the zero of a ZIP code. WA is also in Australia, which has four digits.
    if is_american and postcode and re.fullmatch(r"\d{3,4}", postcode) and region != "WA":
        postcode = postcode.zfill(5)

    lines = _lines(parts.get("address", ()))
    if name and lines and not has_street(name):
        rest_of_line = lines[0].removeprefix(name)
        if re.match(r"$|, | \d+ \w", rest_of_line):
            lines[0] = rest_of_line.lstrip(", ")
        lines = [line for line in lines if line]
    if lines and (number := without_fraction(first.get("house_number", ""))):
        lines[0] = _numbered(lines[0], number, "US" if is_american else country)
    line = _with_country_apart(", ".join(lines))
    rest = [x for x in (first.get("place"), locality, region, postcode) if x and not _has(line, x)]
    text = inland = ", ".join(dict.fromkeys(filter(None, (line, *rest))))
    is_whole = country in COUNTRIES.exactly(line.rpartition(",")[2].strip()) or (
        postcode and _has(line, postcode) and not rest
    )
    if written and not (is_whole or _has(line, written)):
        text = ", ".join(dict.fromkeys(filter(None, (line, *rest, written))))
    if not text:
        return None
    read = parse_address(text) if line or "place" in first or not country else Address(text)
    if not region and written and read.region == written:  # a country's code looks like a state's
        region, read = parse_address(inland).region, replace(read, region=None)
    is_house_number = locality and line.startswith(f"{read.postcode} ")
    has_town = line or "place" in first
    return Address(
        read.text,
        locality or (read.locality or first.get("place") if has_town else None),
        region or read.region,
        postcode or (None if is_house_number else read.postcode),
        country or (None if is_abroad and read.country == "US" else read.country),
    )


def _with_country_apart(line: str) -> str:
    """Put a comma before the country in "91126 Schwabach Germany"."""
    if found := _POSTCODE_AND_TOWN.search(line):
        tokens = found[1].split()
        for at in range(1, len(tokens)):
            if len(name := " ".join(tokens[at:])) > 3 and COUNTRIES.exactly(name):
                return f"{line[: found.start(1)]}{' '.join(tokens[:at])}, {name}"
    return line


def country_code(text: str) -> str | None:
    return min(COUNTRIES.exactly(text), default=text.upper() if len(text) == 2 else None)


def _lines(cells: Sequence[str]) -> list[str]:
    """Return the lines of the cells. A street beside the whole address is left out."""
    texts = [
        ", ".join(filter(None, (one_line(x).strip(" ,") for x in re.split(r"\n|<br ?/?>", cell))))
        for cell in dict.fromkeys(cells)
    ]
    if len(texts) < 2:
        return texts
    sets = [set(words(text)) for text in texts]
    return [
        text
        for text, own in zip(texts, sets, strict=True)
        if not any(_repeats(own, other) for other in sets)
    ]


def _repeats(own: set[str], other: set[str]) -> bool:
    """Whether a longer line has all of a line's words, though a few may be abbreviated."""
    initials = {word[0] for word in other - own if word.isalpha()}
    is_mostly_in = len(own) < len(other) and len(own & other) > 0.6 * len(own)
    return is_mostly_in and all(word[0] in initials for word in own - other)


def _numbered(street: str, number: str, country: str | None) -> str:
    if number in street.replace(",", " ").split():
        return street
    is_first = country in NUMBER_FIRST if country else _NUMBER_FIRST_STREET.search(street)
    return f"{number} {street}" if is_first else f"{street} {number}"


def _has(line: str, part: str) -> bool:
    """A street may be named after its town, as Leeds Road is, and then does not count."""
    if part.casefold() not in line.casefold():
        return False
    end = line.partition(",")[2] or " ".join(line.split()[-len(part.split()) - 2 :])
    own = " ".join(words(part))
    if "," not in line and not re.search(r"\d{4}(?:-\d+)?$", line):
        return f" {' '.join(words(line))}".endswith(f" {own}")
    _, found, rest = f" {' '.join(words(end))} ".rpartition(f" {own} ")
    is_last_word = re.search(rf"(?i){re.escape(part)}\s*(?:,|$)", end)
    return bool(found and (is_last_word or not has_street(rest.partition(" ")[0])))
