"""Recognising the parts of a postal address."""

import re

from whodoes.extract.lexicon import PAGE, TEXT, UNSPACED, Lexicon, Topics, word_lists, words
from whodoes.model import Address

_LISTS = word_lists("places")
COUNTRIES = Lexicon(_LISTS["countries"])
_REGIONS = Lexicon(_LISTS["regions"])
_CITIES = Lexicon({"city": _LISTS["cities"]})
STATES = {
    state: country
    for country, states in _LISTS["abbreviations"].items()
    for state in states.split()
}

_POSTCODE = re.compile(
    r"""(?=[A-Z\d〒])(?:(?<![\w$€£#.-])|(?<=[a-z]-)(?=\d{6}))(?:
        (?P<GB>[A-Z]{1,2}\d[A-Z\d]?\ ?\d[ABD-HJLNP-UW-Z]{2})
      | (?P<CA>[A-Z]\d[A-Z][ -]?\d[A-Z]\d)
      | (?P<IE>[AC-FHKNPRTV-Y]\d\d\ [AC-FHKNPRTV-Y][\dAC-FHKNPRTV-Y]{3})
      | (?P<NL>[1-9]\d{3}\ ?[A-Z]{2})(?=,?\ [A-Z'])
      | (?P<JP>〒\ ?\d{3}-\d{4})
      | (?P<any>(?<=[a-z]\ )[1-8]\d\d\ \d{3}$
          | (?:[A-Z]{1,2}-)?(?:\d{5}-\d{3,4}|\d{4}-\d{3}|\d\d-\d{3}|\d{3}\ \d\d|\d{4,6}))
    )(?![\w%+/-]|[.,]\d|\ \d{3})""",
    re.VERBOSE,
)
_ASIAN = re.compile(
    r"[省市都道府県縣].{0,12}[区區市町村县郡镇].{0,24}[\d一二三四五六七八九]|[路街道].{0,8}\d+[号號]"
    r"|[시군구] .{1,20}[로길동리] ?\d"
    r"|[市区町村郡]\w{0,12}\d[-−－]\d|(?<!\S)[ตอจถซ]\.\S"
)
_NUMBERED = re.compile(
    r"(?:No\.? ?|#)?\d{1,5}[a-zA-Z]?(?:[/-]\d+[a-zA-Z]?)?,? [^\W\da-z][^\d]{2,40}"
    r"|\d{1,5} [NSEW]{1,2}\.? \d{1,5}[A-Za-z ]{0,12}|(?:One|Two) (?:[A-Z]\w+ ){1,2}Cent(?:er|re)"
    r"|(?!Founded|Established|Est\.|Since)"
    r"[^\W\d][^\d:]{3,40} \d{1,4} ?[a-zA-Z]?(?:[/-]\d+[a-zA-Z]?){0,2}"
)
ON_A_ROUTE = re.compile(r"\d{1,5} (?:[A-Z]{2}-\d{1,3}|(?:US|SR|FM|CR) \d{1,4})(?![\w-])")
"""An American address such as "2210 US-1", which has no word for a street."""
_DISTRICT = re.compile(
    r"(?:Co\.|County|г\.|TP\.|Kota|Kab\.) ?\w+(?:[ -]\w+){0,2}"
    r"|\w+ (?:County|Province|State|District|Region)"
)
_PROVINCE = re.compile(r"\w[\w' ]{2,30}(?: \([A-Z]{2}\)| ?[/-] ?[A-Z]{2})")
_NUMBERED_THINGS = ("box", "suite", "ste", "unit", "route", "highway", "road", "postfach")
_ASIAN_TOWN = re.compile(
    r"\w{2,4}[省都道府県市] ?\w{1,8}[市区區町村县]\w{0,12}$|\w{2,6}[시도] \w{1,5}[시군구]"
)
# In English the kind of a street comes last, and "Road Freight" is none.
_NEVER_FIRST = frozenset({
    "road", "street", "drive", "lane", "way", "highway", "court", "square", "close", "circle",
    "walk", "floor", "level", "building", "unit", "suite", "sector", "trail", "place", "plot",
    "terrace", "garden", "gardens", "row", "loop", "circuit", "dr",
})  # fmt: skip
_YEAR = re.compile(r"(?:19|20)\d\d")
_SEPARATORS = re.compile(r" ?[,،|·•] ?| [–-] ")


def is_capitalised(text: str) -> bool:
    """Whether a text is written like a name or an address, and not like a sentence."""
    tokens = text.split()
    lower = len([token for token in tokens if len(token) > 3 and token[0].islower()])
    return lower <= 1 or lower <= 0.35 * len(tokens)


def has_street(text: str, topics: Topics | None = None) -> bool:
    """`topics` are those of the text, where they are at hand."""
    is_named = "street" in (TEXT(text) if topics is None else topics)
    return is_named or bool(not text.isascii() and _ASIAN.search(text))


def runs_like_an_address(text: str, topics: Topics) -> bool:
    """Whether a numbered street comes first, or a postcode last, as they do in few sentences."""
    if text.count(",") > 1 and find_postcode(text[-45:]) and text[-1] not in ".!":
        return True
    opening = " ".join(text.split()[:4])
    return has_street(text, topics) and has_street(opening) and any(map(str.isdigit, text[:60]))


def may_be_street(text: str) -> bool:
    """Whether a text is a name with a house number, as streets are in any language."""
    return bool(_NUMBERED.fullmatch(text.rstrip(", ")))


def may_be_premises(text: str) -> bool:
    """Whether a text has a word for a street, a building or a district."""
    return not TEXT(text).isdisjoint(("premises", "street"))


def starts_with_street(text: str) -> bool:
    first, *others = _SEPARATORS.split(text)
    return bool(others) and may_be_street(first) and not find_postcode(first)


def is_road(text: str) -> bool:
    """Whether a text is a street without a number, which opens or ends with its kind."""
    return any(
        len(tokens := words(part)) > 1
        and "street" in TEXT.of_words([tokens[-1], *({tokens[0]} - _NEVER_FIRST)])
        and not STATES.get(part.split()[-1])
        and is_capitalised(part)
        for part in _SEPARATORS.split(text)
    )


def find_postcode(text: str) -> re.Match[str] | None:
    """Return the last postcode. Plain digits count only beside the name of a place."""
    for found in reversed(list(_POSTCODE.finditer(text))):
        if found.lastgroup != "any":
            return found
        before, after = text[: found.start()].rstrip(" ,.(-–"), text[found.end() :].lstrip(") ,")
        if region_at_end(before):
            return found
        if _YEAR.fullmatch(found[0]) and not ("," in text and has_street(before)):
            continue
        town = _SEPARATORS.split(after)[0]
        if (
            town[:1].isupper()
            and len(town.split()) <= 4
            and not has_street(town)
            and (before or "results" not in PAGE(town))  # "1200 Hotels"
            and (before or not town[-1].isdigit())
        ):
            return found
        is_last = not after or bool(COUNTRIES.exactly(after))
        if is_last and before[-1:].isalpha() and ("," in text or has_street(before)):
            return None if words(before)[-1] in _NUMBERED_THINGS else found
    return None


def region_at_end(text: str) -> tuple[str, str] | None:
    """Return the state or province that ends a text, and its country."""
    tokens = text.replace(",", " ").split()[-3:]
    if tokens and (country := STATES.get(tokens[-1].replace(".", ""))):
        return tokens[-1], country
    for start in range(len(tokens)):
        name = " ".join(tokens[start:])
        if name[0].isupper() and (countries := _REGIONS.exactly(name)):
            return name, min(countries)
    return None


def is_place(text: str) -> bool:
    """Whether a short text is a well-known place, or a town with its region."""
    parts = _SEPARATORS.split(text.rstrip(". "))
    last = parts[-1]
    if UNSPACED.search(last) and len(last) > 4:
        return bool(_ASIAN_TOWN.match(last))
    if not is_capitalised(text):
        return False
    if COUNTRIES.exactly(last) or _CITIES.exactly(last) or _DISTRICT.fullmatch(last):
        return True
    region = region_at_end(last)
    if region is not None and region[0] == last:
        return last != text or len(last) > 2
    is_coded = (
        region is not None and len(region[0]) < 4 and not last.isupper()
    ) or _PROVINCE.fullmatch(text)
    return bool(is_coded or _CITIES.exactly(parts[0])) and not TEXT(text) & {"trade", "legal"}


def parse_address(text: str) -> Address:
    """Tell apart what can be told apart, reading from the end."""
    text = text.strip(" ,;|·•-–")
    parts = _SEPARATORS.split(text)
    country = min(COUNTRIES.exactly(parts[-1]), default=None)
    rest = ", ".join(parts[:-1] if country else parts)
    postcode = locality = None
    if found := find_postcode(rest):
        postcode = found[0].lstrip("〒 ")
        country = country or (found.lastgroup if found.lastgroup != "any" else None)
        locality = rest[found.end() :].lstrip(") ,.").partition(",")[0]
        rest = rest[: found.start()].rstrip(" ,(")
    region = None
    if ending := region_at_end(rest):
        region, its_country = ending
        rest = rest.removesuffix(region).rstrip(" ,")
        # Washington and Western Australia share their letters, but not their postcodes.
        country = country or ("AU" if region == "WA" and len(postcode or "") == 4 else its_country)
    town = rest.rpartition(",")[2].strip()
    if not locality and (postcode or region or country or "," in rest) and not has_street(town):
        locality = town
    if not locality or any(map(str.isdigit, locality[:3])) or may_be_street(locality):
        locality = None
    return Address(text, locality, region, postcode, country)
