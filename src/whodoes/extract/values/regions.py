"""The country that a page's phone numbers are in."""

import re
from collections import Counter

import phonenumbers
from phonenumbers import SUPPORTED_REGIONS

from whodoes.errors import UsageError
from whodoes.extract.html.document import Document

_INTERNATIONAL = re.compile(r"\+ ?\(?(\d{1,3})[\d ().-]{7}")
_LANGUAGE_HOMES = {
    "bg": "BG", "cs": "CZ", "da": "DK", "de": "DE", "el": "GR", "et": "EE", "fi": "FI", "fr": "FR",
    "he": "IL", "hr": "HR", "hu": "HU", "id": "ID", "it": "IT", "ja": "JP", "ko": "KR", "lt": "LT",
    "lv": "LV", "nb": "NO", "nl": "NL", "no": "NO", "pl": "PL", "ro": "RO", "ru": "RU", "sk": "SK",
    "sl": "SI", "sv": "SE", "th": "TH", "tr": "TR", "uk": "UA", "vi": "VN", "zh": "CN",
}  # fmt: skip
# Countries whose domains are sold to the whole world.
_VANITY_DOMAINS = frozenset(
    ["AC", "AI", "CC", "CO", "FM", "GG", "IO", "LA", "LY", "ME", "NU", "SH", "SO", "TO", "TV", "WS"]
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
    is_national = domain not in _VANITY_DOMAINS or page.site.count(".") > 1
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
    )
    return tuple(dict.fromkeys(r for r in regions if r and r in SUPPORTED_REGIONS))


def _region_of_prefix(digits: str) -> str | None:
    regions = (phonenumbers.region_code_for_country_code(int(digits[:n])) for n in (1, 2, 3))
    return next((region for region in regions if region in SUPPORTED_REGIONS), None)
