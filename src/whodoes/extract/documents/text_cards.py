"""A business's details from plain lines of text, read as a card on a web page is."""

from collections.abc import Sequence
from html import escape
from typing import Any

from whodoes.extract.html.document import Document
from whodoes.extract.html.qualifying import Qualifiers
from whodoes.extract.values.contacts import read_contacts
from whodoes.extract.values.cues import WEB
from whodoes.extract.values.entries import entries_of
from whodoes.extract.values.labels import Labels
from whodoes.extract.values.websites import is_platform, written_url
from whodoes.extract.values.wording import MAX_DESCRIPTION
from whodoes.model import Record

MAX_LINES = 100
_CONTACTS = frozenset({"phone", "email", "web"})
_ABOUT = (None, "description", "category")


def card_record(name: str, texts: Sequence[str], regions: Sequence[str]) -> Record:
    """Return a record with the contacts in these lines. The other lines describe it."""
    page = _as_page(texts)
    lines = page.lines
    found = read_contacts(entries_of(lines, Labels(lines)), (), regions)
    urls = (
        written_url(url)
        for text in texts[:MAX_LINES]
        for url in WEB.findall(text.lower() if text.isupper() else text)
    )
    about = " ".join(
        entry.text
        for entry in found.rest
        if entry.label in _ABOUT
        and ("prose" in entry.cues or entry.cues.isdisjoint({*_CONTACTS, "hours"}))
        and any(map(str.isalpha, entry.text))
    )
    return Record(
        name,
        descriptions=(about[:MAX_DESCRIPTION],) if about else (),
        address=found.address,
        phones=found.phones,
        faxes=found.faxes,
        emails=found.emails,
        website=next((url for url in urls if url and not is_platform(url)), None),
        **_qualifications(name, page, regions),
    )


def qualifications_in(name: str, texts: Sequence[str], regions: Sequence[str]) -> dict[str, Any]:
    """Return arguments for `Record`: the qualifying fields in some lines about one business."""
    return _qualifications(name, _as_page(texts), regions)


def _qualifications(name: str, page: Document, regions: Sequence[str]) -> dict[str, Any]:
    found = Qualifiers(page, regions).of_profile(name, page.lines, ())
    found.pop("language", None)  # a few lines do not tell it
    return found


def _as_page(texts: Sequence[str]) -> Document:
    markup = "<br>".join(escape(text) for text in texts[:MAX_LINES])
    return Document(f"<p>{markup}</p>", "")
