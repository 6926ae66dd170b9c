"""Register, tax and carrier numbers, each stored after the name of its scheme.

A number is read only after a label, and only if any check digits hold. Numbers that identify a
person, such as a Spanish DNI or a Brazilian CPF, are never read.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from whodoes.extract.qualifying.keywords import late_pattern
from whodoes.text.memo import memoised


class Scheme(NamedTuple):
    name: str
    keywords: str
    """A line has one of these words if it has the label."""
    label: str
    value: str
    check: str = ""
    """Its module in python-stdnum."""


class FoundNumber(NamedTuple):
    text: str
    start: int
    end: int


def _digits(least: int, most: int = 0) -> str:
    return rf"\d(?:[ ./-]?\d){{{least - 1},{(most or least) - 1}}}"


_COMPANY = (
    r"(?:company|co\.)(?: reg\w*\.?)? ?(?:n[or°º]\b|number|#)|company reg(?:istration)?\b"
    r"|companies house|registered in (?:england|scotland|wales|northern ireland|ireland|the uk)"
    r"(?: (?:and|&) wales)?(?:,? (?:under|with)(?: the)?)?(?:,? company)?"
)
_PREFIXED = (
    r"(?-i:AT ?U|BE|BG|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO"
    r"|SE|SI|SK|XI)"
    r"[ -]{0,3}(?-i:[A-Z]{0,2}) ?\d(?:[ .-]?\d){6,11}(?-i:[ .]?B[ .]?\d\d|[A-Z]{1,2}\b)?"
)
_VAT = (
    r"v\.?a\.?t\b|ust\b|ust-?id\w*|umsatzsteuer\w*|uid\b|mwst|tva\b|btw\w*|iva\b|piva|moms\w*|di[čc]"
    r"|alv\b|dph\b|nip\b|cui\b"
)
_VAT_WORDS = (
    "vat ust ustid ustidnr umsatzsteuer umsatzsteuerid umsatzsteueridentifikationsnummer uid mwst"
    " umsatzsteueridentnummer tva btw btwnummer iva piva moms momsreg DIČ alv dph nip cui"
)
# After another word, such as a trade body's name, the number is that body's.
_REGISTERED = r"(?:^|(?<=[|.,•·–-] )|(?<=ltd )|(?<=limited ))reg(?:istered|istration|\.)? n[ou]\w*"
_PIVA = r"p(?:artita|art)?\.? ?iva\b(?: ?(?:e|/|-) ?(?:c\.? ?f|cod(?:ice|\.) fisc(?:ale)?))?"
# Some courts add letters to the number, but "AG" starts a court's name.
_HR_NUMBER = r"(?:\d{2,3} \d{3}(?! ?\d)|\d{2,6})(?-i: ?(?![AKU]G|DE)[A-Z]{1,2}\b(?![.-]))?"

SCHEMES = (
    Scheme("VAT", _VAT_WORDS, rf"(?:{_VAT})(?:(?!iban).){{0,110}}?(?<!\w)", _PREFIXED, "vatin"),
    Scheme("VAT", "vat btw tva ust", r"(?:vat|btw|tva|ust-?id(?:nr)?)", _digits(8, 12), "vatin"),
    Scheme("VAT IT", "iva piva p.i", rf"{_PIVA}|p\.i\.", r"\d{11}", "it.iva"),
    Scheme("VAT PL", "nip", "nip", _digits(10), "pl.nip"),
    Scheme("UID", "che", "(?=che)", rf"CHE[ -]?{_digits(9)}", "ch.uid"),
    Scheme("ABN", "abn australian a.b.n", r"a\.?b\.?n|australian business", _digits(11), "au.abn"),
    Scheme("ACN", "acn australian a.c.n", r"a\.?c\.?n|australian company", _digits(9), "au.acn"),
    Scheme("NZBN", "nzbn", "nzbn", _digits(13), "ean"),
    Scheme("Company", "company companies registered co", _COMPANY, r"(?:SC|NI|OC|SO)? ?\d{5,10}"),
    Scheme("Registered", "reg registered registration", _REGISTERED, r"\d{7,8}"),
    Scheme("CRO", "cro", "cro", r"\d{5,6}"),
    Scheme("CIPC", "reg registration", r"reg(?:istration)?", r"(?:19|20)\d\d/\d{6}/\d\d"),
    Scheme("Charity", "charity", "charity", r"SC0\d{5}|\d{6,7}"),
    Scheme("HRB", "hrb hr", "hr ?b", _HR_NUMBER),
    Scheme("HRA", "hra hr", "hr ?a", _HR_NUMBER),
    Scheme("StNr", "steuernummer steuer stnr", r"steuer-?n(?:umme)?r", _digits(10, 13), "de.stnr"),
    Scheme("FN", "fn firmenbuchnummer firmenbuch", r"fn|firmenbuch\w*", r"\d{4,6} ?[a-z]"),
    Scheme("SIRET", "siret siren rcs", "sire[nt]", _digits(14), "fr.siret"),
    Scheme("SIREN", "siren siret", "sire[nt]", _digits(9), "fr.siren"),
    Scheme("SIREN", "rcs r.c.s commerce", r"(?:r\.?c\.?s|registre du commerce)\b\D{0,60}?",
           _digits(9), "fr.siren"),
    Scheme("SIREN", "rcs r.c.s", r"(?<!\d)(?<!\d )", rf"{_digits(9)}(?= R\.?C\.?S)", "fr.siren"),
    Scheme("KvK", "kvk kvknummer koophandel k.v.k K.v.K", r"k\.?v\.?k|kamer van koophandel",
           _digits(8)),
    Scheme("VAT BE", "kbo bce ondernemingsnummer", "kbo|bce|ondernemingsnummer",
           rf"(?:BE ?)?{_digits(10)}", "be.vat"),
    Scheme("VAT ES", "cif nif c.i.f n.i.f", r"[cn]\.?i\.?f",
           rf"[A-HJNP-SUVW][ -]?{_digits(7)}-?[\dA-J]", "es.cif"),
    Scheme("VAT PT", "nipc nif contribuinte", "nipc|nif|contribuinte", rf"(?=[569]){_digits(9)}",
           "pt.nif"),
    Scheme("KRS", "krs", "krs", r"0\d{9}"),
    Scheme("REGON", "regon", "regon", r"\d{14}|\d{9}", "pl.regon"),
    Scheme("IČO", "IČ ico", "i[čc]o|ič", _digits(8), "cz.dic"),
    Scheme("CVR", "cvr", "cvr", _digits(8), "dk.cvr"),
    Scheme("Org.nr", "org orgnr organisationsnummer", r"org\.? ?n\w*|organisationsnummer",
           r"\d{6}-?\d{4}", "se.orgnr"),
    Scheme("Org.nr", "org orgnr organisasjonsnummer", r"org\.? ?n\w*|organisasjonsnummer",
           _digits(9), "no.orgnr"),
    Scheme("Y-tunnus", "tunnus", "y-tunnus", r"\d{7}-?\d", "fi.ytunnus"),
    Scheme("INN", "инн", "инн(?:/кпп)?", r"\d{10}(?:/\d{9})?", "ru.inn"),
    Scheme("OGRN", "огрн", "огрн", r"\d{13}", "ru.ogrn"),
    Scheme("EDRPOU", "єдрпоу", "єдрпоу", r"\d{8}", "ua.edrpou"),
    Scheme("VKN", "vkn vergi", "vkn|vergi(?: kimlik)?(?: numarası)?", _digits(10), "tr.vkn"),
    Scheme("USDOT", "usdot dot d.o.t", r"(?:u\.?s\.? ?)?(?-i:D\.?O\.?T)|us ?dot", r"\d{5,8}"),
    Scheme("MC", "mc icc", r"(?-i:(?:ICC[ /-]?)?MC|ICC)", r"\d{5,7}"),
    Scheme("EIN", "ein fein tax", r"(?-i:F?EIN)|federal tax id", r"\d\d-?\d{7}", "us.ein"),
    Scheme("NPI", "npi", "npi", r"[12]\d{9}", "luhn"),
    Scheme("DUNS", "duns d-u-n-s", "d-?u-?n-?s®?", _digits(9)),
    Scheme("CAGE", "cage", "cage code|(?-i:CAGE)", r"(?-i:\d[A-Z\d]{3}\d)"),
    Scheme("UEI", "uei", "uei", r"(?-i:(?=[A-Z]*\d)[A-HJ-NP-Z\d]{12})"),
    Scheme("LEI", "lei", "(?-i:LEI)", r"[A-Z\d]{18}\d\d", "lei"),
    Scheme("BN", "gst hst", "[gh]st", rf"{_digits(9)} ?RT ?\d{{4}}", "ca.bn"),
    Scheme("GSTIN", "gst gstin", "gst(?:in)?", r"\d\d[A-Z]{5}\d{4}[A-Z][A-Z\d]{3}", "in_.gstin"),
    Scheme("CIN", "cin", "cin", r"[LU]\d{5}[A-Z]{2}\d{4}[A-Z]{3}\d{6}"),
    Scheme("UEN", "uen", "uen", r"\d{8,9}[A-Z]|[RST]\d\d[A-Z]{2}\d{4}[A-Z]", "sg.uen"),
    Scheme("RC", "rc", "(?-i:RC)", r"\d{6,7}"),
    Scheme("CNPJ", "cnpj", "cnpj(?:/mf)?(?: sob o)?", _digits(14), "br.cnpj"),
    Scheme("RUT", "rut r.u.t", r"r\.?u\.?t", rf"[5-9]{_digits(7)}-?[\dK]", "cl.rut"),
    Scheme("RFC", "rfc", "rfc", r"[A-Z&Ñ]{3}[ -]?\d{6}[ -]?[A-Z\d]{3}", "mx.rfc"),
    Scheme("CUIT", "cuit", "cuit", rf"3{_digits(10)}", "ar.cuit"),
    Scheme("RUC", "ruc", "ruc", r"20\d{9}", "pe.ruc"),
    Scheme("NIT", "nit", "nit", rf"[89]{_digits(9)}", "co.nit"),
    Scheme("MST", "mst thuế", "mst|mã số thuế", r"\d{10}", "vn.mst"),
    Scheme("USCC", "信用代码", "统一社会信用代码", r"[A-Z\d]{18}", "cn.uscc"),
    Scheme("JCN", "法人番号", "法人番号", _digits(13), "jp.cn"),
    Scheme("BRN", "사업자", "사업자 ?(?:등록)? ?번호", _digits(10), "kr.brn"),
)  # fmt: skip

_BY_KEYWORD: dict[str, list[Scheme]] = defaultdict(list)
for _scheme in SCHEMES:
    for _keyword in _scheme.keywords.split():
        _BY_KEYWORD[_keyword].append(_scheme)
KEYWORDS = tuple(_BY_KEYWORD)

_FILLER = (
    r"(?:[\s.,:：#°º№()|=–-]|n[or]?(?![a-z])|num(?:ber|mer|[ée]ro)?|id(?![a-z])|is |code"
    r"|reg(?:istration|istered)?){0,12}"
)
_SOME_DIGITS = late_pattern(r"\d\d")
_COURT = late_pattern(
    r"(?:Amtsgerichts?|Registergericht|Handelsregister|\bAG(?= \w+,? HR))[:,]? (?:Amtsgericht:? )?"
    r"(?!HR|Register|Handels|Amts|Nr|Nummer|Eintrag|Eingetragen|Abt|Sitz|Umsatz|Steuer|Geschäfts)"
    r"((?:Bad |St\. )?[A-ZÄÖÜ][a-zäöüß]+)"
)
_BRITISH = late_pattern(
    r"(?i)(?<!new )england|scotland|(?<!new south )wales|northern ireland|companies house|\buk\b"
)
_REGISTERED_IN = late_pattern(r"(?i)(?:registered|incorporated) in (?:the republic of )?(\w+)")
_OWN_SERIES = {
    "scotland": "UK company SC{:0>6}",
    "northern": "UK company NI{:0>6}",
    "ireland": "CRO {}",
}
"""Without its prefix, a number of these registers is that of an English company."""
_PLACEHOLDER = late_pattern(
    r"0*(?:(\d)\1{3,}|1234(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?|(?:9?87)?654321|)"
)
_STORED = late_pattern(
    r"(?:UK company|Company|Org\.nr|Y-tunnus|Charity|KvK|[A-ZČ]{2,6}) [A-Z\d/&Ñ]{2,25}(?: \(.+\))?"
)
SCHEME_NAMES = {"UK company", *(scheme.name.split()[0] for scheme in SCHEMES)} - {"Registered"}
_ANY_SCHEME = late_pattern(r"(?i)tax|regist")
_USUAL = {
    "AU": "ABN ACN", "BR": "CNPJ", "FR": "SIRET SIREN", "IN": "GSTIN CIN", "US": "EIN",
    "NZ": "NZBN", "CL": "RUT", "MX": "RFC", "RU": "INN OGRN", "CZ": "IČO", "GB": "VAT",
}  # fmt: skip
"""What a "tax id" or a "registration number" may be, by country. Elsewhere it is for VAT."""
_ALSO_WORDS = {"HRA": "DE", "HRB": "DE", "FN": "AT", "CAGE": ""}
"""Labels with no check that also name plans, models and sizes, and where they name a register."""
_NO_REGISTER = late_pattern(
    r"(?i)\b(?:model|modell|type|typ|part|item|sku|art|ref)\b[^|,;\d]{0,8}$"
)
_YEAR_OR_SIZE = late_pattern(r"(?:19|20)\d\d[A-Z]?|\d\dX\d\d")
_NPI_PREFIX = "80840"


def find_numbers(
    text: str, regions: Sequence[str] = (), keywords: Collection[str] = KEYWORDS
) -> list[FoundNumber]:
    """Return the labelled numbers in a text. `regions` are the countries that it may be from."""
    if not _SOME_DIGITS.search(text):
        return []
    found: dict[int, FoundNumber] = {}
    for scheme in dict.fromkeys(each for keyword in keywords for each in _BY_KEYWORD[keyword]):
        for match in _pattern(scheme).finditer(text):
            at = match.start("value")
            if at not in found and (stored := _stored(scheme, match, regions)):
                found[at] = FoundNumber(stored, match.start(), match.end())
    return [found[at] for at in sorted(found)]


def read_numbers(text: str, label: str = "", regions: Sequence[str] = ()) -> list[str]:
    """Read a cell or a typed value: numbers with their labels, or a bare one under `label`."""
    numbers = []
    for part in map(str.strip, re.split(r"[|;\n]", text[:1_000])):
        if _STORED.fullmatch(part) and _is_unchecked(part):
            numbers.append(part)
            continue
        labels = [label, "", *["VAT"] * part[:1].isalpha()]
        if _ANY_SCHEME.match(label) and regions:
            labels += _USUAL.get(regions[0], "VAT").split()
        readings = (_in_cell(f"{each} {part}", regions) for each in dict.fromkeys(labels))
        numbers += next(filter(None, readings), ())
    return list(dict.fromkeys(numbers))


def with_court(number: str, around: str) -> str:
    """Add the court to a German register number, since each court has its own series."""
    court = number.startswith("HR") and "(" not in number and _COURT.search(around)
    return f"{number} ({court[1]})" if court else number


def _is_unchecked(stored: str) -> bool:
    """Whether a number in its stored form is of a scheme that has no check to fail."""
    name = stored.split()[0]
    is_checked = any(each.check for each in SCHEMES if each.name.split()[0] == name)
    return (name in SCHEME_NAMES or stored.startswith("UK company ")) and not is_checked


def _in_cell(text: str, regions: Sequence[str]) -> list[str]:
    keywords = _schemes_in(re.sub(r"\d+", "", text.lower()))
    return [found.text for found in find_numbers(text, regions, keywords)]


@memoised(2_000)
def _schemes_in(text: str) -> tuple[str, ...]:
    """Return the keywords of the schemes that a text may name, also by their stored names."""
    named = (each.keywords.split()[0] for each in SCHEMES if each.name.lower() in text)
    return (*(keyword for keyword in KEYWORDS if keyword.lower() in text), *named)


@memoised(2_000)
def names_a_scheme(heading: str) -> bool:
    """Whether a heading is the label of a scheme, and nothing more."""
    schemes = (each for word in _schemes_in(heading.lower()) for each in _BY_KEYWORD[word])
    labels = (_VAT if each.value is _PREFIXED else _label(each) for each in schemes)
    return any(re.fullmatch(f"(?:{label}){_FILLER}", heading, re.I) for label in labels)


def _label(scheme: Scheme) -> str:
    """A scheme's own name is a label too, so that a stored number can be read again."""
    is_plain = (
        " " in scheme.name or scheme.name in ("Company", "Registered") or "(?-i" in scheme.label
    )
    return scheme.label if is_plain else f"{scheme.label}|{re.escape(scheme.name)}"


@cache
def _pattern(scheme: Scheme) -> re.Pattern[str]:
    label = scheme.label if scheme.value is _PREFIXED else _label(scheme)
    value = rf"(?P<value>{scheme.value})(?![a-z\d@]|[./-]\d)"
    return re.compile(rf"(?<![a-z])(?:{label}){_FILLER}{value}", re.IGNORECASE)


def _stored(scheme: Scheme, match: re.Match[str], regions: Sequence[str]) -> str | None:
    name, value = scheme.name, match["value"].upper()
    value = value.partition("/")[0] if name == "INN" else value  # without the branch's KPP
    value = value if name == "CIPC" else re.sub(r"[ ./-]", "", value)
    if _PLACEHOLDER.fullmatch(re.sub(r"\D", "", value)) and name not in ("CAGE", "UEI"):
        return None
    if name == "VAT":
        countries = [""] if value[0].isalpha() else [*regions[:1], *_countries_of(match[0])]
        return next((f"VAT {x}{value}" for x in countries if _is_valid("vatin", x + value)), None)
    if name == "Registered":
        return _company(value, "", regions) if "GB" in regions[:1] else None
    if name == "Company":
        return _company(value, match.string, regions)
    if scheme.check and not _is_valid(scheme.check, _NPI_PREFIX * (name == "NPI") + value):
        return None
    if name.startswith("VAT "):
        return name + value.removeprefix(name[-2:])
    if not scheme.check and _NO_REGISTER.search(match.string[: match.start()][-20:]):
        return None
    if name in _ALSO_WORDS and _YEAR_OR_SIZE.fullmatch(value):
        is_at_home = not set(regions).isdisjoint(_ALSO_WORDS[name].split())
        if not (is_at_home or _COURT.search(match.string)):
            return None
    if name == "RC" and "NG" not in regions:  # elsewhere it means too many things
        return None
    return with_court(f"{name} {value}", match.string)


def _countries_of(label: str) -> Iterator[str]:
    for word, country in (("vat", "GB"), ("ust", "DE")):
        if label.lower().startswith(word):
            yield country


def _company(value: str, text: str, regions: Sequence[str]) -> str | None:
    """Many countries call theirs a company number, so the rest of the page tells the register."""
    if value[0].isalpha():
        return f"UK company {value}" if len(value) == 8 else None
    found = _REGISTERED_IN.search(text)
    if found and len(value) <= 6 and (form := _OWN_SERIES.get(found[1].lower())):
        return form.format(value)
    if _BRITISH.search(text) or (regions and regions[0] == "GB"):
        return f"UK company {value:0>8}" if len(value) <= 8 else None
    is_irish = "ireland" in text.lower() or "IE" in regions[:1]
    return f"CRO {value}" if is_irish and len(value) <= 6 else f"Company {value}"


@lru_cache(maxsize=5_000)
def _is_valid(module: str, value: str) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(value))
