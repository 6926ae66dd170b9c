"""Finding phone numbers in text, and writing them in E.164."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import phonenumbers
from phonenumbers import SUPPORTED_REGIONS, NumberParseException, PhoneNumberFormat

from whodoes.errors import UsageError
from whodoes.extract.document import Document
from whodoes.extract.lexicon import LABELS, words

_CANDIDATE = re.compile(
    r"""(?<![\w+/=#$€£])(?<!\d[.,-])(?:
        (?:\+?1[ .-]{0,3})?(?:\([2-9]\d\d\)[ .-]{0,3}|[2-9]\d\d\ ?[ ./–-]\ ?)\d{3}\ ?[ .–-]\ ?\d{4}
      | (?:1[ .-])?\(?8\d\d\)?[ .-]{1,2}(?=[\d-]{0,5}[A-Z]{3})[A-Z\d][A-Z\d-]{6,9}
      | (?:\(?\+\ ?|\()?\d(?:[ ()./‐-–-]{0,3}\d){6,30}
    )(?![\d%€])""",
    re.VERBOSE,
)
_NOT_A_PHONE = re.compile(
    r"""(?:\d\d?[./-]\ ?\d\d?[./-]\ ?(?:19|20)\d\d|(?:19|20)\d\d[./-]\d\d?[./-]\d\d?)(?:\ .*)?
      | (?:19|20)\d\d\ ?[/–-]\ ?(?:19|20)\d\d | \d{5}-\d{3,4} | \d+\.\d+
      | [1-9]\d{0,2}(?:\.\d{3}){3,} | \d\d?\.\d\d\ ?[–-]\ ?\d\d?\.\d\d.*
      | (?:\d\d?\ ){3,}\d | \d{1,3}(?:[ .]\d00)+(?:[ .]000)+""",
    re.VERBOSE,
)
_INTERNATIONAL = re.compile(r"\+ ?\(?(\d{1,3})[\d ().-]{7}")
_LANGUAGE_HOMES = dict(
    pair.split(":")
    for pair in [
        "bg:BG",
        "cs:CZ",
        "da:DK",
        "de:DE",
        "el:GR",
        "et:EE",
        "fi:FI",
        "fr:FR",
        "he:IL",
        "hr:HR",
        "hu:HU",
        "id:ID",
        "it:IT",
        "ja:JP",
        "ko:KR",
        "lt:LT",
        "lv:LV",
        "nb:NO",
        "nl:NL",
        "no:NO",
        "pl:PL",
        "ro:RO",
        "ru:RU",
        "sk:SK",
        "sl:SI",
        "sv:SE",
        "th:TH",
        "tr:TR",
        "uk:UA",
        "vi:VN",
        "zh:CN",
    ]
)
# Countries whose domains are sold to the whole world.
_VANITY_DOMAINS = frozenset(
    ["AC", "AI", "CC", "CO", "FM", "GG", "IO", "LA", "LY", "ME", "NU", "SH", "SO", "TO", "TV", "WS"]
)


@dataclass(frozen=True, slots=True)
class Number:
    """What may be a phone number, and where it stands in its text."""

    written: str
    start: int
    end: int
    label: str | None
    """What the words before it call it: "phone", "fax", or nothing."""

    @property
    def is_evident(self) -> bool:
        """Whether its label or its shape alone shows it to be a phone."""
        digits, written = len(digits_of(self.written)), self.written
        is_dialled = written[0] in "+(0" and digits >= 8
        return bool(self.label) or is_dialled or (digits >= 8 and not written.isdigit())


def check_region(region: str) -> str:
    """Return a country's code in capitals, or raise `UsageError`."""
    code = region.strip().upper().replace("UK", "GB")
    if code not in SUPPORTED_REGIONS:
        raise UsageError(f"Unknown region {region!r}. Give a two-letter country code, such as AU.")
    return code


def digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


@lru_cache(maxsize=2_000)
def find_numbers(text: str) -> tuple[Number, ...]:
    numbers: list[Number] = []
    for start, end in _spans(text):
        written = text[start:end]
        since = numbers[-1].end if numbers else 0
        before = words(text[max(since, start - 24) : start])[-3:]
        topics = LABELS.of_words(before[-1:]) or LABELS.of_words(before)
        if before[-1:] == ["f"] or re.match(r" ?(?:\(fax\)|fax$)", text[end:], re.IGNORECASE):
            topics = frozenset({"fax"})
        if "number" in topics and "phone" not in topics:
            continue
        label = "phone" if "phone" in topics else "fax" if "fax" in topics else None
        if before[-2:] in (["tel", "fax"], ["phone", "fax"]):
            label = "phone"
        if label or not _NOT_A_PHONE.fullmatch(written):
            numbers.append(Number(written, start, end, label))
    return tuple(numbers)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the candidates, cutting those that are too long to be one number."""
    at = 0
    while found := _CANDIDATE.search(text, at):
        start, at = found.span()
        if len(digits_of(found[0])) > 13:
            cuts = [cut.start() for cut in re.finditer(r" [/–(+-]|/| 0| (?=\d{3}[.-])", found[0])]
            whole = [cut for cut in cuts if 8 <= len(digits_of(found[0][:cut])) <= 13]
            at = start + whole[0] if whole else at
        if len(digits_of(text[start:at])) <= 15:
            yield start, at


def page_regions(page: Document, given: str | None) -> tuple[str, ...]:
    """Return the countries that a page's numbers may be in, the likeliest first."""
    domain = page.site.rpartition(".")[2].upper().replace("UK", "GB")
    is_national = domain not in _VANITY_DOMAINS or page.site.count(".") > 1
    codes = Counter(_INTERNATIONAL.findall(page.text)).most_common(1)
    dialled = _region_of_prefix(codes[0][0]) if codes else None
    locale = page.layout.boxes[0].get("lang") or page.first_meta("og:locale", "content-language")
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


def e164(written: str, regions: Sequence[str]) -> str | None:
    """Return a number as dialled from abroad, read in the first country where it makes sense."""
    possible = []
    for region in regions or ["ZZ"]:  # the code for an unknown country
        try:
            number = phonenumbers.parse(written, region)
        except NumberParseException:
            continue
        fit = phonenumbers.is_possible_number_with_reason(number)
        if fit == phonenumbers.ValidationResult.IS_POSSIBLE:
            possible.append(number)
    # The full check is slow, and needed only to choose.
    if len(possible) > 1:
        possible.sort(key=lambda number: not phonenumbers.is_valid_number(number))
    return phonenumbers.format_number(possible[0], PhoneNumberFormat.E164) if possible else None


def distinct(numbers: Sequence[str]) -> tuple[str, ...]:
    """Drop the numbers that are another spelling of one before."""
    by_tail: dict[str, str] = {}
    for number in numbers:
        tail = digits_of(number)[-7:]
        if tail not in by_tail or (number[0] == "+" and by_tail[tail][0] != "+"):
            by_tail[tail] = number
    return tuple(by_tail.values())
