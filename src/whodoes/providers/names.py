"""Reducing a business's name to what its spellings share, and comparing two of them."""

import re
from enum import StrEnum
from functools import lru_cache
from unicodedata import normalize

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import partial_ratio

_WORD = re.compile(r"\d+|[^\W\d_]+")
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_GLUED_FORMS = re.compile("股份有限公司|有限责任公司|有限公司|株式会社|有限会社|合同会社|주식회사")
_EMPTY = frozenset(
    """
    the and of und et pty pl ltd limited proprietary llc llp pllc plc inc incorporated corp
    corporation co company pvt pte sdn bhd gmbh mbh ag kg ohg gbr ug ev eu sarl sas sa cie srl
    snc sl ltda lda cia bv nv vof bvba ab oy oyj aps asa kft doo sro ооо оао зао тов tnhh jsc
    """.split()  # noqa: SIM905
)
_SHORT = {
    "bros": "brothers",
    "intl": "international",
    "svc": "services",
    "svcs": "services",
    "service": "services",
    "assoc": "associates",
    "mfg": "manufacturing",
    "center": "centre",
    "ctr": "centre",
    "saint": "st",
    "mount": "mt",
}

Name = tuple[str, ...]


class Likeness(StrEnum):
    SAME = "Acme Freight Ltd and ACME FREIGHT"
    NEAR = "Acme Freight and Amce Freight"
    NESTED = "Acme Freight and Acme Freight Group"
    KIN = "Acme Freight and Acme Towing"
    UNLIKE = "Acme Freight and Zenith Freight"


def plain_words(text: str) -> list[str]:
    """Return the runs of letters and of digits, without case or accents."""
    if not text.isascii():
        text = _ACCENTS.sub("", normalize("NFKD", text.casefold()))
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def name_words(name: str) -> Name:
    """Leave out legal forms and joining words, unless the name is nothing else."""
    if not name.isascii():
        name = _GLUED_FORMS.sub(" ", name)
    words = plain_words(
        name.lower().replace(".", "").replace("'", "").replace("’", "").replace(" p/l", "")
    )
    kept = [_SHORT.get(word, word) for word in words if word not in _EMPTY]
    if words and words[0] in _EMPTY and len(words[0]) == 2:  # initials, as in "AB Freight"
        kept.insert(0, words[0])
    return tuple(kept or words)


def is_slip(one: str, other: str) -> bool:
    """Whether two words are the same but for one slip of the finger."""
    return one == other or (
        len(one) + len(other) > 6 and OSA.distance(one, other, score_cutoff=1) <= 1
    )


@lru_cache(maxsize=4096)  # the records of one block repeat a few spellings
def likeness(one: Name, other: Name) -> Likeness:
    short, long = "".join(one), "".join(other)
    if not (short and long):
        return Likeness.UNLIKE
    if short == long:
        return Likeness.SAME
    if short[0] != long[0] and partial_ratio(short, long, score_cutoff=70) == 0:
        return Likeness.UNLIKE  # the usual case, found quickly
    if (len(short), one) > (len(long), other):
        one, other, short, long = other, one, long, short
    # Initials and numbers tell firms apart by one character: "A & B Cranes", "Depot 2".
    ours, theirs = ([word for word in name if len(word) < 3] for name in (one, other))
    if ours == theirs and OSA.distance(short, long, score_cutoff=2) <= 1 + (len(short) > 15):
        return Likeness.NEAR
    marks_agree = "".join(theirs).startswith("".join(ours)) or not theirs
    if short in long or (marks_agree and is_slip(short, long[: len(short)])):
        return Likeness.NESTED
    shared = [any(is_slip(word, twin) for twin in other) for word in one]
    if all(shared):
        return Likeness.NESTED
    if is_slip(one[0], other[0]) and (len(one[0]) > 1 or one[:2] == other[:2]):
        return Likeness.KIN
    return Likeness.KIN if len(short) > 8 and is_slip(short[:8], long[:8]) else Likeness.UNLIKE
