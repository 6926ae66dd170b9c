"""Reading a page as a directory's profile of the business that heads it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from whodoes.extract.html.context import MAX_LINES, PageContext
from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.html.listing.fields import website_of
from whodoes.extract.html.listing.name_features import is_a_count
from whodoes.extract.html.records import completed, with_source
from whodoes.extract.html.single.owner import title_parts
from whodoes.extract.lexicon import LISTINGS, NOTHING, OWN_PAGES, PAGE
from whodoes.extract.models import POSSIBLE, Features, probability
from whodoes.extract.values.contacts import read_contacts
from whodoes.extract.values.cues import LOCATED, PLACED, cues_of
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import (
    DIVIDER,
    alike,
    core,
    is_a_headline,
    is_a_kind,
    is_personal,
    is_spelled_in,
    may_be_name,
    spells,
    tidy,
)
from whodoes.extract.values.websites import is_filed, outside_url
from whodoes.extract.values.wording import read_wording
from whodoes.model import Record
from whodoes.providers.contacts import share_a_phone
from whodoes.urls import site_of

_BYLINE = re.compile(r"(?:(?:Posted|Written) by|[Bb]y|Von|Par|Por) [A-Z]|\d+ min(?:ute)?s? read")
_MORE_DETAILS = re.compile(r"(?i)\w+ (?:info(?:s|rma\w+)?|details|angaben|datos|gegevens):?")
"""A heading such as "Other information", which does not turn to other businesses."""
_OWN_PAGES = OWN_PAGES | {"legal", "offices", "team"}
_OTHER_THINGS = frozenset({"goods", "job", "property"})
_CONTENT = ("main", "aside")
_MAX_SUBJECTS = 4
_FIELDS = frozenset({"address", "phone", "fax", "email", "website", "category", "hours", "person"})


class ProfileReader:
    def __init__(self, context: PageContext) -> None:
        self._context = context
        self._lines: Sequence[Line] = ()
        """What stands under the page's heading, once it has been read."""
        self._links: Sequence[Box] = ()
        self._names: dict[str, str] = {}
        """The heading of each reading, whose name may be that of the page's structured data."""

    def read(
        self, listed: Mapping[int, float], known: Features
    ) -> Iterator[tuple[Record, Features]]:
        """Yield a reading for each name that may head the page, with its contacts alone.

        `listed` gives, for the lines of cards, the probability that they are another business's.
        `known` are the features that the page's other readings give.
        """
        context, page = self._context, self._context.page
        known = {**known, **_page_features(context)}
        if probability(context.models.profile.score({**known, **_at_best(context)})) < POSSIBLE:
            return
        subjects = {
            name: line
            for name, line in _subjects(context).items()
            if not (line and listed.get(line.index, 0) > 0.5)
        }
        if not subjects:
            return
        top = min((line.index for line in subjects.values() if line), default=-1)
        lines = [line for line in _under(page, top) if listed.get(line.index, 0) < 0.5]
        self._lines, self._links = lines, _links(page, lines)
        self._contacts = read_contacts(context.entries_of(lines), self._links, context.regions)
        streets = {line.text for line in lines if "street" in cues_of(line.text)}
        reached = [line.index for line in lines if cues_of(line.text) & {"street", "phone"}]
        is_headed = page.headline is not None and page.headline in subjects.values()
        said = NOTHING.union(*(cues_of(line.text) for line in lines[:40] if len(line.text) < 80))
        labels = {context.labels.of(line) for line in lines[:60] if not line.pictured}
        for name, heading in subjects.items():
            record, is_declared = self._record(name)
            own_links = [x for x in (record.website, *record.emails) if x]
            cues, last_step = cues_of(name), page.path.rstrip("/").rpartition("/")[2]
            is_titled = spells(page.title, core(name)[:20])
            is_prose = "prose" in cues and "legal" not in cues
            is_reached = (bool(record.phones) + 2 * bool(record.address)) / 3
            has_its_phone = bool(
                record.phones and share_a_phone(record.phones[:1], self._site_phones)
            )
            is_the_sites = has_its_phone or context.names_the_owner(name)
            features = {
                **known,
                "declared": is_declared,
                "in the title": is_titled,
                "like a name": 2 * context.models.name.probability(name),
                # An article mentions contacts in passing, and a profile sets them apart.
                "phone": bool(record.phones) * (0.5 if _is_in_passing("phone", lines) else 1),
                "website": bool(record.website),
                "its own website": any(is_spelled_in(name, link) for link in own_links)
                or any(x.endswith(f"@{site_of(record.website or '///')}") for x in record.emails),
                "labelled fields": min(len(labels & _FIELDS) / 3, 1),
                "only in the title": heading is None,
                "goods or a job": bool(said & _OTHER_THINGS) + bool(cues & _OTHER_THINGS),
                "research": any("research" in cues_of(line.text) for line in lines[:10]),
                "links to its own page": bool(
                    heading and heading.link and page.target(heading.link)
                ),
                "no contacts": not (record.phones or record.address or own_links),
                "titled and reachable": is_titled * is_reached * (1 - is_the_sites),
                "rated": any("rating" in cues_of(line.text) for line in lines[:150]),
                "just above its contacts": any(0 < at - heading.index < 10 for at in reached)
                if heading
                else 0,
                "many addresses": len(streets) > 3,
                "under another headline": is_headed
                and heading is not page.headline
                and not is_declared,
                "a kind or a place": is_a_kind(name) or is_a_place(name),
                "not the site's name": context.is_owner_plain and not context.names_the_owner(name),
                "page of businesses": bool(PAGE(f"{name} {last_step}") & LISTINGS)
                and "legal" not in cues,
                "the owner's name": context.names_the_owner(name),
                "a phrase": is_a_headline(name) or name[-1] in "?!" or is_prose,
                "a person": is_personal(name),
                "a byline": any(map(_is_a_byline, lines[:3])),
                "the site's phone": has_its_phone,
                "the site's mail": any(x.endswith(f"@{page.site}") for x in record.emails[:1]),
                "many phones": len(record.phones) > 4,
                "counts its entries": any(is_a_count(x.text.partition(",")[0]) for x in lines[:2]),
                "one heading of many": heading is not None and _has_twins(page, heading),
            }
            yield record, features

    def completed(self, reading: Record) -> Record:
        """Add a reading's own words and qualifying fields. Its structured data goes first."""
        name = self._names[reading.name]
        entries = filter(_describes, takewhile(_precedes_reviews, self._contacts.rest))
        record, _ = self._record(name, **read_wording(entries, name)._asdict())
        found = self._context.qualifiers.of_profile(record.name, self._lines, self._links)
        if record.rating is not None:
            found.pop("review_count", None)
        return completed(record, with_source(Record("", **found), "page text"))

    def _record(self, name: str, **wording: Any) -> tuple[Record, bool]:
        """Return the record, and whether structured data gives its contacts."""
        page, found = self._context.page, self._contacts
        # On a whole page, the bare name of a country is more often a menu item than an address.
        text = found.address.text if found.address else ""
        record = Record(
            name,
            page.url,
            address=found.address if cues_of(text) & LOCATED or "," in text else None,
            phones=found.phones,
            faxes=found.faxes,
            emails=found.emails,
            website=website_of(page, name, found.rest, self._links),
            latitude=found.latitude,
            longitude=found.longitude,
            **wording,
        )
        record = with_source(record, "page text")
        declared = next((r for r in self._context.declared.businesses if alike(r.name, name)), None)
        record = completed(declared, record) if declared else record
        self._names.setdefault(record.name, name)
        is_declared = bool(declared and (declared.address or declared.phones))
        return replace(record, kind="profile", profile_url=None), is_declared

    @cached_property
    def _site_phones(self) -> Sequence[str]:
        context = self._context
        frame = (line for line in context.page.lines if line.zone in ("header", "footer"))
        return read_contacts(context.entries_of(frame), (), context.regions).phones


def _page_features(context: PageContext) -> Features:
    page = context.page
    trail = " | ".join([x.text for x in page.lines[:MAX_LINES] if x.zone == "trail" and x.link])
    return {
        "leads back to a list": context.leads_back,
        "in a directory": context.in_directory,
        "filed as a business": is_filed(f"///{page.path}") or "businesses" in PAGE(trail),
        "page of other things": "other" in context.topics or context.declared.other_things > 0,
        "a company's own page": bool(context.topics & _OWN_PAGES),
    }


def _at_best(context: PageContext) -> Features:
    """Return the most that could speak for any name, so that a hopeless page is not read."""
    page, is_declared = context.page, bool(context.declared.businesses)
    content = [line.text for line in page.lines[:MAX_LINES] if line.zone in _CONTENT]
    cues = NOTHING.union(*map(cues_of, content))
    is_linked = any(
        link.get("href").startswith(("tel:", "mailto:")) or outside_url(page, link)
        for link in page.anchors[:MAX_LINES]
        if page.lines and _in_content(page, link.start)
    )
    is_reached = is_declared or is_linked or not cues.isdisjoint(PLACED | {"phone"})
    has_site = is_declared or is_linked or not cues.isdisjoint(("web", "email"))
    return {
        **dict.fromkeys(("in the title", "labelled fields", "not the site's name"), 1),
        **dict.fromkeys(("phone", "titled and reachable", "just above its contacts"), is_reached),
        **dict.fromkeys(("website", "its own website"), has_site),
        "like a name": 2,
        "declared": is_declared,
        "rated": "rating" in cues,
    }


def _links(page: Document, lines: Sequence[Line]) -> list[Box]:
    kept = {line.index + step for line in lines for step in (0, 1)}
    span = page.anchors_in(lines[0].index, lines[-1].index + 2) if lines else []
    return [link for link in span if link.start in kept and _in_content(page, link.start)]


def _subjects(context: PageContext) -> dict[str, Line | None]:
    """Return the names that may head the page, each with its line."""
    page = context.page
    headings = [line for line in page.main[:300] if line.block.tag in HEADINGS][:8]
    in_title = title_parts(page, context.declared.businesses[:5])
    parts = [part for part in in_title[:3] if not page.is_own_name(part)][:1]
    places = list(filter(None, (page.headline, *headings, *page.main[:150])))
    titled = (x for part in parts for x in places if alike(x.text[:150], part))
    below = [x for x in headings if not page.headline or x.index > page.headline.index]
    lines = [line for line in (page.headline, *islice(titled, 1), *below[:2]) if line]
    subject = core(f"{lines[0].text if lines else ''} {page.title} .")

    def placed(name: str) -> tuple[str, Line | None]:
        return name, next((x for x in places if core(name)[:12] in core(x.text[:150])), None)

    found = [placed(r.name) for r in context.declared.businesses[:5] if core(r.name) in subject]
    for line in lines:
        name = tidy(line.lead or line.text[:300])
        found += [(name, line), (tidy(DIVIDER.split(name)[0]), line)]
    found += [placed(tidy(part)) for part in parts]
    subjects: dict[str, Line | None] = {}
    for name, heading in found:
        is_new = len(subjects) < _MAX_SUBJECTS and not any(alike(name, x) for x in subjects)
        is_wanted = not (page.is_own_name(name) or PAGE.exactly(name))
        if is_new and is_wanted and may_be_name(name):
            subjects[name] = heading
    return subjects


def _has_twins(page: Document, heading: Line) -> bool:
    """Whether a heading is that of one card among others."""
    block = heading.block
    twins = [box for box in page.layout.tagged(block.tag) if box.path == block.path]
    return block.tag != "h1" and len(twins) > 2 and core(heading.text) not in core(page.title)


def _under(page: Document, heading: int) -> list[Line]:
    """Return the lines after a heading, up to one that turns to other businesses."""
    lines: list[Line] = []
    for line in page.lines[heading + 1 :][:MAX_LINES]:
        is_related = line.block.tag in HEADINGS and "related" in PAGE(line.text[:100])
        if is_related and len(lines) > 2 and not _MORE_DETAILS.fullmatch(line.text):
            break
        if _in_content(page, line.index):
            lines.append(line)
    return lines


def _in_content(page: Document, index: int) -> bool:
    return page.lines[min(index, len(page.lines) - 1)].zone in _CONTENT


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
