"""Normalising and comparing the names of businesses."""

import re
from enum import StrEnum
from functools import lru_cache
from itertools import accumulate
from unicodedata import normalize

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import partial_ratio

from whodoes.providers.legal_forms import is_legal_form, without_forms, without_unspaced_forms

# Indic scripts and Thai write vowels as marks, which are not letters to `re`.
_WORD = re.compile(r"\d+|(?:[^\W\d_]|(?!\d)[\u0900-\u0963\u0970-\u0e7f])+")
_ASCII_WORD = re.compile("[a-z]+|[0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_DOTTED_INITIALS = re.compile(r"(?<![^\W\d_])(?:[^\W\d_]\.)+[^\W\d_](?![^\W\d_])")
_SHORT_NAME = 7
_JOINING_WORDS = frozenset({"the", "and", "of", "und", "et"})
_ABBREVIATIONS = {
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
"""The words of a name, as `name_words` returns them."""


class Likeness(StrEnum):
    """How alike two names are. Each value is an example."""

    SAME = "Acme Freight Ltd and ACME FREIGHT"
    NEAR = "Acme Freight and Amce Freight"
    NESTED = "Acme Freight and Acme Freight Group"
    SAME_START = "Acme Freight and Acme Towing"
    UNLIKE = "Acme Freight and Zenith Freight"


def plain_words(text: str) -> list[str]:
    """Return the runs of letters and of digits, without case or accents."""
    if not text.isascii():
        text = _ACCENTS.sub("", normalize("NFKD", text.casefold()))
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def name_words(name: str) -> Name:
    """Return a name's words without legal forms and joining words, unless it is nothing else."""
    text = without_unspaced_forms(name).replace("'", "").replace("’", "")
    words = plain_words(text) or plain_words(name)
    kept = without_forms([word for word in words if word not in _JOINING_WORDS])
    if "." in text:
        kept = _with_initials_joined(kept, text)
    return tuple([_ABBREVIATIONS.get(word, word) for word in kept] or words)


def _with_initials_joined(words: list[str], text: str) -> list[str]:
    """Make one word of "A.B.C.", as it is in "ABC". Drop the "S.A." of "Acme S.A. Madrid"."""
    spaced = f" {' '.join(words)} "
    for initials in map(plain_words, _DOTTED_INITIALS.findall(text)):
        apart = f" {' '.join(initials)} "
        is_dropped = is_legal_form(initials) and not spaced.startswith(apart)
        spaced = spaced.replace(apart, " " if is_dropped else f" {''.join(initials)} ")
    return spaced.split()


def within_one_typo(one: str, other: str) -> bool:
    """Whether two words are equal or, unless they are very short, one edit apart."""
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
    initials_agree = "".join(theirs).startswith("".join(ours)) or not theirs
    if short in long or (initials_agree and within_one_typo(short, long[: len(short)])):
        return Likeness.NESTED
    shared = [any(within_one_typo(word, twin) for twin in other) for word in one]
    if all(shared):
        return Likeness.NESTED
    if within_one_typo(one[0], other[0]) and (len(one[0]) > 1 or one[:2] == other[:2]):
        return Likeness.SAME_START
    starts_alike = len(short) > 8 and within_one_typo(short[:8], long[:8])
    return Likeness.SAME_START if starts_alike else Likeness.UNLIKE


def is_part_of_a_word(one: Name, other: Name) -> bool:
    """Whether a short name is nested in another only as "Mart" is in "Martinez Law"."""
    short, long = sorted((one, other), key=lambda name: (len("".join(name)), name))
    if len(short) > 1 or len(word := short[0]) > _SHORT_NAME or not word.isascii():
        return False
    return not any(within_one_typo(word, twin) for twin in (*long, *accumulate(long)))


def nearly_same_name(one: Name, other: Name) -> bool:
    """Whether two names are equal but for a typo, or one makes up most of the other."""
    found = likeness(one, other)
    if found is Likeness.NESTED:
        short, long = sorted((len("".join(one)), len("".join(other))))
        return short >= 0.6 * long
    return found in (Likeness.SAME, Likeness.NEAR)


def share_most_words(one: Name, other: Name) -> bool:
    """Whether most words of the shorter name are in the other. This is the loosest test."""
    short, long = sorted((set(one), set(other)), key=len)
    return len(short & long) > len(short) / 2 or nearly_same_name(one, other)
