"""What went wrong with a site and what to do about it, for any front."""

from collections.abc import Iterator

from whodoes.crawl.hidden_members import RENDER, describe_more
from whodoes.crawl.site_reports import SiteReport
from whodoes.crawl.states import NOINDEX, Refusal
from whodoes.errors import Command, Setting, Wording

_IF_EMPTY = {
    "robots": "robots.txt forbids the pages, so ask the site's owner",
    "needs a browser": "its listing is built in JavaScript; crawl again with {render}",
    "behind a search form": "search in a browser, and give the results' address as a seed",
    NOINDEX: "crawl it without {noindex} to take them",
    "blocked": "the site turns crawlers away, so ask its owner",
    "nothing recognised": "start from a page that lists businesses, or see why with {explain}",
}
"""By `SiteReport.why_empty`."""


def advice_on(site: SiteReport, wording: Wording, *, crawling: bool = False) -> Iterator[str]:
    """Yield a note on each of a site's troubles. While `crawling`, some are yet to be seen."""
    allow = wording(Setting("allow"))
    for host, reason in site.parked.items():
        yield f"{host} is set aside: {reason}. The next run tries it again."
    if trapped := site.refused[Refusal.TRAP]:
        yield (
            f"Addresses of {site.name} that looked like an endless calendar or filter were left "
            f"out: {trapped:,}. If they are not, name their path with {allow}."
        )
    if site.left_unsampled:
        yield (
            f"Posts or translations of {site.name} told nothing new, so more of them were left "
            f"out: {site.left_unsampled:,}. To read them, name their path with {allow}."
        )
    if site.left_dry:
        yield (
            f"{site.name} has run dry: a long run of pages had nothing new and nothing on topic. "
            f"Pages left out: {site.left_dry:,}. "
            f"To go on anyway, give {wording(Setting('max_pages'))}."
        )
    if (advice := _IF_EMPTY.get(site.why_empty or "")) and not (crawling and site.queued):
        advice = advice.format(
            render=wording(RENDER),
            noindex=wording(Setting("strict_noindex")),
            explain=wording(Command("extract URL --explain")),
        )
        yield f"No records from {site.name} ({site.why_empty}): {advice}."
    elif not crawling and (more := describe_more(site, wording)):
        yield more
