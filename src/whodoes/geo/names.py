"""Spellings of place names: the key that they share, and shorter forms to try."""

import re
import unicodedata
from collections.abc import Iterator

_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u0591-\u05c7'’ʻʼ‘`]")
# Indic scripts and Thai write vowels as marks, which are not letters to `re`.
_WORD = re.compile("(?:[^\\W_]|[\u0900-\u0963\u0966-\u0e7f])+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ħ": "h"}
    | {"ə": "a", "ي": "ی", "ك": "ک", "ة": "ه", "أ": "ا", "إ": "ا", "臺": "台", "ヶ": "ケ"}
)
_ABBREVIATED = {
    "saint": "st", "sainte": "st", "ste": "st", "sankt": "st", "sint": "st", "mount": "mt",
    "fort": "ft", "santa": "sta", "santo": "sto", "north": "n", "south": "s", "east": "e",
    "west": "w", "heights": "hts", "hgts": "hts", "ciudad": "cd", "general": "gral", "and": "",
    "township": "twp", "springs": "spgs", "beach": "bch", "port": "pt", "point": "pt",
}  # fmt: skip
_TO_CYRILLIC = str.maketrans("ABCEHJKMOPTXacejopxy", "АВСЕНЈКМОРТХасејорху")
_CYRILLIC = re.compile("[\u0400-\u04ff]")

_KIND_BEFORE = re.compile(
    r"(?i)^(?:(?:г|гор|м|с|п|пос|пгт|д|ст|гр|tp|tx|kec|kab|brgy|mun|jud|co)\. ?"
    r"|(?:город|місто|село|пос[её]лок|деревня|г|kota|kabupaten|kecamatan|thành phố|tp|quận|huyện"
    r"|(?:city|town|village|borough|municipality|district|county|state|province|region) of|county"
    r"|(?:ciudad|munic[ií]pio|prov[ií]ncia|estado|departamento|regi[oó]n|comune|ville) d[aeio]l?"
    r"|greater|central|downtown|metro|stadt|gemeinde|distrito|wilayah persekutuan|δήμος) "
    r"|อำเภอเมือง|อ\. ?เมือง|เมือง|อำเภอ|จังหวัด|ตำบล|เขต|แขวง|[อจต]\. ?|مدينة |محافظة )"
)
_KIND_AFTER = re.compile(
    r"(?i)(?:[ -](?:city|town|township|twp|village|borough|district|county|parish|province|state"
    r"|region|prefecture|municipality|governorate|department|oblast'?|kra[iy]|sheng|shi|ku|si|gu"
    r"|gun|do|ken|cbd|centre|center|centro|merkez|cedex|kommune?|län|область|обл|край|район)\.?"
    r"|특별자치[시도]|특별시|광역시|(?<=\w\w)[市区區町村县縣県府都省镇鎮시군구도읍])$"
)
_QUALIFIED = re.compile(
    r" ?[(/]| - | (?:am|an der|an|im|in der|in|bei|ob der|vor der|upon|on|under|sur|aan den?|nad"
    r"|OT|a\.|i\.|b\.) |-(?:upon|on|under|sur|en)-| a\. ?[dM]\."
)
_NUMBERS = re.compile(r"\b(?:[A-Z]{1,2}-?)?\d\w*|\b[IVX]{1,5}\.?$|(?<=\w{3}) [A-ZØÖ]{1,2}$")
_UNSPACED_PART = re.compile(
    r"(?:東京都|北海道|京都府|大阪府|\w{2,3}?[県省]|\w{1,5}?[市区區郡县縣町村]市?)"
)
_HAN = re.compile("[\u3400-\u9fff]")


def name_key(name: str) -> str:
    """Return what the spellings of a name share: no case, accents, spaces or punctuation."""
    if name.isalpha() and name.isascii():
        return _ABBREVIATED.get(name := name.lower(), name)
    if name.isascii():
        found = _ASCII_WORD.findall(name.lower().replace("'", ""))
    else:
        bare = _MARKS.sub("", unicodedata.normalize("NFKD", name).casefold())
        if not bare.isascii():
            bare = unicodedata.normalize("NFC", bare).translate(_LETTERS)
        found = [bare] if bare.isalpha() else _WORD.findall(bare)
    return "".join([_ABBREVIATED.get(word, word) for word in found])


def without_kind(name: str) -> str:
    """Return a name without a word such as "City", "County" or "г."."""
    return _KIND_AFTER.sub("", _KIND_BEFORE.sub("", name.strip())).strip()


def without_qualifier(name: str) -> str:
    """Return "Frankfurt" for "Frankfurt am Main", and "Halle" for "Halle (Saale)"."""
    return _QUALIFIED.split(name, 1)[0]


def spellings(name: str) -> Iterator[str]:
    """Yield a name, and then other forms that the gazetteer may know, the closest first."""
    yield name
    if _CYRILLIC.search(name):  # typed with Latin letters that look the same
        yield (name := name.translate(_TO_CYRILLIC))
    yield (name := " ".join(_NUMBERS.sub("", name).split()))
    yield without_kind(name)
    yield without_kind(without_qualifier(name))
    if _HAN.search(name):
        yield from (name + kind for kind in "市区町")
    elif name and name.isascii():
        yield f"{name} City"


def unspaced_parts(text: str) -> list[str]:
    """Return the prefecture, city and ward with which a Chinese or Japanese address starts."""
    parts: list[str] = []
    at = found.start() if (found := _HAN.search(text)) else len(text)
    while len(parts) < 3 and (found := _UNSPACED_PART.match(text, at)):
        parts.append(found[0])
        at = found.end()
    return parts
