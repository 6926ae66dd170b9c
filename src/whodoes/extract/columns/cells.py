"""Reading the value of one cell."""

import html
import re
from unicodedata import normalize

from whodoes.extract.values.coordinates import NOWHERE, Point, point, point_in_text
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.names import may_be_name
from whodoes.extract.values.websites import written_url
from whodoes.tables.writing import unescape_cell

_CODE = r"(?:[A-Z]{1,2} ?)?\d[\d.-]{1,11}[A-Z]?"
_MEASURE = r"\d{1,3}(?:-\d)?[-–][^\W\d]"
"""The number in "24-Hour Towing" is no code."""
CODED_TITLE = re.compile(
    rf"(?!{_MEASURE})(?:\(?{_CODE}\)? ?[-–:=] ?|\({_CODE}\) )(?=[^\W\d]{{2}}|(?<= ){_MEASURE})"
)
"""The start of "484110 - General freight trucking"."""
ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
"""A long number as a spreadsheet spoils it."""
_TOTAL_WORDS = (
    "(?:grand |sub-? ?|sous-)?totals?|totale?|totaal|totalt|sum|summe|gesamt(?:summe)?|insgesamt"
    "|zwischensumme|suma|razem|celkem|összesen|yhteensä|(?:genel )?toplam|jumlah|итого|всего"
    "|合计|总计|小计|合計|小計|합계|المجموع"
)
_COUNTED = r"(?:vendors|suppliers|companies|businesses|members|records|rows|results|entries|items)"
TOTAL = re.compile(
    rf"(?:(?:{_TOTAL_WORDS})(?: general| général| geral| number of)?[\W\d]*+(?:{_COUNTED})?"
    rf"|\d[\d,.]* {_COUNTED}(?: found| in total| listed)?|count|average)[\W\d]*",
    re.IGNORECASE,
)
"""The label of a row that sums up the others."""

ENDED = re.compile(
    r"(?i)out.of.business|permanently.closed|closed.permanently|dissolved|ceased(?: trading)?"
)
"""A status that leaves no doubt. "Closed" may only mean at this hour."""

_BLANKS = frozenset(
    {"n/a", "#n/a", "none", "null", "nan", "unknown", "not available", "not specified", "\\n"}
)
_FORMULA_TEXT = re.compile(r'="([^"]*)"')
_TAG = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|span|div|ul|ol|li|font|h\d)\b[^<>]*>", re.I)
_ENTITY = re.compile(r"&#?\w{2,8};")
_UNSTORABLE = re.compile("[\ud800-\udfff\x00]")
_ANY_CODE = re.compile(rf"(?:^|(?<=[\s,(])(?!{_MEASURE}))\(?({_CODE})\)?(?:$|[\s,:=–-]+)")
_NEXT_CODE = re.compile(
    r"(?:[,/]|(?<! ) ) *+(?=\d{4}[\d.]* ?[-–:] ?[^\W\d])|, *(?=\d[\d.]{3,}(?:[ ,]|$))"
)
_QUOTED_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_SPACED_URL = re.compile(
    r"(?:https?://)?[^\s/]+/\S*\w(?: [\w%-]+)+(?:/\S*|\.(?:s?html?|php|aspx?|pdf))"
)
"""A space within a path. Any other ends the address, as before a remark or a second address."""
_HOST = re.compile(r"https?://\S|(?:[\w-]+\.)+[^\W\d_]{2,}\.?(?:[:/?#]|$)", re.IGNORECASE)
_PAIR = r"[\[( ]*([-−]?\d{1,3}\.\d+)(?:°? ?[,;]\s*|\s+)([-−]?\d{1,3}\.\d+)"
_ONLY_PAIR = re.compile(rf"{_PAIR}(?:[,\s]+[\d.]+)?[\])° ]*")
_LAST_PAIR = re.compile(rf"(?<=[\n(]){_PAIR}\)?$")
_NO_TRADES = ("yes", "no", "other", "point of interest", "establishment")
_WKT = re.compile(r"POINT ?Z? ?\( ?(\S+) ([^\s)]+)", re.IGNORECASE)
_SEXAGESIMAL = re.compile(
    r"""(\d{1,3}(?:[.,]\d{1,20})?)°? ?(?:([\d.]{1,20})['′] ?)?(?:([\d.]{1,20})["″] ?)?([NSEW])"""
)


def clean(cell: str) -> str:
    """Return a cell's text, or "" if it only says that there is no value."""
    if not cell:
        return ""
    text = unescape_cell(_UNSTORABLE.sub("", normalize("NFC", cell)).strip())
    if formula := _FORMULA_TEXT.fullmatch(text):  # how exports keep leading zeros
        text = formula[1]
    return text if any(map(str.isalnum, text)) and text.casefold() not in _BLANKS else ""


def one_line(text: str) -> str:
    """Return a text without markup and line breaks."""
    return " ".join(_unescaped(_TAG.sub(" ", text)).split())


def _unescaped(text: str) -> str:
    """Some exports escape a text twice."""
    return _ENTITY.sub(lambda found: html.unescape(found[0]), text.replace("&amp;", "&"))


def without_fraction(text: str) -> str:
    """Undo what writes a column of whole numbers with gaps as "4101.0"."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def items_of(cell: str) -> list[str]:
    """Split a cell that lists several values, also as "[a, b]" or "['a', 'b']"."""
    if cell.startswith("[") and cell.endswith("]"):
        quoted = _QUOTED_ITEM.findall(cell) if cell[1] in "'\"" else []
        items = [single or double for single, double in quoted] or cell[1:-1].split(",")
    else:
        items = re.split(r"[|\n;]", _unescaped(cell))
    return [text for item in items if (text := item.strip())]


def trades_of(cell: str, scheme: str | None) -> list[str]:
    """Return the trades in a cell, without the codes before their titles.

    `scheme` is given for a column of codes. A code with no title comes back as "NAICS 484110".
    """
    trades = []
    for listed in items_of(cell):
        for item in _NEXT_CODE.split(listed) if scheme is not None else [listed]:
            if scheme is None:
                title = CODED_TITLE.sub("", item, count=1) if CODED_TITLE.match(item) else item
                # A path such as "Retail > Clothing store" ends with what the business is.
                title = title.rpartition(" > ")[2].replace("_", " ")
            else:
                title = _ANY_CODE.sub("", item := without_fraction(item))
            if any(map(str.isalpha, title)) and "://" not in title:
                trades.append(one_line(title).strip(" ,-–"))
            elif scheme:
                trades += [f"{scheme} {code}" for code in _ANY_CODE.findall(item)]
    return [trade for trade in trades if trade.casefold() not in _NO_TRADES]


def urls_of(cell: str) -> list[str]:
    found = []
    for item in items_of(cell) if cell[0] == "[" or "\n" in cell else [cell]:
        written = item if _SPACED_URL.fullmatch(item) else re.split(r"[;,]?\s", item, maxsplit=1)[0]
        written = re.split(r"[;,|](?=https?://|www\.)", written, maxsplit=1)[0]
        if _HOST.match(written) and (url := written_url(written)):
            found.append(url)
    return found


def degrees_of(cell: str) -> str:
    """Return a coordinate such as 41°24'12"N as a decimal number."""
    if not (found := _SEXAGESIMAL.fullmatch(cell)):
        return cell.removesuffix("°")
    try:
        parts = [float(part.replace(",", ".")) for part in found.groups("0")[:3]]
    except ValueError:
        return cell
    degrees = round(parts[0] + parts[1] / 60 + parts[2] / 3600, 7)
    return str(-degrees if found[4] in "SW" else degrees)


def point_of(cell: str, *, longitude_first: bool = False) -> Point:
    """Read "latitude, longitude", well-known text, or the URL of a map."""
    if found := _WKT.search(cell, 0, 100):
        return point(found[2], found[1])
    if pair := pair_of(cell):
        return point(*reversed(pair)) if longitude_first else point(*pair)
    return point_in_text(cell)


def pair_of(cell: str) -> list[str]:
    """Return the two decimal numbers of a cell, without the altitude that may follow."""
    found = _ONLY_PAIR.fullmatch(cell)
    return [number.replace("−", "-") for number in found.groups()] if found else []


def without_point(address: str) -> tuple[str, Point]:
    """Part an address from the "(latitude, longitude)" that open data portals put after it."""
    if not (found := _LAST_PAIR.search(address, max(len(address) - 80, 0))):
        return address, NOWHERE
    return address[: found.start()].rstrip(" ,(\n"), point(found[1], found[2])


def name_and_card(cell: str) -> tuple[str, list[str]]:
    """Part a name from the lines below it, if contacts are among them. If not, it is wrapped."""
    first, *below = filter(str.strip, cell.splitlines()) if cell.strip() else [""]
    if not any(cues_of(line) & {"street", "postcode", "phone", "email"} for line in below):
        return cell, []
    is_named = may_be_name(first) and not cues_of(first) & {"street", "postcode"}
    if not (is_named or "legal" in cues_of(first)):
        return cell, []
    if cues_of(below[0]) & {"legal", "street", "postcode"} == {"legal"}:
        first = f"{first} {below.pop(0)}"
    return first, below
