"""What a sample of a column's cells says about its field."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from whodoes.extract.columns.cells import (
    CODED_TITLE,
    ENDED,
    TOTAL,
    items_of,
    name_and_card,
    pair_of,
    point_of,
    urls_of,
    without_point,
)
from whodoes.extract.lexicon import TEXT
from whodoes.extract.values import places
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import MAX_NAME, is_personal
from whodoes.extract.values.phones import digits_of, find_numbers, phones_of
from whodoes.extract.values.websites import is_platform

_MAX_VALUES = 40
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T ].*)?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}(?: .*)?"
)
_NUMBER = re.compile(r"[-+$€£]?[\d.,]+%?")
_DEGREES = re.compile(r"[-+]?\d{1,3}[.,]\d{3,}")
_IDENTIFIER = re.compile(
    r"[A-Za-z]{0,4}[-_/ ]?\d{3}[\d./-]*[A-Z]?|[\da-f-]{16,}|[\d.,]+|\w+/\d+|[a-z]+_\d+"
    r"|[a-z]+/[\w-]{8,}|\[?\{.*",
    re.DOTALL,
)
_POSTCODE = re.compile(r"\d{4,5}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]|\d{4} ?[A-Z]{2}")
_DIALLED = re.compile(r"\+ ?\d|(?:1[ .-])?\(?[2-9]\d\d[) .-]+\d{3}[ .-]\d{4}(?!\d)")
_AREA_CODE = re.compile(r"\(?\d{2,5}\)?(?:\.0)?")
_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf)\b", re.IGNORECASE)
_FLAGS = frozenset({"yes", "no", "y", "n", "true", "false", "x", "0", "1", "ja", "nein", "oui"})
_OTHER_MEANINGS = {
    # "State" and "Estado" may be the status of an account.
    "region": re.compile(r"(?i)^(?:(?:in)?a[ck]?ti(?:v[eoa]?|f)|alta|baja|approved|pending)$"),
    # An address has a number in a database, and a label in an address book.
    "address": re.compile(r"(?i)^(?:\d{6,}|(?:\* )?(?:work|home|other))$"),
    # A council calls its departments service areas.
    "area": re.compile(
        r"(?i)\b(?:care|services|finance|housing|highways|resources|corporate|education|health)\b"
    ),
}
# Under "Type" or "Category", these are the kind of a row, an owner or a customer, and no trade.
_NO_TRADE = re.compile(
    r"(?i:node|way|relation|feature|point|place|sole \w+|partnership|individual|corporation"
    r"|(?:private |public )?limited(?: \w+){0,2}"
    r"|[sc][ -]corp\w*|llc|ltd|inc|gmbh|(?:non|for)-?profit|private|public"
    r"|gold|silver|bronze|platinum|premium|standard|basic|active|inactive|preferred|approved"
    r"|(?:\w+ )?member|vendor|supplier|customer|company|business|organi[sz]ation|\w+--\w+"
    r"|partner|prospect|client|cliente|kunde|lieferant|kreditor|fournisseur|proveedor|acreedor"
    r"|fornitore|fornecedor|leverancier)"
    r"|(?:[A-Z]{1,3}BE|HUB)\b.*|[A-Z]\d?"
)


class Values:
    """The filled cells of a column, and the share of them that has each shape."""

    def __init__(self, cells: Sequence[str], regions: Sequence[str]) -> None:
        filled = [cell[:500] for cell in cells if cell and not TOTAL.fullmatch(cell)]
        distinct = list(dict.fromkeys(filled))
        self.count = len(filled)
        self.variety = len(distinct) / len(filled) if filled else 0.0
        """From near 0 if all cells are the same, to 1 if all differ."""
        self.start_filled = any(cells[:1])
        self._distinct = distinct
        self._texts = distinct[:: len(distinct) // _MAX_VALUES + 1]
        self._regions = regions

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in self._texts) / (len(self._texts) or 1)

    def recur_in(self, other: "Values") -> bool:
        """Whether many of these cells are in another column too."""
        return self.share(set(other._distinct).__contains__) >= 0.3

    def beyond_the_poles(self, nth: int) -> float:
        """Return the share of cells whose first or second number cannot be a latitude."""

        def is_beyond(text: str) -> bool:
            numbers = pair_of(text) or ([text] if _DEGREES.fullmatch(text) else [])
            return any(90 < abs(float(x.replace(",", "."))) <= 180 for x in numbers[nth : nth + 1])

        return self.share(is_beyond)

    def contradict(self, field: str) -> bool:
        """Whether the cells cannot be what their heading says. A few bad ones prove nothing."""
        if not self.count or field == "closed":
            return False
        if self.are_flags and field not in ("house_number", "street_part"):
            return field != "country" and (field != "name" or self.count > 1)  # NO is Norway
        is_foreign = self.share(_is_contact) > 0.7 or (
            field in _OTHER_MEANINGS and self.share(_OTHER_MEANINGS[field].search) >= 0.5
        )
        if field in ("phone", "fax", "email", "website") and not (is_foreign or self._texts[1:]):
            return False  # one text, such as "to follow", stands for no value
        match field:
            case "phone" | "fax":
                return not self.share(lambda x: len(digits_of(x)) > 4 and not _DATE.fullmatch(x))
            case "email":
                return not self.share(find_emails)
            case "website" | "profile_url":
                return not self.share(urls_of)
            case "point":
                return self.share(_is_point) < 0.5
            case "latitude" | "longitude":
                return self.share(lambda text: re.match(r"[-+−(]?\d{1,3}(?!\d)", text)) < 0.5
            case "postcode":
                return self.share(lambda text: 2 <= len(digits_of(text)) <= 9) < 0.3
            case "address" | "house_number" | "code" | "area_code":
                return is_foreign
            case "tags" | "map_key":
                return self.share(lambda x: _is_no_word(x) or _NO_TRADE.fullmatch(x)) > 0.7
            case _:
                return is_foreign or self.share(_is_no_word) > 0.7

    def contact_field(self, *, is_numbering: bool) -> str | None:
        """Return the field that the cells have whatever their heading, if they are contacts."""
        if self.share(lambda text: find_emails(text) and len(text.split()) < 6) >= 0.7:
            return "email"
        if self.share(_is_point) >= 0.8:
            return "point"
        if self.share(_is_website) >= 0.7:
            return "website"
        if self.share(_DIALLED.match if is_numbering else self._is_phone) >= 0.7:
            return "phone"
        return None

    def place_field(self) -> str | None:
        """Return the part of an address that the cells are. One or two names prove nothing."""
        if self.share(_is_address) >= 0.6:
            return "address"
        if self.share(_is_town_and_more) >= 0.6:
            return "place"
        if self.count < 3:
            return None
        if len(self._texts) > 1 and self.share(lambda x: x in places.STATES) >= 0.9:
            return "region"
        if self.share(lambda text: len(text) > 2 and places.COUNTRIES.exactly(text)) >= 0.8:
            return "country"
        if len(self._texts) > 1 and self.share(is_a_place) >= 0.7:
            return "locality"
        return None

    @property
    def are_postcodes(self) -> bool:
        return self.share(_POSTCODE.fullmatch) >= 0.9

    @property
    def are_degrees(self) -> bool:
        """A few may have lost their last digits, which were zeros."""
        return self.share(_NUMBER.fullmatch) >= 0.9 and self.share(_DEGREES.fullmatch) >= 0.6

    @property
    def have_digits(self) -> bool:
        return self.share(digits_of) >= 0.5

    @property
    def are_area_codes(self) -> bool:
        return self.share(_AREA_CODE.fullmatch) >= 0.9

    @property
    def are_flags(self) -> bool:
        return self.share(lambda text: text.casefold() in _FLAGS) == 1

    @property
    def tell_of_closing(self) -> bool:
        return any(map(ENDED.fullmatch, self._distinct))

    @property
    def are_cards(self) -> bool:
        """Whether the cells have a phone and other contacts, or a phone among lines of text."""
        return self.share(_is_card) >= 0.4

    @property
    def are_named_cards(self) -> bool:
        """Whether the cells have the name of a business, with its contacts on the lines below."""
        split = [name_and_card(text) for text in self._texts]
        names = [name for name, card in split if card and not is_personal(name)]
        return len(names) > 0.6 * len(split) and len(set(names)) > 0.3 * len(names)

    @property
    def are_coded_titles(self) -> bool:
        """Whether the cells are like "484110 - General freight trucking"."""
        return self.share(lambda x: CODED_TITLE.match(x) and not _is_address(x)) >= 0.8

    @property
    def are_trades(self) -> bool:
        """Whether the cells are trades that recur, and not names with a trade in them."""
        is_shared = self.variety <= 0.7 and self.share(_has_legal_form) < 0.1
        return is_shared and self.share_of_trades >= 0.6

    @property
    def share_of_trades(self) -> float:
        return self.share(lambda text: "trade" in TEXT(text))

    @property
    def are_prose(self) -> bool:
        return self.variety > 0.5 and self.share(_is_prose) >= 0.6

    @property
    def have_legal_forms(self) -> bool:
        return self.share(_has_legal_form) >= 0.2

    @property
    def are_people(self) -> bool:
        return self.share(is_personal) >= 0.4

    @property
    def are_lower_case(self) -> bool:
        return self.share(str.islower) >= 0.9

    @property
    def are_on_one_host(self) -> bool:
        """Whether different URLs share a host, as the pages of a directory do."""
        hosts = Counter(urlsplit(url).hostname for x in self._texts for url in urls_of(x)[:1])
        return hosts.total() >= 3 and max(hosts.values()) >= 0.9 * hosts.total()

    @property
    def likeness_to_names(self) -> float | None:
        """The share of cells with a legal form or a trade, or None if they cannot be names."""
        if self.variety < 0.5 or self.contradict("name"):
            return None
        if self.share(lambda x: 1 < len(x) <= MAX_NAME and not (_is_prose(x) or "_" in x)) < 0.8:
            return None
        return (
            self.share(_has_legal_form) + self.share(lambda x: TEXT(x) & {"trade", "legal"})
        ) / 2

    def _is_phone(self, text: str) -> bool:
        first = next(iter(items_of(text)), "")
        if _DATE.fullmatch(first) or _DEGREES.fullmatch(first) or first.startswith("000"):
            return False
        numbers = find_numbers(f"Tel {first}")
        if not numbers or sum(map(str.isalpha, first)) > 8:
            return False
        written = numbers[0].written
        if (written.isdigit() and len(written) < 10) or re.match(r"[A-Z]+[-/]?\d", first):
            return False
        if written.isdigit() and not written.startswith("0"):
            # Elsewhere almost any run of digits is a valid number.
            found = phones_of(written, ("US",), is_labelled=False)
            return bool(found) and set(self._regions) <= {"US", "CA"}
        return bool(phones_of(written, self._regions, is_labelled=False)) or (
            written.isdigit() and len(written) <= 11 and not self._regions
        )


def is_data(cell: str) -> bool:
    """Whether a cell is a value that no heading would be."""
    if len(cell) > 4 and (_NUMBER.fullmatch(cell) or _DATE.fullmatch(cell)):
        return True
    return _is_contact(cell) or len(digits_of(cell)) > 8 or _is_address(cell)


def is_business_or_place(cell: str) -> bool:
    return (" " in cell and _has_legal_form(cell)) or _is_town_and_more(cell)


def _is_contact(text: str) -> bool:
    is_url = text.lower().startswith(("http://", "https://", "www."))
    return " " not in text and (is_url or bool(find_emails(text)))


def _is_point(text: str) -> bool:
    return point_of(text)[0] is not None or point_of(text, longitude_first=True)[0] is not None


def _is_card(text: str) -> bool:
    if not any(number.is_evident for number in find_numbers(text)):
        return False
    lines = [cues_of(line) for line in text.splitlines()]
    has_others = any(cues & {"street", "postcode", "email", "web"} for cues in lines)
    return any("phone" in cues for cues in lines) and (has_others or _is_beside_words(text))


def _is_beside_words(text: str) -> bool:
    """Whether a person or a sentence stands before a phone, and not just "Toll free:"."""
    return len(text[: find_numbers(text)[0].start].rpartition(":")[2].split()) > 1 or any(
        "prose" in cues_of(line) for line in text.splitlines()
    )


def _is_no_word(text: str) -> bool:
    return bool(
        _IDENTIFIER.fullmatch(text) or _DATE.fullmatch(text) or not any(map(str.isalpha, text))
    )


def _is_website(text: str) -> bool:
    first = next(iter(items_of(text)), "")
    urls = urls_of(first) if " " not in first and not _FILE.search(first) else []
    is_evident = _is_contact(first) or re.match(r"[a-z\d.-]+\.[a-z]{2,10}(?:/|$)", first)
    return bool(urls and is_evident) and not is_platform(urls[0])


def _has_legal_form(text: str) -> bool:
    return "legal" in TEXT(text)


def _is_address(text: str) -> bool:
    text = without_point(text)[0]
    if len(text) > 200 or not any(map(str.isdigit, text)) or places.is_sentence(text):
        return False
    return places.has_street(text) and not CODED_TITLE.match(text) and " " in text.strip()


def _is_town_and_more(text: str) -> bool:
    """Whether a text is like "Portland, ME" or "10115 Berlin"."""
    if len(text) > 60 or _has_legal_form(text):
        return False
    read = places.parse_address(text)
    if read.locality and read.postcode and not read.region:
        return is_a_place(read.locality)
    return bool(read.locality and (read.region or read.country) and ("," in text or read.postcode))


def _is_prose(text: str) -> bool:
    return len(text.split()) >= 5 and not places.is_capitalised(text)
