"""The hierarchy that classification codes imply: prefixes, trailing zeros, ranges and sections."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

RANK = r"(?i:(?:sub-?)?(?:section|sector|division|group|class|chapter) )"
"""A word that may stand before a code."""

_RANKED = re.compile(rf"^{RANK}(?=\S+$)")
_SECTION = re.compile(r"[a-z]{1,2}|[ivx]+", re.I)
_LETTERED = re.compile(r"[A-Z]+(?:[._-][A-Z]+)+")
_NUMBERED = re.compile(r"(?=\D*\d)(?:[\w.:/–-]+|[a-z]?\d+(?:\s?[–-]\s?[a-z]?\d+|(?: \d+)+))", re.I)
_RANGE = re.compile(r"([A-Z]?\d\w*)\s?[–-]\s?([A-Z]?\d\w*)")
_CHECK_DIGIT = re.compile(r"\d{6,}-\d")
_WHOLE = re.compile(r"^(\d+)\.0$")
_LAST_PART = re.compile(r"[./:_ -][^./:_ -]+$")
_SEPARATORS = ".-/:_ "
_MAX_RANGES = 2000


def is_code(text: str) -> bool:
    if text.isdigit():
        return True
    code = bare_code(text)
    return len(code) <= 40 and any(
        form.fullmatch(code) for form in (_NUMBERED, _SECTION, _LETTERED)
    )


def bare_code(text: str) -> str:
    """Return "01" for "Division 01"."""
    return _RANKED.sub("", text) if " " in text else text


def are_codes(values: Sequence[str]) -> bool:
    """Tell whether a column holds codes, a few stray notes aside."""
    sample = [value for value in values if value]
    sample = sample[:: len(sample) // 500 + 1]
    return sum(map(is_code, sample)) > 0.7 * len(sample)


def restore_zeros(codes: Sequence[str]) -> list[str]:
    """Put back the leading zeros that a spreadsheet drops: 1, 11, 111, ..., 910, 10, 101.

    They show as an opening run that is one digit short, and out of order with the rest.
    """
    numbers = [(index, code) for index, code in enumerate(codes) if code.isdigit()]
    falls = [n for n, (a, b) in enumerate(pairwise(numbers), 1) if a[1] > b[1]]
    if len(falls) != 1 or numbers[0][1].startswith("0"):
        return list(codes)
    short, rest = numbers[: falls[0]], numbers[falls[0] :]
    widths = {len(code) + 1 for _, code in short}
    proper = {len(code) for _, code in rest}
    # With a single width, 1, 2, 11, 12 could as well be two levels listed one after the other.
    is_short = (
        min(widths) == min(proper) if len(widths) > 1 else widths == proper and max(widths) > 3
    )
    if not is_short or _count_up(codes):
        return list(codes)
    padded = {index for index, _ in short}
    return [f"0{code}" if index in padded else code for index, code in enumerate(codes)]


def implied_parents(codes: Sequence[str]) -> dict[str, str]:
    """Return the parent of each code that has one. Codes come in the order of their file."""
    plain = {_plain(code): code for code in codes}
    if not any(map(str.isdigit, plain)):  # then 1.0 stands for 1, above 1.1
        plain = {_WHOLE.sub(r"\1", short): code for short, code in plain.items()}
    sections = [code for code in plain if _SECTION.fullmatch(code)]
    ranges = _ranges(list(plain))
    apart = {*sections, *ranges}
    ordinary = [code for code in plain if code not in apart]

    parents = _by_trailing_zeros(ordinary) or _by_prefix(ordinary)
    if ranges:
        parents = _by_range([code for code in ordinary if code not in parents], ranges) | parents
    if len(parents) < 0.25 * len(ordinary):
        parents = {}  # arbitrary ids that share a prefix by chance

    parents = _by_parts(ordinary, set(plain)) | parents
    parents |= _by_section([code for code in plain if code not in parents], set(sections))
    return {plain[code]: plain[parent] for code, parent in parents.items()}


def _plain(code: str) -> str:
    return code[:-2] if _CHECK_DIGIT.fullmatch(code) else code.upper().rstrip(".")


def _by_parts(codes: list[str], known: set[str]) -> dict[str, str]:
    """Put 1.2 under 1, and TR-RD under TR."""
    heads = ((code, _LAST_PART.sub("", code)) for code in codes if not code.isalnum())
    return {code: head for code, head in heads if head != code and head in known}


def _by_prefix(codes: list[str]) -> dict[str, str]:
    known, whole_numbers = set(codes), _count_up(codes)
    parents = {}
    for code in codes:
        for cut in range(len(code) - 1, 0, -1):
            if whole_numbers and code[cut - 1 : cut + 1].isdigit():
                continue
            if (prefix := code[:cut]) in known:
                parents[code] = prefix
                break
    return parents


def _count_up(codes: Sequence[str]) -> bool:
    """Tell whether 1.10 follows 1.9 in these codes, rather than lying below 1.1 as 01.11 does."""
    endings = defaultdict(set)
    for code in codes:
        stem = code.rstrip("0123456789")
        if 0 < len(code) - len(stem) < 20:
            endings[stem].add(code[len(stem) :])
    votes = []
    for group in endings.values():
        if len(set(map(len, group))) > 1:
            numbers = set(map(int, group))
            padded = any(len(ending) > 1 and ending[0] == "0" for ending in group)
            dense = max(numbers) - min(numbers) < 1.15 * len(numbers)
            votes.append(not padded and dense)
    return sum(votes) > len(votes) / 2


def _by_trailing_zeros(codes: list[str]) -> dict[str, str]:
    """Read codes of one width, in which 1200 holds 1210, and 1210 holds 1211."""
    by_digits = {re.sub(r"[./ -]", "", code): code for code in codes}
    widths = set(map(len, by_digits))
    if len(widths) != 1 or len(by_digits) != len(codes) or _count_from_one(list(by_digits)):
        return {}
    width = widths.pop()

    def holder(digits: str, cut: int) -> str:
        return digits[:cut].ljust(width, "0")

    def is_level(cut: int) -> bool:
        holders = {holder(d, cut) for d in by_digits if d[cut:].strip("0")}
        return len(holders & by_digits.keys()) > (0.9 if cut == 1 else 0.5) * len(holders)

    # Long codes open with two digits: 31000000 stands beside 30000000, not below it.
    cuts = [cut for cut in range(2 if width > 5 else 1, width) if is_level(cut)]
    if _in_pairs(set(by_digits), width):
        cuts = [cut for cut in cuts if cut % 2 == 0]
    parents = {}
    for digits, code in by_digits.items():
        above = (holder(digits, cut) for cut in reversed(cuts))
        if parent := next((d for d in above if d != digits and d in by_digits), None):
            parents[code] = by_digits[parent]
    return parents


def _count_from_one(codes: list[str]) -> bool:
    """Recognise serial numbers of one width, such as S001 to S250."""
    tails = [re.sub(r"^\D+", "", code) for code in codes]
    numbers = {int(tail) for tail in tails if tail.isdecimal() and len(tail) < 20}
    return len(numbers) == len(codes) > 12 and max(numbers) - min(numbers) < 1.15 * len(numbers)


def _in_pairs(codes: set[str], width: int) -> bool:
    """Tell whether a level takes two digits, as it does where 10101501 follows 10101500."""
    if width < 6 or width % 2:
        return False
    # With a digit a level, the first digit of each pair that is in use makes a code of its own.
    halves = {
        code[: cut + 1] for code in codes for cut in range(2, width, 2) if code[cut + 1] != "0"
    }
    levels = sum(half[-1] != "0" and half.ljust(width, "0") in codes for half in halves)
    return levels < 0.6 * len(halves)


def _ranges(codes: list[str]) -> dict[str, tuple[str, str]]:
    found = {
        code: (ends[1], ends[2])
        for code in codes
        if (ends := _RANGE.fullmatch(code)) and len(ends[1]) == len(ends[2]) and ends[1] <= ends[2]
    }
    hyphenated = sum("-" in code or "–" in code for code in codes)
    # 10-20 is no range beside 20-10, nor beside 10 itself unless its end is a code as well.
    known = set(codes)
    parts = sum(
        low.isdigit() and low in known and high not in known for low, high in found.values()
    )
    are_ranges = len(found) >= 0.9 * hyphenated and parts <= len(found) / 2
    return found if are_ranges and len(found) < min(len(codes), _MAX_RANGES) else {}


def _by_range(codes: list[str], ranges: dict[str, tuple[str, str]]) -> dict[str, str]:
    """Put each code, and each range, under the narrowest range that holds it."""
    narrowest_first = sorted(ranges, key=lambda name: ranges[name][1])
    narrowest_first.sort(key=lambda name: ranges[name][0], reverse=True)
    width = max(len(low) for low, _ in ranges.values())

    @cache
    def holder(first: str, last: str, own: str = "") -> str | None:
        for name in narrowest_first:
            low, high = ranges[name]
            if name != own and low <= first and last[: len(high)] <= high:
                return name
        return None

    found = {code: holder(code[:width], code[:width]) for code in codes}
    found |= {name: holder(*ends, name) for name, ends in ranges.items()}
    return {code: parent for code, parent in found.items() if parent}


def _by_section(tops: list[str], sections: set[str]) -> dict[str, str]:
    """Put codes under the lettered section that heads their rows, or that they begin with."""
    parents = {}
    headings = sum(a in sections and b not in sections for a, b in pairwise(tops))
    lettered = [code for code in tops if code not in sections]
    by_letter = all(code.rstrip("0123456789" + _SEPARATORS) in sections for code in lettered)
    in_order = not by_letter and headings > len([s for s in sections if len(s) != 2]) / 2
    current = None
    for code in tops:
        if code in sections:
            if code[:-1] in sections and not re.fullmatch("[IVX]+", code):
                parents[code] = code[:-1]  # a subsection, such as CA
            current = code
        elif by_letter:
            parents[code] = code.rstrip("0123456789" + _SEPARATORS)
        elif in_order and current:
            parents[code] = current
    return parents
