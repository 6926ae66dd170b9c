"""Reading a latitude and a longitude from values, data attributes and links to maps."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from whodoes.extract.html.layout import Box

Point = tuple[float, float] | tuple[None, None]
NOWHERE = None, None

_DEGREES = r"-?\d{1,3}\.\d+"
_AS_FLOAT = str.maketrans(",．−－", "..--")
_ACCOUNTANTS_MINUS = re.compile(r"^\((.+)\)$|^(.+)-$")
_PAIR = re.compile(rf"[\[( ]*({_DEGREES}) ?[,;] ?({_DEGREES})")
_MAP = re.compile(r"^geo:|map|waze")
# A pin comes before the middle of the view.
_IN_URL = [
    re.compile(pattern.replace("LAT", f"(?P<y>{_DEGREES})").replace("LON", f"(?P<x>{_DEGREES})"))
    for pattern in (
        "!3dLAT!4dLON",
        r"(?:^geo:|\b(?:q|query|daddr|destination|markers?|to)=(?:loc:)?|/(?:place|search|dir/)/)"
        "LAT[,+ ]{1,2}LON",
        r"[?&]m?lat(?:itude)?=LAT&m?(?:lon|lng|long|longitude)=LON",
        "!2dLON!3dLAT",
        r"(?:@|[?&](?:ll|center|cp)=|#map=\d+/)LAT[,~/]LON",
    )
]
_ATTRIBUTE = re.compile(
    r"data-(?:\w+-)?(?:(?P<y>lat|latitude)|(?P<x>lng|lon|long|longitude)"
    r"|(?P<pair>lat-?(?:lng|lon|long)|coords|coordinates|geo|position|location))"
)


def point(latitude: object, longitude: object) -> Point:
    """Return two values as degrees, if they are on the globe. Sites write 0, 0 for "unknown"."""
    try:
        texts = (str(value).translate(_AS_FLOAT) for value in (latitude, longitude))
        y, x = (float(_ACCOUNTANTS_MINUS.sub(r"-\1\2", text)) for text in texts)
    except ValueError:
        return NOWHERE
    return (y, x) if abs(y) <= 90 and abs(x) <= 180 and (y or x) else NOWHERE


def point_in_text(text: str) -> Point:
    """Read "latitude, longitude", or the URL of a map."""
    if pair := _PAIR.match(text):
        return point(pair[1], pair[2])
    url = unquote(text[:1_000]) if _MAP.search(text, 0, 100) else ""
    # Yandex writes the longitude first.
    found = next(filter(None, (x.search(url) for x in _IN_URL)), None) if url else None
    return point(found["y"], found["x"]) if found and "yandex" not in url else NOWHERE


def point_in(boxes: Iterable[Box]) -> Point:
    """Return the first point in the attributes of some elements."""
    for box in boxes:
        values = {
            found.lastgroup: value or ""
            for name, value in box.attrs.items()
            if (found := _ATTRIBUTE.fullmatch(name))
        }
        text = values.get("pair") or box.get("href") or box.get("src")
        place = point(values["y"], values.get("x")) if "y" in values else point_in_text(text)
        if place != NOWHERE:
            return place
    return NOWHERE
