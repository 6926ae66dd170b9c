"""What a site's stored evidence says of it and its owners. This is the slow part of judging."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, Exists, bindparam, exists, select

from whodoes.catalog.evidence import load_evidence, stored_evidence
from whodoes.catalog.merging import merge
from whodoes.catalog.runs import VISIT
from whodoes.catalog.schema import boundaries, records, runs, site_kinds, sites
from whodoes.crawl.site_names import sites_apart, with_own_website
from whodoes.crawl.states import Role
from whodoes.extract.models import POSSIBLE, fitted_models
from whodoes.extract.site.evidence import PageEvidence
from whodoes.extract.site.judgment import MAX_PAGES, SiteJudgment, SiteKind, judge_site
from whodoes.extract.site.memory import Template
from whodoes.extract.site.owner import mentions
from whodoes.extract.site.qualifying import further_sources, with_site_qualifications
from whodoes.extract.site.tenants import by_business
from whodoes.extract.site.wording import with_site_wording
from whodoes.model import LIKELY, Record


def _has_role(role: Role) -> Exists:
    return exists().where(boundaries.c.site_id == sites.c.id, boundaries.c.role == role)


_SITE = select(sites).where(sites.c.id == bindparam("site"))
_FACTS = _SITE.with_only_columns(
    *sites.c["name", "template"],
    select(site_kinds.c.kind)
    .where(site_kinds.c.site_id == sites.c.id, site_kinds.c.by_person)
    .label("decided"),
    _has_role(Role.OWN).label("is_own"),
)
_IS_ONLY_VISITED = _SITE.with_only_columns(
    ~_has_role(Role.SEED)
    & ~exists().where(
        records.c.site_id == sites.c.id,
        records.c.first_run_id == runs.c.id,
        runs.c.command != VISIT,
    )
)


@dataclass(frozen=True, slots=True)
class SiteFacts:
    """All that a verdict follows from. While they are the same, it holds."""

    name: str
    template: Template | None
    decided: SiteKind | None
    """By a person."""
    is_own: bool
    """Whether a list or a data set has given it as the website of a business."""
    is_only_visited: bool
    evidence: Mapping[int, str]
    """By page, as it is stored."""


@dataclass(frozen=True, slots=True)
class Company:
    """The owner of a site, or of some of its pages."""

    record: Record
    judgment: SiteJudgment
    page_ids: Collection[int]
    first_page_id: int
    sources: Mapping[int, PageEvidence]
    """The pages that name it or give one of its values."""


@dataclass(frozen=True, slots=True)
class Verdict:
    site: SiteJudgment
    companies: Sequence[Company]
    has_tenants: bool
    template: Template | None
    """What the site's pages had shown before."""


def read_facts(connection: Connection, site_id: int) -> SiteFacts | None:
    """Return None for a site with no evidence."""
    if not (evidence := stored_evidence(connection, site_id, MAX_PAGES)):
        return None
    row = connection.execute(_FACTS, {"site": site_id}).one()
    only_visited = row.is_own and is_only_visited(connection, site_id)
    return SiteFacts(row.name, row.template, row.decided, row.is_own, only_visited, evidence)


def is_only_visited(connection: Connection, site_id: int) -> bool:
    """Whether a site has only been read as the website of a business, and never for its lists."""
    return bool(connection.scalar(_IS_ONLY_VISITED, {"site": site_id}))


def verdict_on(facts: SiteFacts) -> Verdict:
    evidence = {page_id: load_evidence(text) for page_id, text in facts.evidence.items()}
    models, decided = fitted_models(), facts.decided
    site = judge_site(list(evidence.values()), models, decided)
    if not decided and facts.is_own:
        decided, listing = "company", site
        site = judge_site(list(evidence.values()), models, decided)
        if listing.kind in ("directory", "both") and not facts.is_only_visited:
            site = replace(site, kind="both", revision=listing.revision)
    may_have_tenants = not decided and site.own >= (
        LIKELY if site.kind == "directory" else POSSIBLE
    )
    groups = by_business(evidence, models) if may_have_tenants else [evidence]
    has_tenants = len(groups) > 1
    homes = [next(iter(group.values())).company.url or "" for group in groups] * has_tenants
    judgments = (judge_site(list(x.values()), models) if has_tenants else site for x in groups)
    companies = [
        _company(judgment, group, facts.name, homes)
        for judgment, group in zip(judgments, groups, strict=True)
        if judgment.own >= POSSIBLE
    ]
    return Verdict(site, companies, has_tenants, facts.template)


def _company(
    judgment: SiteJudgment,
    evidence: Mapping[int, PageEvidence],
    site_name: str,
    homes: Collection[str],
) -> Company:
    """Make one record of the owner of some pages. `homes` are the first pages of any tenants."""
    own = {key: page for key, page in evidence.items() if not judgment.revision.finds_any(page)}
    spoken = {key: judgment.company(page) for key, page in own.items() if page.says_something}
    spoken = spoken or {key: judgment.company(page) for key, page in list(evidence.items())[:1]}
    whole = with_site_wording(merge(list(spoken.values())), list(spoken.values()))
    whole = with_site_qualifications(whole, [page.company for page in own.values()])
    url = whole.url or ""
    if homes:
        its_urls = {page.company.url for page in evidence.values()}
        site_name = sites_apart([url, *(home for home in homes if home not in its_urls)])[url]
    whole = with_own_website(whole, url, site_name)
    naming = [key for key in spoken if mentions(evidence[key], whole.name)] or list(spoken)
    naming += further_sources(spoken, naming)
    sources = {key: evidence[key] for key in naming}
    return Company(whole, judgment, evidence.keys(), min(spoken), sources)
