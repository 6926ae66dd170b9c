"""Recognising the parts of a postal address."""

import re

from whodoes.extract.lexicon import PAGE, TEXT, UNSPACED, Lexicon, Topics, word_lists, words
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.phones import ascii_digits
from whodoes.model import Address

_LISTS = word_lists("places")
COUNTRIES = Lexicon(_LISTS["countries"])
_REGIONS = Lexicon(_LISTS["regions"])
_PROVINCES = Lexicon(_LISTS["provinces"])
_CAPITALS = Lexicon(_LISTS["capitals"])
CITIES = Lexicon(_LISTS["cities"])
STATES = {
    state: country
    for country, states in _LISTS["abbreviations"].items()
    for state in states.split()
}

MAX_POSTCODES = 20
"""The numbers at the end of a text that are tried as its postcode."""

_POSTCODE = re.compile(
    r"""(?=[A-Z\d〒])(?:(?<![\w$€£#.-])|(?<=[a-z]-)(?=\d{6}))(?:
        (?P<GB>[A-Z]{1,2}\d[A-Z\d]?\ ?\d[ABD-HJLNP-UW-Z]{2})
      | (?P<CA>[A-Z]\d[A-Z][ -]?\d[A-Z]\d)
      | (?P<IE>[AC-FHKNPRTV-Y]\d\d\ [AC-FHKNPRTV-Y][\dAC-FHKNPRTV-Y]{3})
      | (?P<NL>(?:NL-)?[1-9]\d{3}\ ?[A-Z]{2})(?=,?\ [A-Z'’‘])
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
    r"|[^\W\d][^\d:]{3,40} (?:s/n|\d{1,4}[, -]{1,3}\d\d?[ºª][^\d]{0,12})"
)
_CALLE = re.compile(r"[Cc]/\.? ?(?:de|[A-ZÁÉ][a-zá-ú])")
_ZIP_ZONES = (
    *("CT MA ME NH NJ NY PR RI VI VT", "DE NY PA", "DC MD NC SC VA WV", "AL FL GA MS TN"),
    *("IN KY MI OH", "IA MN MT ND SD WI", "IL KS MO NE", "AR LA OK TX"),
    *("AZ CO ID NM NV TX UT WY", "AK AS CA GU HI MP OR WA"),
)
"""The states by the first digit of their ZIP codes. MI and PA are also provinces of Italy."""
_CEDEX = re.compile(r"(?i) c[eé]dex(?: ?\d\d?)?\b")
_PARTICLES = frozenset({"am", "an", "bei", "d.", "de", "den", "der", "im", "la", "v."})
_BEFORE_A_PROVINCE = re.compile(r"(.+?)(?: \(|(?<=\w{4})\. )([^()]+)\)?")
ON_A_ROUTE = re.compile(r"\d{1,5} (?:[A-Z]{2}-\d{1,3}|(?:US|SR|FM|CR) \d{1,4})(?![\w-])")
"""An American address such as "2210 US-1", which has no word for a street."""
_DISTRICT = re.compile(
    r"(?:Co\.|County|г\.|TP\.|Kota|Kab\.) ?\w+(?:[ -]\w+){0,2}"
    r"|\w+ (?:County|Province|State|District|Region)"
)
_PROVINCE = re.compile(r"\w[\w' ]{2,30}(?: \([A-Z]{2}\)| ?[/-] ?[A-Z]{2})")
_NUMBERED_THINGS = ("box", "suite", "ste", "unit", "route", "highway", "road", "postfach")
_BOX_OR_UNIT = re.compile(
    r"(?i)\b(?:(?:po)?box|bag|pmb|postfach|postbus|b\.?p|apartado|suite|ste|unit|room|apt|flat"
    r"|shop|plot)\.?(?: no\.?)?:? $"
)
_ASIAN_TOWN = re.compile(
    r"\w{2,4}[省都道府県市] ?\w{1,8}[市区區町村县]\w{0,12}$|\w{2,6}[시도] \w{1,5}[시군구]"
)
# In English the kind of a street comes last, and "Road Freight" is none.
_NEVER_FIRST = frozenset({
    "road", "street", "drive", "lane", "way", "highway", "court", "square", "close", "circle",
    "walk", "floor", "level", "building", "unit", "suite", "sector", "trail", "place", "plot",
    "terrace", "garden", "gardens", "row", "loop", "circuit", "dr",
})  # fmt: skip
_COUNTY = re.compile(
    r"(?:Co[. ]|County|jud\.|woj\.) ?[^\d]+|[^\d]+ (?:County|Province|State|обл\.?)"
)
_REGION_CODE = re.compile(r"\(([A-Z]{2})\)$|(?:^|(?<=[a-zà-ÿ])[ /-]{1,3})(?![NS][EW])([A-Z]{2})$")
_COMPASS = ("North", "South", "East", "West", "Western", "Northern", "Southern", "Eastern")
_BEARINGS = ("N", "S", "E", "W", "NE", "NW", "SE", "SW")
_TOWN_PREFIX = re.compile(r"^(?:г|м|TP)\. ?")
_POSTCODE_LABEL = re.compile(r"(?i)\b(?:cep|c\.?p|cap|pin(?: ?code)?|zip|plz)[.: -]*$")
_REMARK = re.compile(r",? \([a-z][^()]{12,}\)\.?$")
_SENTENCE_WORD = re.compile(
    r"\b(?:[Ww]e(?:'re)?|[Cc]lick|years|[Oo]ur|[Yy]our?|is|are|was|has|have|[Nn]ot|or|with|for|located"
    r"|offers|available"
    r"|[Ww]ir|[Uu]nsere?|ist|sind|wurde|sich|seit|[Nn]ous|[Nn]otre|vous|située?|accueille"
    r"|[Ee]stamos|[Nn]uestr[ao]|[Ss]iamo|[Ww]ij|[Oo]nze)(?= )"
)
_DOUBLED = re.compile(r"^([^,]{8,60}), .{1,100}?, (?=\1, [^,]+, )")
_LOWER_STATE = re.compile(r",? ([A-Z][a-z])\.?,? (\d{5})$")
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
    is_named = is_named or (text[1:2] == "/" and _CALLE.match(text) is not None)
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
    for found in reversed(list(_POSTCODE.finditer(text))[-MAX_POSTCODES:]):
        if found.lastgroup in ("any", "NL") and _is_of_premises(found):
            continue
        if found.lastgroup != "any":
            return found
        before, after = text[: found.start()].rstrip(" ,.(-–"), text[found.end() :].lstrip(") ,")
        if region_at_end(before) or _POSTCODE_LABEL.search(before[-12:]):
            return found
        if _YEAR.fullmatch(found[0]) and (
            not ("," in text and has_street(before)) or _ends_in_a_day(text[: found.start()])
        ):
            continue
        town = _CEDEX.sub("", _SEPARATORS.split(after)[0])
        if (
            town[:1].isupper()
            and len([word for word in town.split() if word not in _PARTICLES]) <= 4
            and not has_street(town)
            and (before or "results" not in PAGE(town))  # "1200 Hotels"
            and (before or not town[-1].isdigit())
        ):
            return found
        is_last = not after or bool(COUNTRIES.exactly(after))
        if not after and ", " in text and may_be_street(before) and "generic" not in TEXT(before):
            return found
        if is_last and before[-1:].isalpha() and ("," in text or has_street(before)):
            return None if words(before)[-1] in _NUMBERED_THINGS else found
    return None


def _ends_in_a_day(text: str) -> bool:
    """Whether a year would complete a street's name, as in "rue du 8 Mai 1945"."""
    tokens = text.lower().split()[-2:]
    return tokens[0].isdigit() and "month" in TEXT.of_word(tokens[-1])


def _is_of_premises(number: re.Match[str]) -> bool:
    """Whether a number is a box's or a unit's, or a house's as in "1200 NW Main St"."""
    if _BOX_OR_UNIT.search(number.string[: number.start()][-20:]):
        return True
    if number.lastgroup != "NL":
        return False
    name, *others = _SEPARATORS.split(number.string[number.end() :].lstrip(", "))
    region = region_at_end(others[-1]) if others[1:] else None
    is_american = number[0][-2:] in _BEARINGS and region is not None and region[1] == "US"
    return is_american or (" " in name and has_street(name) and not is_a_place(name))


def region_at_end(text: str) -> tuple[str, str] | None:
    """Return the state or province that ends a text, and its country."""
    tokens = text.replace(",", " ").split()[-3:]
    code = tokens[-1].replace(".", "") if tokens else ""
    if country := STATES.get(code.upper() if code in ("Vic", "Qld", "Tas") else code):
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
    if not is_capitalised(text) or is_sentence(text):
        return False
    if COUNTRIES.exactly(last) or CITIES.exactly(last) or _DISTRICT.fullmatch(last):
        return True
    region = region_at_end(last)
    if region is not None and region[0] == last:
        return last != text or len(last) > 2
    is_coded = (
        region is not None and len(region[0]) < 4 and not last.isupper()
    ) or _PROVINCE.fullmatch(text)
    return bool(is_coded or CITIES.exactly(parts[0])) and not TEXT(text) & {"trade", "legal"}


def is_sentence(text: str) -> bool:
    """Whether a text has the pronouns or verbs that no address has."""
    return bool(_SENTENCE_WORD.search(text))


def parse_address(text: str) -> Address:
    """Tell apart the town, region, postcode and country, in any usual order."""
    text = _DOUBLED.sub("", text.strip(" ,;|·•-–"))
    plain = _CEDEX.sub("", _REMARK.sub("", ascii_digits(text))).removesuffix(".")
    if (state := _LOWER_STATE.search(plain)) and state[1].upper() in STATES:
        plain = f"{plain[: state.start()]}, {state[1].upper()} {state[2]}"
    parts = [part for part in _SEPARATORS.split(plain) if part]
    country = _pop_country(parts)
    before, after, postcode = parts, [], None
    if found := find_postcode(rest := ", ".join(parts)):
        postcode = found[0].lstrip("〒 ")
        text = text[:-1] if text.endswith(f"{postcode}.") else text  # the end of a sentence
        head = _POSTCODE_LABEL.sub("", rest[: found.start()]).rstrip(" ,(-")
        before = [part for part in head.split(", ") if part]
        after = [part for part in rest[found.end() :].lstrip(") ,.").split(", ") if part]
        if country == "GB" and before and "GB" in COUNTRIES.exactly(before[-1]):
            before.pop()  # "England", with "United Kingdom" after the postcode
        if found.lastgroup in ("GB", "CA", "IE") and _town_in(before, is_ended=True):
            # These postcodes follow their town, so other words after them are no second town.
            after = [x for x in after if is_a_place(x) or is_place(x) or x in STATES]
            after = [x for x in after if x != found.lastgroup]
        country = (
            country
            or _pop_country(before)
            or (None if found.lastgroup == "any" else found.lastgroup)
        )
    # After a postcode, a name such as "Victoria" or "Québec" is the town unless one stands before.
    is_town = len(after) == 1 and after[0][-2:].islower() and not _town_in(before, is_ended=False)
    region = _pop_province(after) or (None if is_town else _pop_region(after))
    region = region or _pop_region(before)
    town = _town_in(after[:1], is_ended=False)
    is_town_last = bool(town and not after[1:] and region and plain.endswith(region))
    is_ended = bool(postcode or region or country)
    if not town and (is_ended or before[1:]):
        town = _town_in(before, is_ended=is_ended)
    if not is_ended and before and not (town and is_a_place(town)):  # the town may come first
        named = (_TOWN_PREFIX.sub("", part) for part in reversed(before))
        town = next(filter(is_a_place, named), town) if before[1:] else None
    if region and not country:
        country = _country_of(Address(text, town, region, postcode), is_town_last=is_town_last)
    return Address(text, town, None if region == country else region, postcode, country)


def _pop_country(parts: list[str]) -> str | None:
    """Take a country off the end, where it may follow a postcode, or off the start."""
    if parts[1:] and parts[-1] in ("US", "AU", "GB"):  # other codes are also those of regions
        return parts.pop()
    for at in (-1, 0) if parts else ():
        if (codes := COUNTRIES.exactly(parts[at])) and (at or parts[2:]):
            del parts[at]
            return min(codes)
    found = re.fullmatch(r"(.*\d(?:[A-Z]{2})?) (\D+)", parts[-1]) if parts else None
    if found and (codes := COUNTRIES.exactly(found[2])) and codes.isdisjoint(("LU", "SG", "HK")):
        parts[-1] = found[1]
        return min(codes)
    if found and found[1][-5:].isdigit():  # "75002 Paris France"
        town, _, last = found[2].rpartition(" ")
        if (codes := COUNTRIES.exactly(last)) and is_a_place(town) and not is_a_place(found[2]):
            parts[-1] = f"{found[1]} {town}"
            return min(codes)
    return None


def _pop_province(parts: list[str]) -> str | None:
    """Take the province off a town that opens the parts, as in "Getafe (Madrid)"."""
    found = _BEFORE_A_PROVINCE.fullmatch(parts[0]) if parts else None
    if not found or not (_CAPITALS.exactly(found[2]) or _PROVINCES.exactly(found[2])):
        return None
    parts[0] = found[1]
    return found[2]


def _pop_region(parts: list[str]) -> str | None:
    last = parts[-1] if parts else ""
    if ending := region_at_end(last):
        region = ending[0]
    elif _COUNTY.fullmatch(last) or _PROVINCES.exactly(last):
        region = last
    elif found := _REGION_CODE.search(last):
        region = found[1] or found[2]
    else:
        return None
    rest = last[: last.rfind(region)].rstrip(" (/-")
    if len(region) > 4 and rest:
        if rest in _COMPASS:  # "West Sussex"
            region, rest = last, ""
        elif is_a_place(last):  # "Port Washington"
            return None
    parts[-1:] = [rest] if rest else []
    return region


def _country_of(address: Address, *, is_town_last: bool) -> str | None:
    """Return a region's country, if the rest fits it: many countries share such letters.

    The letters may be the country's own. `is_town_last` is for a town after its postcode.
    """
    text, region, postcode = address.text, address.region or "", address.postcode
    country = ending[1] if (ending := region_at_end(region)) else None
    if len(region) > 3:
        return country
    of_town = CITIES.exactly(address.locality or "")
    is_german = (is_town_last and not text[0].isdigit()) or (postcode or "19")[:2] != "19"
    if region in of_town or (region == "DE" and is_german):  # Delaware's ZIP codes begin with 19
        return region
    if (is_town_last and country == "US" and "US" not in of_town) or (postcode and country == "CA"):
        return None  # a ZIP code follows its town, and a Canadian postcode has letters
    if re.search(rf"(?: [–-] |/|\(){region}\b|^(?:.*, )?\d{{5}} [^\d,]+ {region}$", text):
        return None  # as in Brazil and Italy
    is_after_town = postcode and not text.startswith(postcode)  # else it may be a house number
    if country == "US" and is_after_town and is_of_another_zone(postcode or "", region):
        return None
    if region == "WA" and (len(postcode) == 4 if postcode else "AU" in of_town):
        return "AU"
    return None if postcode and not re.fullmatch(r"\d{4,5}(?:-\d{4})?", postcode) else country


def is_of_another_zone(postcode: str, state: str) -> bool:
    """Whether five digits cannot be a ZIP code of a US state."""
    return bool(re.match(r"[0-9]{5}", postcode)) and state not in _ZIP_ZONES[int(postcode[0])]


def _town_in(parts: list[str], *, is_ended: bool) -> str | None:
    """Return the last part if it is a town, or else the words that follow its street."""
    last = parts[-1].strip(". ") if parts else ""
    if is_a_place(last) and not any(map(str.isdigit, last)):
        return last
    if not (has_street(last) or may_be_street(last) or any(map(str.isdigit, last[:3]))):
        return _TOWN_PREFIX.sub("", last) if last and not is_sentence(last) else None
    tokens = last.split()
    for at in reversed(range(1, len(tokens))) if is_ended else ():
        if has_street(tokens[at - 1]) or tokens[at - 1][-1].isdigit():
            town = " ".join(tokens[at + (tokens[at].strip(".") in _BEARINGS) :])
            return town if is_a_place(town) and not has_street(tokens[-1]) else None
    return None
