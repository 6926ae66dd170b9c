"""Crawled contacts as links and as people read them. Only a harmless form becomes a link."""

import re
from urllib.parse import quote

import phonenumbers

from whodoes.text.escaping import unsteered
from whodoes.urls import resolve, without_credentials

is_dialable = re.compile(r"\+?[0-9]{3,20}").fullmatch
is_mailable = re.compile(r"[\w.+-]+@[\w.-]+").fullmatch


def web_address(text: str | None) -> str | None:
    """Return text as a link's target if it is an HTTP(S) URL."""
    url = resolve("about:blank", unsteered(text or ""))
    return url and without_credentials(url)


def phone_link(phone: str) -> str | None:
    return f"tel:{phone}" if is_dialable(phone) else None


def email_link(email: str) -> str | None:
    return f"mailto:{quote(email, '@+')}" if is_mailable(email) else None


def spaced_phone(text: str) -> str:
    """Return a number in the international format, if it has a country code."""
    try:
        number = phonenumbers.parse(text)
    except phonenumbers.NumberParseException:
        return text
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
