"""A directory's rating of a business, on a scale of five, and the number of its reviews."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from whodoes.extract.qualifying.keywords import late_pattern
from whodoes.extract.values.cues import cues_of

BEST = 5

_REVIEWS = (
    "reviews review ratings votes bewertungen bewertung rezensionen avis reseñas opiniones"
    " valoraciones avaliações recensioni beoordelingen opinii opinie отзыв"
)
_RATED = "rating rated stars sterne sternen étoiles estrellas estrelas stelle sterren ★ ⭐"
KEYWORDS = (*_REVIEWS.split(), *_RATED.split())

_VALUE = r"(?<![\w.,/$€£-])(?P<value>(?:10|\d)(?:[.,]\d\d?)?)(?![\d:]|[.,]\d)"
_DECIMAL = r"(?<![\w.,/$€£-])(?P<value>\d[.,]\d\d?)(?![\d:]|[.,]\d| ?(?:km|mi|m\b|%))"
_COUNT = r"(?P<count>\d{1,3}(?:[,.]\d{3})+|\d{1,6})"
_COUNTED = late_pattern(
    rf"(?i)(?<![\d.,/]){_COUNT}\)? (?:[a-z]+ )?(?:{_REVIEWS.replace(' ', '|')})"
    rf"(?<!review)(?<!bewertung)|(?<![\d.,/])(?P<one>1) (?:review|bewertung)"
)
_IN_BRACKETS = late_pattern(rf"[ ★☆⭐]*\( ?{_COUNT} ?\)(?! ?\d{{3,4}}[ .-]?\d{{4}})")
_LONE_COUNT = late_pattern(rf"((?:^|\| )\(?{_COUNT}\)?) \|")
_SPACED_THOUSANDS = late_pattern(r"((?:^|\(|\| |sur )\d\d?) (?=\d{3}\b)")
_OTHER_RATING = late_pattern(
    r"(?i)(?:hygiene|credit|energy|safety) rating|rated \d+(?:st|nd|rd|th)"
)
_IN_BRACKETS_WITH_WORD = late_pattern(r" \(\d+ \w+\)")
_LABELLED_COUNT = late_pattern(rf"(?i)(?:reviews|bewertungen)(?:: ?| \(){_COUNT}")
_RATINGS = [
    late_pattern(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_VALUE}(?: stars?)? ?(?:/|out of|of|von|sur|de|su|van|z|из) ?"
        r"(?P<best>5|10)(?:[.,]0)?(?![\d/])",
        rf"(?:rat(?:ing|ed)|bewertung|note)[: ]+{_VALUE}(?! ?(?:review|bewert|avis|times))",
        rf"{_DECIMAL} ?(?:star|stern|étoile|estrel|stelle|sterren|[★⭐(·])",
        rf"(?:^|[★☆⭐] ?){_DECIMAL}",
        r"^(?P<value>[1-5])$",
    )
]


class Rating(NamedTuple):
    value: float
    reviews: int | None


def read_rating(text: str) -> Rating | None:
    """Read a few short lines, joined by " | ". A hotel's "4 stars" is no rating."""
    text = _SPACED_THOUSANDS.sub(r"\1", text)
    for pattern in _RATINGS:
        for part in text.split(" | "):
            if not (found := pattern.search(part)) or _OTHER_RATING.search(part):
                continue
            if found["value"].isdigit() and "street" in cues_of(part):  # "2/10 Smith Street"
                continue
            value = scaled(found["value"], found.groupdict().get("best") or BEST)
            rest = text[text.index(part) + found.end("value") :].replace(" | ", " ")
            # A number that ends a line, as a phone does, is not the count of the reviews below it.
            counted = _COUNTED.search(_LONE_COUNT.sub(r"\1", text)) or _IN_BRACKETS.match(rest)
            counted = counted or _LABELLED_COUNT.search(text)
            count = read_count(counted["count"] or "1") if counted else None
            if part.isdigit() and not _IN_BRACKETS_WITH_WORD.match(rest):
                continue  # it may be a rank
            return Rating(value, count) if value and count != 0 else None
    return None


def declared_rating(item: Mapping[str, Any]) -> Rating | None:
    """Read schema.org's `AggregateRating`."""

    def first(*keys: str) -> Any:
        value = next((item[key] for key in keys if key in item), None)
        return next(iter(value), None) if isinstance(value, list) else value

    value = scaled(first("ratingValue"), first("bestRating") or BEST)
    count = read_count(first("reviewCount", "ratingCount"))
    return Rating(value, count) if value and count != 0 else None


def scaled(value: object, best: object = BEST) -> float | None:
    """Return a rating out of five. Sites show 0 for a business that nobody has rated."""
    try:
        given, most = (float(str(each).replace(",", ".")) for each in (value, best))
    except ValueError:
        return None
    return (round(given * BEST / most, 2) or None) if 0 < given <= most <= 100 else None


def read_count(value: object) -> int | None:
    found = re.fullmatch(rf"\(?{_COUNT}(?:\.0)?\)?(?: \D+)?", str(value).strip())
    return int(re.sub(r"\D", "", found["count"])) if found else None
