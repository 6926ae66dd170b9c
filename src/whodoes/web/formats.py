"""How templates show values. Crawled text becomes a link only if it has a harmless form."""

from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from whodoes.model import LIKELY
from whodoes.text.contact_links import is_dialable, is_mailable, spaced_phone, web_address
from whodoes.text.escaping import unsteered
from whodoes.urls import host_of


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


FILTERS: dict[str, Any] = {
    "number": "{:,}".format,
    "counted": counted,
    "moment": _moment,
    "phone": spaced_phone,
    "site": lambda url: url and host_of(url),
    "web_address": web_address,
}
TESTS: dict[str, Any] = {
    "doubtful": lambda record: record.probability < LIKELY,
    "dialable": is_dialable,
    "mailable": is_mailable,
}
