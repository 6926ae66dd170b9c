"""For each linear model, the training examples that one site gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean

from training.extraction.corpus import (
    FOLDS,
    Site,
    has_address,
    has_name,
    has_phone,
    phones_of,
    squeezed,
)
from training.extraction.fitting import Choice, Example
from whodoes.extract.html.detection import Detection
from whodoes.extract.lexicon import OWN_PAGES
from whodoes.extract.models import Models, log_odds
from whodoes.extract.site.contacts import Contact, contact_candidates
from whodoes.extract.site.evidence import ListedEntry, PageEvidence
from whodoes.extract.site.judgment import company_site_features, judge_site
from whodoes.extract.site.owner import choose_owner, owner_candidates
from whodoes.extract.values.regions import page_regions


@dataclass
class Reading:
    """A site read with models that were not fitted to it, unless it is one of the examples."""

    site: Site
    models: Models
    added: Sequence["Reading"] = ()
    """Listings that are each taken to be a page of this site."""

    @cached_property
    def pages(self) -> list[Detection]:
        return [Detection(x, page_regions(x, None), self.models) for x in self.site.pages]

    @property
    def page_weight(self) -> float:
        """The pages of a site are much alike, so each counts for less."""
        return 1 / len(self.pages) ** 0.5

    def use(self, models: Models, *, forget: Sequence[str] = ()) -> None:
        self.models = models
        for page in self.pages:
            page.models = page.context.models = models
            for step in forget:
                vars(page).pop(step, None)

    def stages(self) -> list[list[PageEvidence]]:
        """Return the site as a crawl knows it at several times."""
        every = [page.evidence for page in self.pages]
        if len(every) == 1:
            return [every]
        return [every[:1], every[:3], every[:6], every, every]


def owner(reading: Reading) -> Iterator[Choice]:
    if truth := reading.site.owner:
        pages = [page.context.mentions for page in reading.pages]
        for some, weight in [(pages, 1), *(([page], 0.2) for page in pages[:5] if pages[1:])]:
            found = owner_candidates(some, reading.models)
            right = [has_name(truth, name) for name in found]
            yield Choice(list(found.values()), right, weight)


def _verdicts(site: Site, cards) -> list[bool]:
    names = {squeezed(card.name.text): card.name.text for card in cards[:150]}
    return [verdict for name in names.values() if (verdict := site.is_listed(name)) is not None]


def column(reading: Reading) -> Iterator[Choice]:
    """The right column is the one with the most right names, and the fewest wrong."""
    for page in reading.pages if reading.site.listed else ():
        verdicts = [_verdicts(reading.site, each.cards) for each in page.columns]
        most = max(map(sum, verdicts), default=0)
        if most > 1:
            f1 = [2 * sum(each) / (most + len(each)) for each in verdicts]
            right = [score >= 0.97 * max(f1) > 0.6 for score in f1]
            yield Choice([each.features for each in page.columns], right, reading.page_weight)


def listing(reading: Reading) -> Iterator[Example]:
    """Cards that repeat the names of a sure listing, or only take its score, teach nothing."""
    for page in reading.pages:
        known: set[str] = set()
        for at, each in enumerate(page.listings):
            verdicts = _verdicts(reading.site, [x for x in each.cards if x.name.text not in known])
            if each.score > 0 and any(verdicts):
                known.update(card.name.text for card in each.cards)
            if verdicts and each.features.get("left over", True):
                label = min(max(2 * mean(verdicts) - 0.6, 0), 1)
                weight = (2 if label > 0.5 else 1) / (1 + at / 2)
                yield Example(each.features, label, weight * reading.page_weight)


def screen(reading: Reading) -> Iterator[Example]:
    """It needs no truth: it learns to foresee what the listing model will say."""
    for page in reading.pages:
        for each in page.screened:
            is_possible = page.is_possible(page.describe(each.column))
            yield Example(each.features, is_possible, reading.page_weight)


def record(reading: Reading) -> Iterator[Example]:
    for page in reading.pages:
        weight = reading.page_weight * min(1, 5 / max(len(page.entries), 1))
        for found, features in page.entries:
            if (verdict := reading.site.is_listed(found.name)) is not None:
                yield Example(features, verdict, weight * (2 if verdict else 1))


def profile(reading: Reading) -> Iterator[Example]:
    site = reading.site
    for page in reading.pages:
        is_listing = site.kind == "listing" and len(site.listed) > 1
        for found, features in page.profiles:
            if (verdict := site.is_listed(found.name)) is not None:
                verdict = verdict and not is_listing
                yield Example(features, verdict, reading.page_weight * (4 if verdict else 1))


def company_page(reading: Reading) -> Iterator[Example]:
    """Of a company's pages, only the main ones are sure to speak for it."""
    site = reading.site
    for page in reading.pages:
        is_main = page is reading.pages[0] or page.page.topics & OWN_PAGES
        is_labelled = is_main if site.owner else site.kind != "pager"
        if is_labelled:
            yield Example(page.company_features, site.owner is not None, reading.page_weight)


def _contacts(reading: Reading) -> dict[str, list[Contact]]:
    pages = [page.evidence for page in reading.pages]
    return contact_candidates(pages, choose_owner([x.names for x in pages], reading.models)[0])


def contact(reading: Reading) -> Iterator[Example]:
    if truth := reading.site.owner:
        found = _contacts(reading)
        for each in found["phone"] if phones_of(truth) else ():
            yield Example(each.features, has_phone(truth, each.value), 1)
        for each in found["email"] if truth.get("emails") else ():
            is_right = each.value in truth["emails"]
            # The saved sites' personal mailboxes were replaced, and so are in no truth.
            if is_right or reading.site.fold < 0 or "the owner's mail" not in each.features:
                yield Example(each.features, is_right, 1)


def address(reading: Reading) -> Iterator[Choice]:
    """The last option, with no features, is to give no address."""
    truth = reading.site.owner
    if truth and (truth["address"] or len(reading.pages) > 1):
        found = _contacts(reading)["address"]
        right = [has_address(truth, each.value) for each in found]
        options = [*(each.features for each in found), {}]
        yield Choice(options, [*right, not truth["address"]], 1)


def company_site(reading: Reading) -> Iterator[Example]:
    """Whether the owner of a single listing or profile is a business has not been labelled."""
    stages = [] if reading.site.kind in ("pager", "listing", "profile") else reading.stages()
    for pages in stages:
        weight = min(1, (2 if reading.site.fold < 0 else 3) / len(stages))
        yield Example(company_site_features(pages), reading.site.owner is not None, weight)


def listed_on_site(reading: Reading) -> Iterator[Example]:
    stages = [(reading.site, reading.pages[: len(pages)], pages) for pages in reading.stages()]
    for added in reading.added:
        pages = [page.evidence for page in (*reading.pages, *added.pages)]
        stages += [(added.site, added.pages, pages)] * 2
    for site, read, pages in stages:
        revision = judge_site(pages, reading.models).revision
        found = [record for page in read for record in page.candidates]
        for each in found:
            if (verdict := site.is_listed(each.name)) is not None:
                weight = min(1, 3 / len(stages)) * min(1, 5 / len(found))
                features = revision.features(ListedEntry.of(each))
                yield Example(features, verdict, weight, log_odds(each.probability))


def add_listings(readings: Sequence[Reading]) -> None:
    """Few real sites here have one listing among other pages, as a maker or a society has.

    So every fifth company is given a real listing with phones, and each site with no business any.
    """
    for fold in range(FOLDS):
        own = [each for each in readings if each.site.fold == fold]
        sites = [each for each in own if each.pages[1:] and not each.site.listed]
        listings = [each for each in own if each.site.kind == "listing"]
        dealers = [x for x in listings if sum(bool(y.get("phone")) for y in x.site.listed) > 2]
        for site, added in zip([x for x in sites if x.site.owner][::5], dealers, strict=False):
            site.added = [added]
        for at, site in enumerate(x for x in sites if not x.site.owner):
            site.added = listings[at::4]


_FROM_LISTINGS = ("listings", "chosen", "adverts", "entries", "listed_lines")

STEPS = [
    (owner, ()),
    (column, ()),
    (listing, _FROM_LISTINGS),
    (listing, _FROM_LISTINGS),  # which columns are chosen depends on this model, so it is refitted
    (screen, ("columns", *_FROM_LISTINGS)),
    (record, ()),
    (company_page, ()),
    (profile, ()),
    (contact, ()),
    (address, ()),
    (company_site, ()),
    (listed_on_site, ()),
]
"""Each with the steps of a `Detection` that are out of date once its model has been fitted."""
