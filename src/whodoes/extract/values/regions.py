"""The country that a page's phone numbers are in."""

import re
from collections import Counter

import phonenumbers
from phonenumbers import SUPPORTED_REGIONS

from whodoes.errors import UsageError
from whodoes.extract.html.document import Document
from whodoes.extract.values.places import parse_address

_INTERNATIONAL = re.compile(r"\+ ?\(?(\d{1,3})[\d ().-]{7}")
_LANGUAGE_HOMES = {
    "bg": "BG", "cs": "CZ", "da": "DK", "de": "DE", "el": "GR", "et": "EE", "fi": "FI", "fr": "FR",
    "he": "IL", "hr": "HR", "hu": "HU", "id": "ID", "it": "IT", "ja": "JP", "ko": "KR", "lt": "LT",
    "lv": "LV", "nb": "NO", "nl": "NL", "no": "NO", "pl": "PL", "ro": "RO", "ru": "RU", "sk": "SK",
    "sl": "SI", "sv": "SE", "th": "TH", "tr": "TR", "uk": "UA", "vi": "VN", "zh": "CN",
}  # fmt: skip
# Countries whose domains are sold to the whole world.
_VANITY_DOMAINS = frozenset({
    "AC", "AI", "CC", "CF", "CO", "FM", "GA", "GG", "GQ", "IM", "IO", "LA", "LY", "ME", "ML", "NU",
    "PW", "SH", "SO", "ST", "TK", "TO", "TV", "VC", "WS",
})  # fmt: skip
_NATIONAL_SUFFIX = re.compile(r"\.(?:com?|org|net|gov|edu)\.\w\w$")
_NANP = re.compile(r"\([2-9]\d\d\) ?[2-9]\d\d-\d{4}\b")
_POSTAL_ENDING = re.compile(
    r" (?:[A-Z]{2},? \d{5}|(?:NSW|VIC|QLD|TAS|WA),? \d{4}|[A-Z][A-Z\d]{1,3} \d[A-Z][A-Z\d])\b"
)


def check_region(region: str) -> str:
    """Return a country's code in capitals, or raise `UsageError`."""
    code = region.strip().upper().replace("UK", "GB")
    if code not in SUPPORTED_REGIONS:
        raise UsageError(f"Unknown region {region!r}. Give a two-letter country code, such as AU.")
    return code


def page_regions(page: Document, given: str | None) -> tuple[str, ...]:
    """Return the countries that a page's numbers may be in, the likeliest first."""
    domain = page.site.rpartition(".")[2].upper().replace("UK", "GB")
    is_national = domain not in _VANITY_DOMAINS or _NATIONAL_SUFFIX.search(page.site)
    codes = Counter(_INTERNATIONAL.findall(page.text)).most_common(1)
    dialled = _region_of_prefix(codes[0][0]) if codes else None
    locale = page.root.attrs.sget("lang") or page.first_meta("og:locale", "content-language")
    language, _, country = locale.replace("_", "-").partition("-")
    regions = (
        domain if is_national else None,
        page.first_meta("geo.region", "geo.country")[:2].upper(),
        given,
        dialled,
        # Publishing tools write "en-US" wherever they are used.
        country.upper() if locale.lower() not in ("en-us", "en_us") else None,
        _LANGUAGE_HOMES.get(language.lower()),
        "CN" if "电话" in page.text or "手机" in page.text else None,
        _country_of_addresses(page.text),
    )
    return tuple(dict.fromkeys(r for r in regions if r and r in SUPPORTED_REGIONS))


def _country_of_addresses(text: str) -> str | None:
    """Go by states and postcodes, or else by phones written as only North America does."""
    endings = _POSTAL_ENDING.findall(text)[:10]
    countries = Counter(filter(None, (parse_address(f"Town,{x}").country for x in endings)))
    return max(countries, key=countries.__getitem__, default="US" if _NANP.search(text) else None)


def _region_of_prefix(digits: str) -> str | None:
    regions = (phonenumbers.region_code_for_country_code(int(digits[:n])) for n in (1, 2, 3))
    return next((region for region in regions if region in SUPPORTED_REGIONS), None)
