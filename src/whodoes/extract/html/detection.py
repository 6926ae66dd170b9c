"""Reading a page three ways: as a listing, as a profile, and as a business's own page.

Each step is computed when it is first asked for, so that training can fit them in turn.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from whodoes.extract.html.context import PageContext
from whodoes.extract.html.data.structured import read_declared, read_embedded
from whodoes.extract.html.document import Document
from whodoes.extract.html.listing.adverts import find_adverts
from whodoes.extract.html.listing.cards import Card
from whodoes.extract.html.listing.choice import choose
from whodoes.extract.html.listing.column_features import ColumnCandidate, ColumnDescriber
from whodoes.extract.html.listing.columns import Column, find_columns, stable
from whodoes.extract.html.listing.entries import is_in_title, read_entries
from whodoes.extract.html.listing.screening import ColumnScreen, ScreenedColumn
from whodoes.extract.html.listing.surroundings import Surroundings
from whodoes.extract.html.single.company import company_features, read_company
from whodoes.extract.html.single.profile import ProfileReader
from whodoes.extract.models import POSSIBLE, Features, Models, log_odds, probability
from whodoes.extract.site.evidence import TRAITS, ContactMention, ListedEntry, PageEvidence
from whodoes.extract.values.cues import count_contacts
from whodoes.extract.values.labels import Labels
from whodoes.model import LIKELY, Record

_ONLY_A_LISTING = 2.4
"""Of 3, for a sure listing of many that fills the page. Above it, no profile is looked for."""
_LATER_PAGE = re.compile(r"(?i)\b(?:page|pagina|seite|strona)[=/-](?:[2-9]|\d\d)")
_MAX_LISTED = 10
_PROMISING = log_odds(0.03)
"""By a first look, a column must be this likely to be a possible listing."""


def _shows_one_business(page: Document) -> bool:
    found = count_contacts({line.text for line in page.main})
    return max(found["phone"], found["street"]) == 1


def _leaves_some_out(page: Document, cards: Sequence[Card]) -> bool:
    """Whether a page may have more cards. One phone or street elsewhere may be the site's own."""
    covered = {index for card in cards for index in card.span}
    missed = [line for line in page.main if line.index not in covered]
    if max(count_contacts(line.text for line in missed).values(), default=0) > 1:
        return True
    roots = [card.root for card in cards if card.root]
    looks, lists = {(x.path, stable(x.classes)) for x in roots}, {x.parent for x in roots}
    return any(
        (box.path, stable(box.classes)) in looks or count_contacts([line.text])
        for line in missed
        for box in line.box.lineage()
        if box.parent in lists
    )


class Detection:
    """`layouts` are the places that held the names of sure listings on the site's other pages."""

    def __init__(
        self, page: Document, regions: Sequence[str], models: Models, layouts: Collection[str] = ()
    ) -> None:
        self.page, self.models, self._layouts = page, models, layouts
        declared = read_declared(page, regions)
        self.context = PageContext(page, Labels(page.lines), regions, declared, models)
        self._declared = self._others(declared.businesses)
        self._embedded = self._others(read_embedded(page, regions))
        self._profile_reader = ProfileReader(self.context)
        surroundings = Surroundings(self.context)
        self._screen = ColumnScreen(self.context, surroundings)
        describer = ColumnDescriber(self.context, surroundings, [*self._declared, *self._embedded])
        self.describe = describer.describe

    def _others(self, records: Sequence[Record]) -> list[Record]:
        """Leave out what the page's data says of the site itself."""
        return [
            r
            for r in records
            if not self.page.is_own_name(r.name)
            and not (r.profile_url and not r.profile_url.split("/", 3)[3])
        ]

    @cached_property
    def columns(self) -> list[ColumnCandidate]:
        """Try the site's known layouts, and look at every column only if those fall short.

        Most pages list nothing, which their few promising columns are enough to show.
        """
        page = self.page
        describe = self.describe

        def of_any_length(column: Column) -> ColumnCandidate:
            """A last page may have only one card, and is no less of a listing for that."""
            each = describe(column)
            return replace(each, features={**each.features, "many": 1})

        known = list(map(of_any_length, find_columns(page, self._layouts) if self._layouts else ()))
        cards = [c for x in choose(page, known, self.models) if x.score > 0 for c in x.cards]
        if cards and not _leaves_some_out(page, cards):
            return known
        if _LATER_PAGE.search(page.url) and _shows_one_business(page):
            lone = self._screen.likeliest(find_columns(page, fewest=1))
            return known + [of_any_length(each.column) for each in lone]
        promising = (
            describe(each.column)
            for each in self.screened
            if self.models.screen.score(each.features) > _PROMISING
        )
        if not any(map(self.is_possible, chain(known, promising))):
            return []
        # A column that holds all the names of a known layout is as much of a listing.
        names = {card.name.line for card in cards}
        return known + [
            of_any_length(x.column) if names and names <= {*x.column.lines} else describe(x.column)
            for x in self.screened
        ]

    def best_of_unlikely_columns(self) -> list[ColumnCandidate]:
        """Return the best column, if the page has any, to explain why it is no listing."""
        described = [self.describe(each.column) for each in self.screened]
        return list(islice(choose(self.page, self.columns or described, self.models), 1))

    def is_possible(self, column: ColumnCandidate) -> bool:
        return probability(self.models.listing.score(column.features)) > POSSIBLE

    @cached_property
    def screened(self) -> list[ScreenedColumn]:
        return self._screen.likeliest(find_columns(self.page))

    @cached_property
    def listings(self) -> list[ColumnCandidate]:
        """The best column for each part of the page, however unlikely."""
        return list(choose(self.page, self.columns, self.models))

    @cached_property
    def chosen(self) -> list[ColumnCandidate]:
        return [listing for listing in self.listings if probability(listing.score) > POSSIBLE]

    @cached_property
    def adverts(self) -> list[Card]:
        cards = sorted((card for x in self.chosen for card in x.cards), key=lambda x: x.start)
        is_listing = self._declared or any(each.score > 0 for each in self.chosen)
        return find_adverts(self.page, cards) if is_listing else []

    @cached_property
    def entries(self) -> list[tuple[Record, Features]]:
        return read_entries(self.context, self.chosen, self.adverts, self._declared, self._embedded)

    @cached_property
    def listed_lines(self) -> dict[int, float]:
        """For the lines of cards, the probability that they are about another business."""
        return {
            index: probability(listing.score)
            for listing in self.chosen
            for card in listing.cards
            for index in card.span
        }

    @cached_property
    def profiles(self) -> list[tuple[Record, Features]]:
        subjects = [x for x in self.chosen if x.cards[1:] and not x.share("headed as related")]
        weights = (
            probability(x.score) * (1 + x.share("many") + x.share("fills the page"))
            for x in subjects
        )
        if (listing := max(weights, default=0)) > _ONLY_A_LISTING:
            return []
        # A profile may be set like a card, but then the page is titled after it.
        others = [
            x
            for x in self.chosen
            if x.cards[1:] or not is_in_title(self.page, x.cards[0].name.text)
        ]
        cards = {index for listing in others for card in listing.cards for index in card.span}
        listed = {index: self.listed_lines[index] for index in cards}
        if any(each.score > 0 for each in others):
            adverts = (card for card in self.adverts if not is_in_title(self.page, card.name.text))
            listed |= {index: 1 for card in adverts for index in card.span}
        known = {"a listing": listing, "a company speaks": self.speaks_for_itself}
        return list(self._profile_reader.read(listed, known))

    @cached_property
    def candidates(self) -> list[Record]:
        """The other businesses that the page may show, each with its probability by this page."""
        scored = [(self.models.profile.score(features), r) for r, features in self.profiles]
        score, profile = max(scored, key=lambda pair: pair[0], default=(-math.inf, None))
        if profile and probability(score) > POSSIBLE:
            profile = self._profile_reader.completed(profile)
        found = [(profile, probability(score))] if profile else []
        found += [
            (record, probability(self.models.record.score(features)) * (1 - probability(score)))
            for record, features in self.entries
            if not (profile and probability(score) > POSSIBLE and record.name == profile.name)
        ]
        return [replace(r, probability=min(round(p, 3), 0.999)) for r, p in found if p > POSSIBLE]

    @cached_property
    def _company(self) -> tuple[Record, list[ContactMention]]:
        return read_company(self.context, self.listed_lines)

    @cached_property
    def company_features(self) -> Features:
        lists = max((probability(each.score) for each in self.chosen), default=0)
        repeated = (x.features for x in (self.screened if lists < LIKELY else ()) if x.is_repeated)
        share = max((has["fills the page"] * has["other things"] for has in repeated), default=0)
        return {**company_features(self.context, self._company[1], share), "lists others": lists}

    @cached_property
    def speaks_for_itself(self) -> float:
        """The probability that a business speaks for itself on this page."""
        return probability(self.models.company_page.score(self.company_features))

    @cached_property
    def evidence(self) -> PageEvidence:
        record, contacts = self._company
        has = self.company_features
        likeliest = sorted(self.candidates, key=lambda each: -each.probability)[:_MAX_LISTED]
        return PageEvidence(
            replace(record, probability=round(self.speaks_for_itself, 4)),
            tuple(self.context.mentions),
            tuple(contacts),
            tuple(map(ListedEntry.of, likeliest)),
            {name: round(has[name], 2) for name in TRAITS if has[name]},
        )
