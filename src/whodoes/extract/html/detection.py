"""Deciding what a page is, from all the evidence: a listing, one business, or neither."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from whodoes.extract.html.data.structured import read_declared, read_embedded
from whodoes.extract.html.document import Document
from whodoes.extract.html.listing.adverts import find_adverts
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.columns import find_columns, likeliest
from whodoes.extract.html.listing.fields import read_cards
from whodoes.extract.html.listing.signals import Observer
from whodoes.extract.html.listing.weighing import PLAIN_LISTING, ColumnCandidate, choose
from whodoes.extract.html.notices import context_of
from whodoes.extract.html.records import PageRecords
from whodoes.extract.html.setting import PageContext
from whodoes.extract.html.single.business import Reading
from whodoes.extract.html.single.company import read_company
from whodoes.extract.html.single.profile import read_profile
from whodoes.extract.html.template import Knowledge
from whodoes.extract.lexicon import LISTINGS
from whodoes.extract.values.cues import count_contacts
from whodoes.extract.values.labels import Labels
from whodoes.extract.values.names import core
from whodoes.model import Record

_OTHER_THINGS = (
    "prices",
    "dates",
    "goods",
    "properties",
    "jobs",
    "posts",
    "events",
    "job titles",
    "questions",
)
_FIRST_COLUMNS = 8
_MANY_OTHERS = 5


@dataclass(slots=True)
class Findings:
    """A page's records, with what was weighed to get them."""

    known: Knowledge
    records: list[Record] = field(default_factory=list)
    chosen: list[ColumnCandidate] = field(default_factory=list)
    candidates: list[ColumnCandidate] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    @property
    def cards(self) -> list[Card]:
        cards = (card for candidate in self.chosen for card in candidate.cards)
        return sorted(cards, key=lambda card: card.start)

    @property
    def covered(self) -> set[int]:
        """The lines that are in a card."""
        return {index for card in self.cards for index in card.span}

    def outside(self, page: Document) -> list[str]:
        covered = self.covered
        return [line.text for line in page.main if line.index not in covered]


def _is_settled(listing: ColumnCandidate) -> bool:
    doubts = ("names another", "holds other names", "several in one", "pictures", "other fields")
    return listing.score > PLAIN_LISTING and listing.share(*doubts) < 0.2


def _shows_a_directory(records: Sequence[Record], company: str | None) -> bool:
    """A directory speaks for itself too, on its about page. Plain proof then outweighs that."""
    reachable = [record for record in records if record.phones or record.address]
    if not company:
        return len(reachable) > 2
    others = {(r.phones, r.address) for r in reachable if core(company) not in core(r.name)}
    return len(others) >= max(_MANY_OTHERS, len(records) / 2)


class Detector:
    def __init__(self, page: Document, regions: Sequence[str], known: Knowledge) -> None:
        self._page = page
        declared = read_declared(page, regions)
        self._setting = PageContext(page, Labels(page.lines), regions, declared, known)
        self._declared = [record for record in declared.businesses if not self._is_site(record)]
        self._observer = Observer(self._setting)
        self._observer.vouch_for(self._declared)

    @cached_property
    def _embedded(self) -> list[Record]:
        found = read_embedded(self._page, self._setting.regions)
        return [record for record in found if not self._is_site(record)]

    def detect(self) -> Findings:
        found = self._find_cards()
        records = self._listed(found)
        if record := self._single(found, records):
            found.records, found.chosen = [record], []
            if record.kind == "company" and not found.known.company:
                found.known = replace(found.known, company=record.name)
        elif records:
            found.records = records
            found.known = found.known.with_layouts(c.column.place for c in found.chosen)
            if _shows_a_directory(records, found.known.company):
                found.known = replace(found.known, is_directory=True)
        return found

    def _find_cards(self) -> Findings:
        """Try the site's known layouts, and weigh every column only if those fall short."""
        page, observe = self._page, self._observer.observe
        found = Findings(self._setting.known)
        if layouts := found.known.layouts:
            found.candidates = [observe(c, is_known=True) for c in find_columns(page, layouts)]
            found.chosen = choose(page, found.candidates)
        if found.chosen:
            missed = count_contacts(found.outside(page))
            if max(missed.values(), default=0) < 2:
                return found
        self._observer.vouch_for(self._embedded)
        columns = likeliest(page, find_columns(page))
        found.candidates += map(observe, columns[:_FIRST_COLUMNS])
        # Once a listing is plain to see, the less likely columns inside it are its other fields.
        found.chosen = [c for c in choose(page, found.candidates)[:1] if _is_settled(c)]
        covered = found.covered
        found.candidates += [
            observe(column)
            for column in columns[_FIRST_COLUMNS:]
            if not covered.issuperset(name.line.index for name in column.names)
        ]
        found.chosen = choose(page, found.candidates)
        return found

    def _listed(self, found: Findings) -> list[Record]:
        """Return the cards' records, completed by those that the page declares or embeds."""
        page, setting = self._page, self._setting
        cards = [card for card in found.cards if not page.is_own_name(card.name.text)]
        is_listing = cards or (self._declared and self._expects_cards())
        adverts = find_adverts(page, found.cards) if is_listing else []
        cards += [card for card in adverts if not page.is_own_name(card.name.text)]
        cards.sort(key=lambda card: card.start)
        roll = PageRecords(read_cards(page, cards, setting.labels, setting.regions))
        roll.extend(self._declared, least=1 if self._expects_cards() else 2)
        # Scripts often hold the records of other pages too, so they add none to a listing.
        if not roll.records and "other" not in page.topics:
            roll.extend(self._embedded, least=2)
        elif not all(record.phones and record.address for record in roll.records):
            for record in self._embedded:
                roll.complete(record, loosely=True)
        context = context_of(page)
        owners = Counter([page.address, *(record.profile_url for record in roll.records)])
        return [
            replace(
                r,
                context=context,
                profile_url=r.profile_url if owners[r.profile_url] == 1 else None,
            )
            for r in roll.records
        ]

    def _expects_cards(self) -> bool:
        return bool(self._page.topics & LISTINGS) and not any(map(self._heads, self._declared))

    def _is_site(self, record: Record) -> bool:
        """Whether structured data describes the directory itself."""
        leads_home = bool(record.profile_url and not record.profile_url.split("/", 3)[3])
        return leads_home or self._page.is_own_name(record.name)

    def _heads(self, record: Record) -> bool:
        page = self._page
        headline = page.headline.text if page.headline else ""
        return core(record.name) in core(f"{page.title} {headline} .")

    def _single(self, found: Findings, listed: list[Record]) -> Record | None:
        """Return the one business that the page is about, if that beats its listing."""
        if len(listed) == 1 and self._heads(listed[0]):
            return replace(listed[0], kind="profile", context=None, profile_url=None)
        best = found.chosen[0] if found.chosen and listed else None
        bar = best.score + 1.5 * best.share("many") if best else 4.0 * bool(listed)
        is_beside = bool(best and "related" in self._observer.topics_over(best.cards[0]))
        if not (bar < PLAIN_LISTING or is_beside or any(map(self._heads, self._declared))):
            return None
        # Contacts in cards speak for the listing alone, except where one business is expected.
        is_reachable = bool(best and best.share("phones", "addresses") > 0.5)
        is_own_page = bool(best and best.share("page of one business"))
        skipped = found.covered if best and not is_own_page else set()
        if profile := read_profile(self._setting, skipped if is_reachable else ()):
            found.readings.append(profile)
            if profile.score > (0 if is_beside else min(bar, 2)):
                return profile.record
        repeats = self._setting.declared.other_things > 2
        repeats = repeats or any(map(self._is_of_other_things, found.candidates))
        if company := read_company(self._setting, skipped, repeats_other_things=repeats):
            found.readings.append(company)
            if company.score >= (bar if is_reachable or not best else max(best.score - 1, 0)):
                return company.record
        return None

    def _is_of_other_things(self, candidate: ColumnCandidate) -> bool:
        """Whether products, posts or the like take up much of the page."""
        size = sum(card.end - card.start for card in candidate.cards)
        is_large = len(candidate.cards) > 3 and size > 0.4 * len(self._page.main)
        return is_large and candidate.share(*_OTHER_THINGS) > 0.6
