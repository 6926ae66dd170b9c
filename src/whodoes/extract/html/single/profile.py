"""Reading a page as a directory's profile of the business in its headline."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Line
from whodoes.extract.html.listing.fields import website_of
from whodoes.extract.html.listing.name_signals import is_a_count
from whodoes.extract.html.records import completed, with_source
from whodoes.extract.html.setting import MAX_LINES, PageContext
from whodoes.extract.html.single.business import Reading, read_business
from whodoes.extract.html.single.owner import title_parts
from whodoes.extract.lexicon import LABELS, LISTINGS, OWN_PAGES, PAGE, squeezed
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.names import alike, core, echoes, is_a_headline, may_be_name, tidy
from whodoes.extract.values.phones import digits_of, find_numbers
from whodoes.extract.values.wording import read_wording
from whodoes.model import Record

WEIGHTS = {
    "doubt": -4.2,
    "declared": 3.0,
    "in the title": 1.0,
    "phone": 1.5,
    "address": 1.5,
    "website": 0.5,
    "its own website": 2.0,
    "named like a business": 1.0,
    "in a directory": 2.0,
    "page of other things": -2.5,
    "page of businesses": -2.0,
    "a headline": -3.0,
    "a byline": -1.2,
    "the footer's phone": -3.5,
    "counts its entries": -3.0,
    "one heading of many": -3.0,
    "the site's own page": -5.0,
}
_BYLINE = re.compile(r"(?:(?:Posted|Written) by|[Bb]y|Von|Par|Por) [A-Z]|\d+ min(?:ute)?s? read")


def read_profile(setting: PageContext, skipped: Collection[int]) -> Reading | None:
    """`skipped` are the lines that are about other businesses."""
    page = setting.page
    if not (subject := _subject(setting)):
        return None
    name, heading = subject
    lines = [line for line in _under(page, heading) if line.index not in skipped]
    span = page.anchors_in(lines[0].index, lines[-1].index + 2) if lines else []
    links = [link for link in span if link.start not in skipped and _in_content(page, link.start)]
    record, rest = read_business(setting, name, lines, links)
    wording = read_wording(filter(_describes, takewhile(_precedes_reviews, rest)), name)
    record = replace(
        record,
        descriptions=wording.descriptions,
        tags=wording.tags,
        area_served=wording.area_served,
        website=website_of(page, name, rest, links),
    )
    record = with_source(record, "page text")
    declared = next((r for r in setting.declared.businesses if alike(r.name, name)), None)
    if declared:
        record = completed(declared, record)
    record = replace(record, kind="profile", profile_url=None)
    cues = cues_of(name)
    last_step = page.path.rstrip("/").rpartition("/")[2]
    signals = {
        "doubt": True,
        "declared": bool(declared and (declared.address or declared.phones)),
        "in the title": core(name)[:20] in squeezed(page.title).replace("and", ""),
        # An article mentions contacts in passing, and a profile sets them apart.
        "phone": bool(record.phones) * (0.5 if _is_in_passing("phone", lines) else 1),
        "address": bool(record.address),
        "website": bool(record.website),
        "its own website": any(echoes(name, x) for x in (record.website or "", *record.emails)),
        "named like a business": bool(cues & {"legal", "trade"}),
        "in a directory": setting.in_directory or "business" in LABELS(page.path),
        "page of other things": "other" in page.topics or setting.declared.other_things > 0,
        "page of businesses": bool(PAGE(f"{name} {last_step}") & LISTINGS) and "legal" not in cues,
        "a headline": is_a_headline(name) or name[-1] == "?",
        "a byline": any(map(_is_a_byline, lines[:3])),
        "the footer's phone": not declared and _shares_a_phone(page, record, ("footer",)),
        "counts its entries": any(is_a_count(line.text.partition(",")[0]) for line in lines[:2]),
        "one heading of many": heading is not None and _has_twins(page, heading),
        "the site's own page": _is_the_sites_own(setting, record),
    }
    return Reading(record, signals, WEIGHTS)


def _subject(setting: PageContext) -> tuple[str, Line | None] | None:
    """Return the name that the page is headed by, and its heading."""
    page = setting.page
    headings = [line for line in page.main[:300] if line.block.tag in HEADINGS]
    parts = title_parts(page)[:2]
    titled = [line for line in headings[:8] if parts and alike(line.text, parts[0])]
    own = [line for line in (page.headline, *headings[:3]) if line and _may_head(page, line)]
    heading = next(iter([*titled, *own]), None)
    subject = core(f"{heading.text if heading else ''} {page.title} .")
    for record in setting.declared.businesses:
        is_headed = core(record.name) in subject and not page.is_own_name(record.name)
        if is_headed and (record.address or record.phones):
            return record.name, heading
    if heading is None or not _may_head(page, heading):
        return None
    return tidy(heading.lead or heading.text), heading


def _may_head(page: Document, line: Line) -> bool:
    name = tidy(line.lead or line.text[:300])
    cues = cues_of(name)
    return may_be_name(name) and not cues & {"prose", "directory"} and not page.is_own_name(name)


def _has_twins(page: Document, heading: Line) -> bool:
    """Whether a heading is that of one card among others."""
    block = heading.block
    twins = [box for box in page.layout.tagged(block.tag) if box.path == block.path]
    return block.tag != "h1" and len(twins) > 2 and core(heading.text) not in core(page.title)


def _under(page: Document, heading: Line | None) -> list[Line]:
    """Return the lines after a heading, up to one that turns to other businesses."""
    lines: list[Line] = []
    for line in page.lines[heading.index + 1 if heading else 0 :][:MAX_LINES]:
        if line.block.tag in HEADINGS and "related" in PAGE(line.text[:100]) and len(lines) > 2:
            break
        if _in_content(page, line.index):
            lines.append(line)
    return lines


def _in_content(page: Document, index: int) -> bool:
    return page.lines[min(index, len(page.lines) - 1)].zone in ("main", "aside")


def _is_in_passing(cue: str, lines: Sequence[Line]) -> bool:
    found = [cues for line in lines if cue in (cues := cues_of(line.text))]
    return bool(found) and all("prose" in cues for cues in found)


def _is_a_byline(line: Line) -> bool:
    cues = cues_of(line.text)
    is_dated = {"post", "date"} <= cues and "rating" not in cues
    return len(line.text) < 80 and (is_dated or _BYLINE.match(line.text) is not None)


def _precedes_reviews(entry: FieldLine) -> bool:
    return not ("rating" in entry.cues and entry.line.block.tag in HEADINGS)


def _describes(entry: FieldLine) -> bool:
    """A whole page has many stray short lines, so only sentences and labelled values count."""
    is_sentence = "prose" in entry.cues or (entry.text[-1] == "." and " " in entry.text)
    is_said = is_sentence and entry.line.zone == "main" and not entry.line.link
    return (is_said and "©" not in entry.text) or entry.label in ("category", "description", "area")


def _is_the_sites_own(setting: PageContext, record: Record) -> bool:
    """Whether the headline is the site's owner, or the title of one of the owner's pages."""
    page, name = setting.page, record.name
    if PAGE(name) & OWN_PAGES and not cues_of(name) & {"trade", "legal"}:
        return True
    if not setting.in_directory and _shares_a_phone(page, record, ("header", "footer")):
        return True
    if any(email.endswith(f"@{page.site}") for email in record.emails[:1]):
        return not setting.in_directory or not record.website
    if setting.in_directory or echoes(name, record.website or ""):
        return False
    owner = core(setting.owner[0]) if setting.owner else ""
    is_named = bool(owner) and (owner in core(name) or alike(owner, name))
    if is_named or page.topics & OWN_PAGES:
        return True
    return bool(setting.known.company) and not _stands_alone(record, page.site)


def _stands_alone(record: Record, site: str) -> bool:
    """Whether a business has more of its own than a branch or a service would."""
    has_mailbox = any(not email.endswith(site) for email in record.emails)
    return bool(record.phones and record.address) and (
        has_mailbox or "legal" in cues_of(record.name)
    )


def _shares_a_phone(page: Document, record: Record, zones: Collection[str]) -> bool:
    """Whether the business's phone is the one that the site shows on every page."""
    frame = (line.text for line in page.lines if line.zone in zones)
    tails = {digits_of(number.written)[-7:] for text in frame for number in find_numbers(text)}
    return any(digits_of(phone)[-7:] in tails for phone in record.phones[:1])
