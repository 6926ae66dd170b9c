"""Searching by phone, email address, website or register number, however it is written."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import phonenumbers
from phonenumbers import MatchType

from whodoes.crawl.seeds import parse_address
from whodoes.model import Record
from whodoes.providers.contacts import (
    MIN_DIGITS,
    WebsiteKey,
    email_key,
    phone_digits,
    same_phone,
    website_key,
)
from whodoes.search.words import MAX_QUERY, MAX_WORDS

_CONTACT = re.compile(
    r"""(?:\b(?:tel|telephone|phone|ph|fax|e-?mail|mailto|website|web)(?::|\.?\s)\s*)?
    (?: (?P<url>https?://[^\s<>"]+)
      | (?<![\w.'+-])(?P<email>[\w.'+-]+@[\w-]+(?:\.[\w-]+)+)
      | (?<![\w.-])(?P<domain>(?:[\w-]+\.)+[^\W\d_][\w-]+(?::\d+)?(?:[/?][^\s<>"]*)?)
      | (?<!\w)(?P<phone>[(\[]?\+?[(\[]?\d[\d\s()\[\]./\u2010-\u2015\u2212-]{4,30}\d)
        (?:[\s,;]*(?:ext|x|\#)[.=]?\s*\d{1,6})?(?!\w) )""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER = re.compile(
    r"""(?<![\w@./+-])
    (?:(?:abn|acn|vat|ust-?id\w*|hr[ab]|sire[nt]|kvk|cnpj|gstin|nip|(?:us\ ?)?dot|(?:uk\ )?company)
       (?:\ (?:no|nr|number))?[\s.:\#-]{0,3})?
    (?P<number>(?:[a-z]{2,3}[\ \#-]?(?=\d))?
       \d(?:[\ ./-]?\d|[a-z]{1,6}\d){3,20}[a-z]{0,2})(?![\w@])""",
    re.VERBOSE | re.IGNORECASE,
)
_POSTCODE = 5
"""A number with no label needs more digits than this."""
_SAME_NUMBER = (MatchType.EXACT_MATCH, MatchType.NSN_MATCH, MatchType.SHORT_NSN_MATCH)


@dataclass(frozen=True, slots=True)
class Contact:
    """A part of a query that looks like a contact."""

    kind: Literal["phone", "email", "url", "domain", "number"]
    """A domain has no scheme, so it may also be a word such as "node.js"."""
    text: str
    written: str
    """With its label and its extension, as in "Tel: 5550 1234 x5"."""

    @property
    def may_be_words(self) -> bool:
        """Whether to search for it as words, if no record has it."""
        return self.kind in ("domain", "number")

    @property
    def keys(self) -> list[str]:
        """A record that has this contact has one of these among its `contact_keys`."""
        if self.kind == "phone":
            return [_phone_key(phonenumbers.normalize_digits_only(self.text))]
        if self.kind == "number":
            return [_number_key(self.text)]
        if self.kind == "email":
            return [email_key(self.text)]
        website = _website(self.text)
        return [website.host, "/".join(website)]

    def belongs_to(self, record: Record) -> bool:
        if self.kind == "phone":
            return self.is_among((*record.phones, *record.faxes))
        if self.kind == "number":
            return _number_key(self.text) in map(_number_key, record.register_numbers)
        if self.kind == "email":
            return email_key(self.text) in map(email_key, record.emails)
        host, path = wanted = _website(self.text)
        if record.profile_url and path and _website(record.profile_url) == wanted:
            return True
        if record.website and (own := _website(record.website)).host == host:
            # Many businesses share a host such as facebook.com, and differ in the path.
            return not (path and own.path) or f"{path}/".startswith(f"{own.path}/")
        return not path and host in map(_mail_domain, record.emails)

    def is_among(self, phones: Sequence[str]) -> bool:
        return self.kind == "phone" and any(_is_same_number(self.text, each) for each in phones)


def contacts_in(query: str) -> list[Contact]:
    # Numbers come first, since `without` must take out their labels with them.
    found = [
        Contact("number", match["number"], match[0])
        for match in _NUMBER.finditer(normalised(query))
        if match.start() < match.start("number") or sum(map(str.isdigit, match[0])) > _POSTCODE
    ]
    for match in _CONTACT.finditer(normalised(query)):
        for kind in ("phone", "email", "url", "domain"):
            if text := match[kind]:
                found.append(Contact(kind, text.rstrip(".,;)"), match[0]))
    whole = [c for c in found if c.kind != "phone" or sum(map(str.isdigit, c.text)) >= MIN_DIGITS]
    return whole[:MAX_WORDS]


def without(query: str, contacts: Sequence[Contact]) -> str:
    """Return the rest of a query."""
    rest = normalised(query) if contacts else query
    for contact in contacts:
        rest = rest.replace(contact.written, " ")
    return rest


def normalised(query: str) -> str:
    """Return a query without the invisible and full-width characters that come with pasted text."""
    text = unicodedata.normalize("NFKC", query[:MAX_QUERY])
    return "".join(char for char in text if unicodedata.category(char) != "Cf")


def contact_keys(record: Record) -> Iterator[str]:
    """Yield what a record is looked up by. Other records may have the same keys."""
    yield from map(_phone_key, (*record.phones, *record.faxes))
    yield from map(_number_key, record.register_numbers)
    for email in record.emails:
        yield from (email_key(email), _mail_domain(email))
    if record.website:
        yield _website(record.website).host
    if record.profile_url:
        yield "/".join(_website(record.profile_url))


def _phone_key(phone: str) -> str:
    return phone_digits(phone)[-MIN_DIGITS:]


def _number_key(number: str) -> str:
    return f"#{re.sub(r'[^0-9]', '', number).lstrip('0')}"


def _mail_domain(email: str) -> str:
    return _website(email.rpartition("@")[2]).host


def _website(url: str) -> WebsiteKey:
    host, path = website_key(url if url.isascii() else parse_address(url) or url)
    return WebsiteKey(host.rstrip("."), path)


def _is_same_number(typed: str, stored: str) -> bool:
    if not stored.startswith("+"):
        return same_phone(phonenumbers.normalize_digits_only(typed), stored)
    if phonenumbers.is_number_match(stored, typed) in _SAME_NUMBER:
        return True
    for region in ("GB", "US", "AU"):  # as dialled from abroad, with 00, 011 or 0011
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(typed, region)
            if phonenumbers.is_number_match(stored, number) == MatchType.EXACT_MATCH:
                return True
    return False
