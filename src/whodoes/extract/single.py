"""Pages about one business: a directory's profile of it, or a page of its own site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whodoes.extract.addresses import Entry
from whodoes.extract.contacts import read_contacts
from whodoes.extract.cues import CONTACT, LOCATED, cues_of
from whodoes.extract.document import Document
from whodoes.extract.fields import website_of
from whodoes.extract.labels import Labels
from whodoes.extract.layout import HEADINGS, Box, Line
from whodoes.extract.lexicon import LABELS, NOTHING, OWN_PAGES, PAGE, TEXT, squeezed
from whodoes.extract.names import alike, core, echoes, may_be_name, tidy
from whodoes.extract.offers import introduction, services
from whodoes.extract.owner import owner_of, title_parts
from whodoes.extract.records import completed, with_source
from whodoes.extract.structured import Declared
from whodoes.extract.template import Knowledge
from whodoes.extract.wording import read_wording, stated_area
from whodoes.model import Record
from whodoes.urls import origin_of

PROFILE = {
    "doubt": -4.0,
    "declared": 3.0,
    "in the title": 1.0,
    "phone": 1.5,
    "address": 1.5,
    "website": 1.0,
    "its own website": 1.5,
    "named like a business": 1.0,
    "in a directory": 2.0,
    "page of other things": -2.5,
    "page of businesses": -2.0,
    "the site's own page": -4.0,
}
COMPANY = {
    "doubt": -2.5,
    "known": 4.0,
    "declared": 1.5,
    "phone": 1.5,
    "address": 1.0,
    "contacts in the content": 1.5,
    "speaks for itself": 1.0,
    "offers something": 1.0,
    "page of its own": 1.5,
    "in a directory": -8.0,
    "page of other things": -3.0,
    "page of businesses": -1.0,
    "repeats other things": -3.0,
    "only links": -2.0,
}
_MAX_LINES = 1_500


@dataclass(frozen=True, slots=True)
class Reading:
    """A page taken as being about one business, and the signals for and against that."""

    record: Record
    signals: dict[str, float]

    @property
    def weights(self) -> dict[str, float]:
        return PROFILE if self.record.kind == "profile" else COMPANY

    @property
    def score(self) -> float:
        return sum(self.weights[name] * value for name, value in self.signals.items())


class Single:
    """Reads a page in both ways."""

    def __init__(
        self,
        page: Document,
        labels: Labels,
        regions: Sequence[str],
        declared: Declared,
        known: Knowledge,
    ) -> None:
        self._page = page
        self._labels = labels
        self._regions = regions
        self._declared = declared
        self._known = known
        self._owner = owner_of(page, declared.businesses)

    def profile(self, end: int | None) -> Reading | None:
        """Read the page as being about the business in its headline, up to line `end`."""
        page = self._page
        if not (subject := self._subject()):
            return None
        name, heading = subject
        declared = next((r for r in self._declared.businesses if alike(r.name, name)), None)
        lines = self._about(heading, end)
        entries = self._entries(lines)
        links = page.anchors_in(lines[0].index, lines[-1].index + 2) if lines else []
        record, rest = self._with_contacts(name, entries, links)
        wording = read_wording((e for e in rest if _describes(e)), name)
        record = replace(
            record,
            kind="profile",
            descriptions=wording.descriptions,
            tags=wording.tags,
            area_served=wording.area_served,
            website=website_of(page, name, entries, links),
        )
        record = with_source(record, "page text")
        if declared:
            record = completed(replace(declared, kind="profile", profile_url=None), record)
        owner = self._known.company or (self._owner and self._owner[0])
        is_own = (
            _spells(page.site, name)
            or any(email.endswith(f"@{page.site}") for email in record.emails[:1])
            or (bool(self._known.company) and not declared)
            or bool(
                owner and alike(owner, name) and not self._in_directory() and not record.website
            )
        )
        topics = PAGE(f"{name} {page.path.rstrip('/').rpartition('/')[2]}")
        signals: dict[str, float] = {
            "doubt": 1,
            "declared": bool(declared and (declared.address or declared.phones)),
            "in the title": core(name)[:20] in core(page.title),
            "phone": bool(record.phones),
            "address": bool(record.address),
            "website": bool(record.website),
            "its own website": any(echoes(name, x) for x in (record.website or "", *record.emails)),
            "named like a business": bool(cues_of(name) & {"legal", "trade"}),
            "in a directory": self._in_directory() or "business" in LABELS(page.path),
            "page of other things": "other" in page.topics or self._declared.other_things > 0,
            "page of businesses": "listing" in topics and "legal" not in cues_of(name),
            "the site's own page": is_own
            or (bool(PAGE(name) & OWN_PAGES) and "trade" not in cues_of(name)),
        }
        return Reading(record, signals)

    def company(self, *, repeats_other_things: bool) -> Reading | None:
        """Read the page as the site's owner speaking."""
        page, known = self._page, self._known.company
        if not (known or self._owner):
            return None
        name, source = (known, "the site's other pages") if known else self._owner or ("", "")
        frame = [line for line in page.lines if line.zone != "main" and not line.pictured]
        entries = self._entries([*page.main[:_MAX_LINES], *frame[-_MAX_LINES:]])
        record, rest = self._with_contacts(name, entries, page.anchors)
        body = [entry for entry in rest if entry.line.zone == "main"]
        intro = introduction(page, body, name)
        record = replace(
            record,
            kind="company",
            descriptions=services(page, body, name) or ((intro,) if intro else ()),
            introduction=intro,
            area_served=read_wording(rest, name).area_served or stated_area(page.text[:20_000]),
            website=origin_of(page.address) + "/" if page.address else None,
            found_by={"name": source},
        )
        record = with_source(record, "page text")
        declared = next((r for r in self._declared.businesses if alike(r.name, name)), None)
        if declared:
            record = completed(record, replace(declared, profile_url=None))
        prose = NOTHING.union(*(entry.cues for entry in body if "prose" in entry.cues))
        linked = sum(len(line.text) for line in page.main if line.link)
        in_content = any(
            cues_of(line.text) & (CONTACT - {"web"}) for line in page.main[:_MAX_LINES]
        )
        is_own_page = bool(page.topics & OWN_PAGES)
        signals: dict[str, float] = {
            "doubt": 1,
            "known": bool(known and record.descriptions),
            "declared": bool(declared and (declared.address or declared.phones)),
            "phone": bool(record.phones),
            "address": bool(record.address),
            "contacts in the content": in_content,
            "speaks for itself": "we" in prose,
            "offers something": "offer" in prose,
            "page of its own": is_own_page or not page.path,
            "in a directory": self._in_directory(),
            "page of other things": "other" in page.topics and not is_own_page,
            "page of businesses": "listing" in page.topics or "categories" in page.topics,
            "repeats other things": repeats_other_things and not is_own_page,
            "only links": linked > 0.6 * sum(len(line.text) for line in page.main)
            and not is_own_page,
        }
        return Reading(record, signals)

    def _in_directory(self) -> bool:
        page = self._page
        if self._known.is_directory:
            return True
        owner = self._owner[0] if self._owner else ""
        headline = page.headline.text if page.headline else ""
        if "directory" in TEXT(f"{page.title} | {owner} | {headline}"):
            return True
        said = {line.text for line in page.lines[:_MAX_LINES] if "directory" in cues_of(line.text)}
        return len(said) > 1 and not self._known.company

    def _subject(self) -> tuple[str, Line | None] | None:
        """Return the name that the page is headed by, and its heading."""
        page = self._page
        headings = [line for line in page.main[:300] if line.block.tag in HEADINGS]
        parts = title_parts(page)[:1]
        first = [line for line in headings if line.block.tag == "h1"][:1]
        titled = [line for line in headings[:8] if parts and alike(line.text, parts[0])]
        heading = next(iter([*titled, *first, *filter(None, [page.headline]), *headings]), None)
        subject = squeezed(f"{heading.text if heading else ''} {page.title}")
        for record in self._declared.businesses:
            is_headed = core(record.name) in subject and not _spells(page.site, record.name)
            if is_headed and (record.address or record.phones):
                return record.name, heading
        name = tidy(heading.lead or heading.text) if heading else ""
        return (name, heading) if may_be_name(name) and "prose" not in cues_of(name) else None

    def _about(self, heading: Line | None, end: int | None) -> list[Line]:
        """Return the lines after a heading, up to one that turns to other businesses."""
        lines = []
        for line in self._page.lines[heading.index + 1 if heading else 0 : end][:_MAX_LINES]:
            if line.block.tag in HEADINGS and "related" in PAGE(line.text[:100]):
                break
            if line.zone in ("main", "aside") and not line.pictured:
                lines.append(line)
        return lines

    def _entries(self, lines: Sequence[Line]) -> list[Entry]:
        return [entry for line in lines if (entry := Entry.of(line, self._labels.of(line))).text]

    def _with_contacts(
        self, name: str, entries: list[Entry], links: Sequence[Box]
    ) -> tuple[Record, list[Entry]]:
        found = read_contacts(entries, links, self._regions)
        is_located = found.address and (
            cues_of(found.address.text) & (LOCATED | {"place"}) or found.address.locality
        )
        record = Record(
            name=name,
            url=self._page.url,
            address=found.address if is_located else None,
            phones=found.phones,
            faxes=found.faxes,
            emails=found.emails,
        )
        return record, found.rest


def _spells(site: str, name: str) -> bool:
    """Whether a domain is made of a name."""
    domain = squeezed(site.partition(".")[0])
    return len(domain) > 3 and (domain in squeezed(name) or alike(domain, name))


def _describes(entry: Entry) -> bool:
    """A whole page has many stray short lines, so only sentences and labelled values count."""
    is_said = "prose" in entry.cues and entry.line.zone == "main" and not entry.line.link
    return is_said or entry.label in ("category", "description", "area")
