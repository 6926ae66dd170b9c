"""What a company's page calls itself, and the sections that its menu names."""

import re
from dataclasses import replace

from whodoes.extract.html.context import MAX_LINES
from whodoes.extract.html.document import Document
from whodoes.extract.lexicon import PAGE
from whodoes.extract.site.wording import MAX_SECTIONS, NOT_ITS_OFFER
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import TITLE_DIVIDER
from whodoes.model import Record

_MAX_HEADLINE, _MIN_SUMMARY, _MAX_ENTRY = 400, 25, 50
_NO_SUBJECT = re.compile(r"(?i)\d{3}|@|^\W*(?:home|welcome)?\W*$")


def with_headings(record: Record, page: Document) -> Record:
    """Add the page's title, summary and top heading, and its menu, less what every site has."""
    parts = (part.strip() for part in TITLE_DIVIDER.split(page.title[:_MAX_HEADLINE]))
    summary = page.first_meta("description", "og:description")[:_MAX_HEADLINE]
    headline = page.headline.text[:_MAX_HEADLINE] if page.headline else ""
    headlines = (
        " | ".join(filter(_has_subject, parts)),
        summary if len(summary) > _MIN_SUMMARY else "",
        headline if _has_subject(headline) else "",
    )
    links = (x.text for x in page.lines[:MAX_LINES] if x.link and x.zone != "main")
    entries = (
        text
        for text in dict.fromkeys(links)
        if len(text) < _MAX_ENTRY and _has_subject(text) and NOT_ITS_OFFER.isdisjoint(PAGE(text))
    )
    return replace(
        record,
        headlines=tuple(dict.fromkeys(filter(None, headlines))),
        sections=tuple(entries)[:MAX_SECTIONS],
    )


def _has_subject(text: str) -> bool:
    return not (_NO_SUBJECT.search(text) or PAGE.exactly(text) or is_a_place(text))
