"""The year in which a business was founded."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from whodoes.extract.lexicon import Lexicon, words
from whodoes.extract.qualifying.certifications import CUES
from whodoes.extract.qualifying.keywords import late_pattern

EARLIEST = 1500

_FOUNDED = (
    "founded established est estd incorporated gegründet gründung gründungsjahr firmengründung"
    " fondée fondé créée fundada fundado fundación fundação fondata fondato opgericht założona"
    " založena grundat grundades основана основан заснована 創業 設立 成立于 创立于 설립"
)
_SINCE = "since seit depuis desde sinds dal sedan siden"
KEYWORDS = (*_FOUNDED.split(), *_SINCE.split())

_YEAR = (
    r"(?<![\d/.-])(?P<year>1[5-9]\d\d|20\d\d)(?![\d/]|[.,-]\d|(?<=0)['’]?s\b"
    r"| ?(?:customers|clients|locations|m²|[€$£]|euros?\b|pesos))"
)
_LOOKALIKE = late_pattern(
    r"(?i:(?:\d ?[ap]\.?m\.?|industrial|\bind\.?) est\b)|(?<=\d )EST\b"
    r"|(?<=\w )(?<!Year )(?<!Date )(?<!Ltd )(?<!Limited )Incorporated(?=[ ,.]+\d)"
    r"|New(?= (?:York|Jersey|Zealand|England|Mexico|Hampshire|Orleans|South|Delhi|Brunswick))"
)
"""A time zone, an estate, a legal form, and the start of a place's name."""
_ANY_YEAR = late_pattern(r"(?:1[5-9]|20)\d\d")
_WORD = f"(?:{'|'.join(word for word in _FOUNDED.split() if word != 'est')})"
_STATED = late_pattern(
    rf"(?i)(?:(?<![a-z]){_WORD}(?![a-z])(?!(?<=ón|ão) [^\d:e])"
    r"(?:[^\d.;]{0,40}? (?:in|en|em|nel|im jahre?|w|в))?"
    rf"(?: (?:the year|on|since|el año|of|[a-z]+(?= \d)))?|\best\b)[ .:：,-]{{0,3}}{_YEAR}"
)
_STATED_AFTER = late_pattern(
    rf"(?i)(?<!seit ){_YEAR}[^\d.;]{{0,50}}?(?:gegründet|opgericht|年?創業|年?設立)"
)
_CONTINUING = late_pattern(rf"(?i)\b(?:{_SINCE.replace(' ', '|')}) (?:the year |dem jahr )?{_YEAR}")
_SENTENCE_END = late_pattern(r"(?<=[a-z\d]{3}[.!?])(?<![Ee]st\.)(?<!Ltd\.)(?<!Inc\.) | [|•·] ")
_OTHER = Lexicon(
    {
        "thing": """he she his her dr member members membership joined listed registered customer
        client partner dealer distributor division unit department branch subsidiary association
        university law act brand award awards awarded married new located based_at premises
        neutral ownership
        er sie_ist ihr mitglied neu befindet standort niederlassung abteilung verband il elle membre
        miembro él ella lid""",
    }
)
_TAGLINE = 12


class Founding(NamedTuple):
    year: int
    is_stated: bool
    """Whether the text says "founded", and not only "since"."""


def read_founding(text: str, names_it: Callable[[str], bool]) -> Founding | None:
    """Return what a line says of the founding. `names_it` tells whether a text names the firm."""
    if not _ANY_YEAR.search(text):
        return None
    for sentence in _SENTENCE_END.split(_LOOKALIKE.sub("", text)):
        stated = _STATED.search(sentence) or _STATED_AFTER.search(sentence)
        if not (found := stated or _CONTINUING.search(sentence)):
            continue
        tokens = words(sentence)
        near = words(sentence[: found.end() + (0 if stated else 60)])
        cues = CUES.of_words(near)
        if _OTHER.of_words(near) or not (year := read_year(found["year"])):
            continue
        if not stated and ("claim" in cues or "selling" in cues):
            continue
        is_opening = stated is not None and found.start() < 12
        if (
            is_opening
            or len(tokens) <= _TAGLINE
            or "we" in CUES.of_words(tokens)
            or names_it(sentence)
        ):
            return Founding(year, stated is not None)
    return None


def read_year(text: str) -> int | None:
    """Return the year of a date, unless it is still to come."""
    found = re.search(r"(?<!\d)\d{4}(?!\d)", text)
    return int(found[0]) if found and EARLIEST <= int(found[0]) <= datetime.now(UTC).year else None
