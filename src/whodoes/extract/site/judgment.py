"""The decision about a site as a whole: a company's own, a directory, both, or neither."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from whodoes.extract.models import POSSIBLE, Features, Models, log_odds, probability
from whodoes.extract.site.contacts import OfficeContacts, find_offices
from whodoes.extract.site.evidence import TRAITS, ListedEntry, PageEvidence
from whodoes.extract.site.memory import SiteMemory
from whodoes.extract.site.owner import Owner, choose_owner, is_another, mentions
from whodoes.model import LIKELY, Office, Record
from whodoes.providers.contacts import distinct_phones, same_phone
from whodoes.urls import origin_of

SiteKind = Literal["company", "directory", "both", "neither"]

MAX_PAGES = 200
"""How many of a site's pages are consulted."""
REMEMBERED = 0.8
"""A crawl takes a site for a company's own once one of its pages is this probable."""
_NATIONAL = re.compile(r"[\d ()./-]+")
_OTHER_PAGES = "the site's other pages"
_FROM_THE_TEXT = ("descriptions", "address", "phones", "faxes", "emails", "offices", "website")
_DECIDED_SHIFT = -log_odds(0.2)
"""On a site that a person calls a directory, an entry needs a probability of only 0.2."""


@dataclass(frozen=True, slots=True)
class Revision:
    """What a site as a whole says of the businesses that its pages seem to list."""

    site: Features
    known: float
    """How well the site is known, from 0 to 1."""
    usual: frozenset[str]
    """The phones and addresses that most of its pages show, and so are the site's own."""
    models: Models
    decided: SiteKind | None = None

    def features(self, entry: ListedEntry) -> Features:
        features = {f"{entry.kind} on {name}": value for name, value in self.site.items()}
        features["a single page"] = 1 - self.known
        return features | {"the site's own contact": _is_among(entry.contact, self.usual)}

    def __call__(self, entry: ListedEntry) -> float:
        """Return the probability that an entry is a business."""
        if self.decided in ("company", "neither"):
            return 0
        shift = self.models.listed_on_site.score(self.features(entry))
        shift = max(shift, _DECIDED_SHIFT) if self.decided else shift
        return probability(log_odds(entry.probability) + shift)

    def finds_any(self, page: PageEvidence) -> bool:
        return any(self(entry) >= LIKELY for entry in page.listed)


@dataclass(frozen=True, slots=True)
class SiteJudgment:
    kind: SiteKind
    own: float
    """The probability that the site's owner is a business that offers something."""
    owner: Owner
    offices: Sequence[OfficeContacts]
    """The head office first. Empty unless the owner may be a business."""
    revision: Revision

    def revised(self, record: Record) -> float:
        """Return the probability of a listed business, given the one from its page alone."""
        return round(self.revision(ListedEntry.of(record)), 3)

    def company(self, page: PageEvidence) -> Record:
        """Return the owner with all its contacts, the head office's first, and one page's words."""
        words, url, offices = page.company, page.company.url or "", self.offices
        placed = [Office(x.address, x.phones) for x in offices if x.address and offices[1:]]
        record = replace(
            words,
            name=self.owner.name,
            descriptions=words.descriptions or tuple(filter(None, [words.introduction])),
            address=offices[0].address if offices else None,
            phones=distinct_phones(phone for office in offices for phone in office.phones),
            faxes=distinct_phones(fax for office in offices for fax in office.faxes),
            emails=tuple(email for office in offices for email in office.emails),
            offices=tuple(placed),
            website=f"{origin_of(url)}/" if url.startswith("http") else None,
            probability=round(self.own, 3),
        )
        sources = {name: "page text" for name in _FROM_THE_TEXT if getattr(record, name)}
        return replace(record, found_by={**sources, **words.found_by, "name": self.owner.sources})


def judge_site(
    pages: Sequence[PageEvidence],
    models: Models,
    decided: SiteKind | None = None,
    memory: SiteMemory | None = None,
    owner: Owner | None = None,
) -> SiteJudgment:
    """Judge from the evidence of some pages, the home page first.

    A person may have `decided` the kind. `memory` stands in for the pages that a crawl read before.
    `owner` may be given if it has already been chosen among these pages' names.
    """
    owner = owner or choose_owner([page.names for page in pages], models)
    speaks = probability(models.company_site.score(company_site_features(pages)))
    site = _site_features(pages, speaks, owner)
    if memory and memory.company:
        site = {"a company's site": 1}
        # A parked domain or an error page neither names the company nor shows a phone or a street.
        is_placed = any(each.kind != "email" for page in pages for each in page.contacts)
        if is_placed or any(mentions(page, memory.company) for page in pages):
            speaks = max(speaks, REMEMBERED)
        owner = owner if is_another(owner, memory.company) else Owner(memory.company, _OTHER_PAGES)
    if memory and memory.is_directory:
        site, speaks = {"a directory": 1}, speaks if memory.company else 0
    known = 1 if memory and (memory.company or memory.is_directory) else _known(pages)
    revision = Revision(site, known, _usual(pages), models, decided)
    listing = [revision.finds_any(page) for page in pages]
    # A site whose pages mostly list others is a directory, whoever runs it.
    own = speaks * (1 - fmean(listing)) if not decided else float(decided in ("company", "both"))
    own = own if owner.name else 0
    kinds: tuple[SiteKind, ...] = ("neither", "directory", "company", "both")
    kind = decided or kinds[2 * (own >= LIKELY) + any(listing)]
    offices = find_offices(pages, owner.name, models) if own >= POSSIBLE else []
    return SiteJudgment(kind, own, owner, offices, revision)


def company_site_features(pages: Sequence[PageEvidence]) -> Features:
    scores = sorted(log_odds(page.company.probability) for page in pages)
    kinds = {m.kind for page in pages for m in page.contacts if "in a card" not in m.clues}
    known = _known(pages)
    return {
        "its best page": scores[-1] / 2,
        "its best pages": known * fmean(scores[-3:]) / 4,
        "phone and address": known * ({"phone", "address"} <= kinds),
        **{name: known * _share(pages, name) for name in TRAITS},
        "in a directory": _share(pages, "in a directory"),
        "pages read": known,
        "phone": known * ("phone" in kinds),
        "address": known * ("address" in kinds),
        "the same contacts on most pages": bool(_usual(pages)),
        "no contacts": known * (not kinds),
        "shows a few others": known * min(4 * _others(pages), 1),
        "shows many others": known * _others(pages),
    }


def _site_features(pages: Sequence[PageEvidence], speaks: float, owner: Owner) -> Features:
    known = _known(pages)
    lists = max(_others(pages), _share(pages, "in a directory"))
    return {
        "a company's page": (1 - known) * speaks * owner.is_plain,
        "a company's site": known * speaks,
        "a directory": known * lists,
        "another site": known * (1 - speaks) * (1 - lists),
    }


def _others(pages: Sequence[PageEvidence]) -> float:
    """Return, from 0 to 1, how many businesses with contacts of their own the pages show."""
    entries = (entry for page in pages for entry in page.listed if entry.contact)
    chances = {x.contact: x.probability for x in entries if x.kind != "bare entry"}
    usual = _usual(pages)
    return min(sum(p for contact, p in chances.items() if not _is_among(contact, usual)) / 10, 1)


def _is_among(contact: str, usual: frozenset[str]) -> bool:
    """A page that gives no hint of its country leaves a phone in its national form."""
    if contact in usual or not _NATIONAL.fullmatch(contact):
        return contact in usual
    return any(same_phone(contact, other) for other in usual if other.startswith("+"))


def _usual(pages: Sequence[PageEvidence]) -> frozenset[str]:
    shown = Counter(value for page in pages for value in {m.value for m in page.contacts})
    return frozenset(value for value, count in shown.items() if count > max(2, len(pages) / 2))


def _share(pages: Sequence[PageEvidence], trait: str) -> float:
    return fmean([page.traits.get(trait, 0) for page in pages])


def _known(pages: Sequence[PageEvidence]) -> float:
    """Return how well a site is known, from 0 for one page to 1 for eight or more."""
    return min(math.log2(len(pages)) / 3, 1)
