"""How templates show values. Crawled text becomes a link only if it has a harmless form."""

import re
from datetime import UTC, datetime
from typing import Any

import phonenumbers
from markupsafe import Markup

from whodoes.model import LIKELY
from whodoes.text.escaping import unsteered
from whodoes.urls import host_of, resolve, without_credentials


def web_address(text: str | None) -> str | None:
    """Return text as a link's target if it is an HTTP(S) URL."""
    url = resolve("about:blank", unsteered(text or ""))
    return url and without_credentials(url)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def without_bidi_controls(value: Any) -> Any:
    """Keep what a template prints from reordering the text around it."""
    return type(value)(unsteered(value)) if type(value) in (str, Markup) else value


def _moment(seconds: float | None, style: str = "date") -> Markup:
    """A script rewrites it in the reader's time zone."""
    if seconds is None:
        return Markup("never")
    moment = datetime.fromtimestamp(seconds, UTC)
    text = f"{moment.day} {moment:%b %Y}" + f", {moment:%H:%M} UTC" * (style == "time")
    element = Markup('<time datetime="{}" data-style="{}">{}</time>')
    return element.format(moment.isoformat(timespec="seconds"), style, text)


def _phone(text: str) -> str:
    try:
        number = phonenumbers.parse(text)
    except phonenumbers.NumberParseException:
        return text
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)


FILTERS: dict[str, Any] = {
    "number": "{:,}".format,
    "counted": counted,
    "moment": _moment,
    "phone": _phone,
    "site": lambda url: url and host_of(url),
    "web_address": web_address,
}
TESTS: dict[str, Any] = {
    "doubtful": lambda record: record.probability < LIKELY,
    "dialable": re.compile(r"\+?[0-9]{3,20}").fullmatch,
    "mailable": re.compile(r"[\w.+-]+@[\w.-]+").fullmatch,
}
