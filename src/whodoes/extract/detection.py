"""Deciding what a page is, from all the evidence: a listing, one business, or neither."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from whodoes.extract.cards import Card
from whodoes.extract.columns import find_columns
from whodoes.extract.cues import cues_of
from whodoes.extract.document import Document
from whodoes.extract.fields import read_cards
from whodoes.extract.labels import Labels
from whodoes.extract.lexicon import PAGE
from whodoes.extract.listing import Candidate, Scales, choose
from whodoes.extract.names import alike, core
from whodoes.extract.notices import context_of
from whodoes.extract.records import Roll
from whodoes.extract.single import Reading, Single
from whodoes.extract.structured import read_declared, read_embedded
from whodoes.extract.template import Knowledge
from whodoes.model import Record

MAX_COLUMNS = 150
"""How many columns are weighed on one page, the longest first."""

_OTHER_THINGS = ("prices", "dates", "goods", "properties", "jobs", "posts", "events")


@dataclass(slots=True)
class Findings:
    """A page's records, with what was weighed to get them."""

    known: Knowledge
    records: list[Record] = field(default_factory=list)
    chosen: list[Candidate] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    @property
    def cards(self) -> list[Card]:
        cards = (card for candidate in self.chosen for card in candidate.cards)
        return sorted(cards, key=lambda card: card.start)

    def outside(self, page: Document) -> list[str]:
        """Return the content that is in no card."""
        covered = {index for card in self.cards for index in range(card.start, card.end)}
        return [line.text for line in page.main if line.index not in covered]


class Detector:
    def __init__(self, page: Document, regions: Sequence[str], known: Knowledge) -> None:
        self._page = page
        self._regions = regions
        self._known = known
        self._labels = Labels(page.lines)
        self._declared = read_declared(page, regions)
        names = [record.name for record in self._declared.businesses]
        self._scales = Scales(page, self._labels, names if len(names) > 1 else ())

    def detect(self) -> Findings:
        found = Findings(self._known)
        found.candidates = self._by_template()
        found.chosen = choose(found.candidates)
        if not found.chosen or self._leaves_contacts_out(found):
            columns = sorted(find_columns(self._page), key=lambda column: -len(column.names))
            found.candidates += map(self._scales.weigh, columns[:MAX_COLUMNS])
            found.chosen = choose(found.candidates)
        records = self._listed(found)
        if self._may_be_single(found, records) and (record := self._single(found, records)):
            found.records, found.chosen = [record], []
            if record.kind == "company":
                found.known = replace(found.known, company=found.known.company or record.name)
        elif records:
            found.records = records
            found.known = found.known.with_layouts(c.column.place for c in found.chosen)
            if sum(bool(record.phones or record.address) for record in records) > 2:
                found.known = replace(found.known, is_directory=True)
        return found

    def _by_template(self) -> list[Candidate]:
        if not self._known.layouts:
            return []
        columns = find_columns(self._page, self._known.layouts)
        return [self._scales.weigh(column, is_known=True) for column in columns]

    def _leaves_contacts_out(self, found: Findings) -> bool:
        """Whether a template has missed some cards, such as those of another layout."""
        counts = Counter(cue for text in found.outside(self._page) for cue in cues_of(text))
        return counts["phone"] > 1 or counts["street"] > 1

    def _listed(self, found: Findings) -> list[Record]:
        page = self._page
        roll = Roll(read_cards(page, found.cards, self._labels, self._regions))
        is_visible = bool(roll.records)
        declared = [record for record in self._declared.businesses if not self._is_site(record)]
        unseen = [record for record in declared if not roll.complete(record, loosely=True)]
        if not self._declared.other_things or is_visible:
            unseen = [
                record for record in unseen if record.address or record.phones or not is_visible
            ]
            if len(unseen) > 1 or (
                unseen and not is_visible and self._known.layouts and not self._heads(unseen[0])
            ):
                for record in unseen:
                    roll.add(record)
        # Scripts often hold the records of other pages too, so they add none to a listing.
        is_empty = not roll.records
        if is_empty or not all(record.phones and record.address for record in roll.records):
            embedded = read_embedded(page, self._regions)
            unseen = [record for record in embedded if not roll.complete(record, loosely=True)]
            if is_empty and len(unseen) > 1 and "other" not in page.topics:
                roll = Roll(unseen)
        context = context_of(page)
        shared = Counter(record.profile_url for record in roll.records)
        shared[page.address] += 1
        return [
            replace(
                record,
                context=context,
                profile_url=record.profile_url if shared[record.profile_url] == 1 else None,
            )
            for record in roll.records
        ]

    def _is_site(self, record: Record) -> bool:
        """Whether structured data describes the directory itself."""
        page = self._page
        is_home = bool(
            record.profile_url
            and record.profile_url.count("/") == 3
            and record.profile_url.endswith("/")
        )
        names = (page.first_meta("og:site_name"), page.site.partition(".")[0])
        return is_home or any(alike(record.name, name) for name in names)

    def _heads(self, record: Record) -> bool:
        page = self._page
        return core(record.name) in core(
            f"{page.title} {page.headline.text if page.headline else ''}"
        )

    def _may_be_single(self, found: Findings, records: list[Record]) -> bool:
        """A strong listing that the page is about needs no second opinion."""
        if not records or not found.chosen:
            return True
        return (
            self._is_aside(found.chosen[0])
            or (
                "listing" not in self._page.topics
                and (len(records) < 8 or found.chosen[0].score < 3)
            )
            or any(self._heads(r) for r in self._declared.businesses if not self._is_site(r))
        )

    def _is_aside(self, listing: Candidate) -> bool:
        heading = self._scales.heading_over(listing.cards[0])
        return heading is not None and "related" in PAGE(heading.text[:100])

    def _single(self, found: Findings, listed: list[Record]) -> Record | None:
        """Return the one business that the page is about, if that beats its listing."""
        single = Single(self._page, self._labels, self._regions, self._declared, self._known)
        repeats = self._declared.other_things > 2 or any(map(self._is_other, found.candidates))
        bar = 0.0
        if listed:
            bar = found.chosen[0].score + 2 if found.chosen else 4
        is_aside = bool(found.chosen) and self._is_aside(found.chosen[0])
        end = found.cards[0].start if found.chosen else None
        if profile := single.profile(end):
            found.readings.append(profile)
            if profile.score > (0 if is_aside else min(bar, 2)):
                return profile.record
        if company := single.company(repeats_other_things=repeats):
            found.readings.append(company)
            if company.score > bar:
                return company.record
        return None

    def _is_other(self, candidate: Candidate) -> bool:
        """Whether products, posts or the like take up much of the page."""
        size = sum(card.end - card.start for card in candidate.cards)
        is_large = len(candidate.cards) > 3 and size > 0.3 * len(self._page.main)
        return is_large and any(candidate.signals.get(name, 0) > 0.6 for name in _OTHER_THINGS)
