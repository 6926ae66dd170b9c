"""`whodoes crawl`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument

from whodoes.cli import options
from whodoes.cli.bundles import bundled
from whodoes.cli.choices import MatcherChoice, OntologyChoice
from whodoes.cli.console import count, say
from whodoes.cli.display import command, duration, show_entries, show_summary
from whodoes.cli.llm import LlmChoice
from whodoes.cli.options import listed
from whodoes.cli.progress import showing_progress
from whodoes.cli.research.teams import TeamChoice

if TYPE_CHECKING:
    from whodoes.catalog import Entry
    from whodoes.pipeline.summary import Summary


_LIMITS, _SCOPE, _REFRESH, _FOCUS, _SCALE = "Limits", "Scope", "Refresh", "Focus", "Scale"
_MANNERS, _SOURCES = "Politeness", "Sources"

Texts = list[str] | None

MaxPages = Annotated[int | None, listed(_LIMITS, "--max-pages N", "Page requests in this run.")]
PerSite = Annotated[
    int | None, listed(_LIMITS, "--max-pages-per-site N", "Page requests to each site in this run.")
]
MaxDepth = Annotated[int | None, listed(_LIMITS, "--max-depth N", "Links to follow from a seed.")]
MaxTime = Annotated[
    float | None, listed(_LIMITS, "--max-time SECONDS", "Stop fetching after this long.")
]
Trial = Annotated[
    bool, listed(_LIMITS, "--trial", "Fetch five pages a site; show samples and an estimate.")
]
Allow = Annotated[
    Texts, listed(_SCOPE, "--allow PATTERN", "Also crawl this host, path or network.")
]
Deny = Annotated[Texts, listed(_SCOPE, "--deny PATTERN", "Never request these URLs.")]
VisitProviders = Annotated[
    bool, listed(_SCOPE, "--visit-providers", "Read a few pages of each match's own site.")
]
NoSitemaps = Annotated[bool, listed(_SCOPE, "--no-sitemaps", "Follow links only.")]
Refresh = Annotated[bool, listed(_REFRESH, "--refresh", "Revisit the stored pages.")]
OlderThan = Annotated[
    float, listed(_REFRESH, "--older-than DAYS", "Refresh only pages of this age.")
]
StrategyName = Annotated[
    str,
    listed(_FOCUS, "--strategy NAME", "The order of pages: focused, breadth, depth or pagerank."),
]
Prefer = Annotated[
    Texts, listed(_FOCUS, "--prefer PATTERN", "First follow links with this anchor or URL.")
]
Workers = Annotated[int, listed(_SCALE, "--workers N", "Processes that share the hosts.")]
ClusterAddress = Annotated[
    str | None, listed(_SCALE, "--cluster ADDRESS", "Crawl on this Dask scheduler's workers.")
]
Delay = Annotated[
    float, listed(_MANNERS, "--delay SECONDS", "The pause between requests to a host.")
]
Timeout = Annotated[
    float, listed(_MANNERS, "--timeout SECONDS", "The time that one request may take.")
]
Contact = Annotated[
    str | None, listed(_MANNERS, "--contact URL|EMAIL", "Where site owners reach you.")
]
StrictNoindex = Annotated[
    bool, listed(_MANNERS, "--strict-noindex", "Take no records from pages marked noindex.")
]
Render = Annotated[
    Literal["never", "auto", "always"],
    listed(_SOURCES, "--render WHEN", "Run pages' scripts in Chromium: never, auto or always."),
]
Header = Annotated[Texts, listed(_SOURCES, "--header 'NAME: VALUE'", "Send to the seeds' hosts.")]
Proxy = Annotated[str | None, listed(_SOURCES, "--proxy URL", "An HTTP proxy.")]
CaBundle = Annotated[
    Path | None, listed(_SOURCES, "--ca-bundle FILE", "More certificates to trust.")
]
Warc = Annotated[Path | None, listed(_SOURCES, "--warc FILE", "Also write a WARC archive.")]
Replay = Annotated[
    list[Path] | None, listed(_SOURCES, "--replay FILE", "Crawl a WARC archive, not the network.")
]


@bundled
def crawl(
    seeds: Annotated[
        list[str] | None,
        Argument(
            metavar="URL|FILE...",
            help="Web addresses, or files that list them. A refresh needs none.",
        ),
    ] = None,
    *,
    ontology: OntologyChoice,
    db: options.Db = options.DEFAULT_DB,
    matcher: MatcherChoice,
    region: options.Region = None,
    rules: options.RulesFile = None,
    max_pages: MaxPages = None,
    max_pages_per_site: PerSite = None,
    max_depth: MaxDepth = None,
    max_time: MaxTime = None,
    trial: Trial = False,
    allow: Allow = None,
    deny: Deny = None,
    visit_providers: VisitProviders = False,
    no_sitemaps: NoSitemaps = False,
    refresh: Refresh = False,
    older_than: OlderThan = 0,
    strategy: StrategyName = "focused",
    prefer: Prefer = None,
    workers: Workers = 1,
    cluster: ClusterAddress = None,
    delay: Delay = 1,
    timeout: Timeout = 30,
    contact: Contact = None,
    strict_noindex: StrictNoindex = False,
    render: Render = "never",
    header: Header = None,
    proxy: Proxy = None,
    ca_bundle: CaBundle = None,
    warc: Warc = None,
    replay: Replay = None,
    llm: LlmChoice,
    teams: TeamChoice,
) -> None:
    """Crawl sites into a catalog of classified providers. The same command again resumes."""
    with showing_progress() as on_progress:
        from whodoes.crawl.settings import CrawlSettings
        from whodoes.fetch.settings import FetchSettings, parse_header
        from whodoes.pipeline.crawl import run_crawl
        from whodoes.pipeline.trial import TRIAL_PAGES, estimate, sample_records, trial_catalog

        settings = CrawlSettings(
            max_pages=max_pages,
            max_pages_per_site=TRIAL_PAGES if trial else max_pages_per_site,
            max_depth=max_depth,
            max_time=max_time,
            delay=delay,
            allow=tuple(allow or ()),
            deny=tuple(deny or ()),
            strategy=strategy,
            prefer=tuple(prefer or ()),
            sitemaps=not no_sitemaps,
            visit_providers=visit_providers and not trial,
            strict_noindex=strict_noindex,
            refresh=refresh,
            older_than=older_than,
            region=region,
            rules=rules,
            render=render,
            warc=warc,
            replay=tuple(replay or ()),
            workers=workers,
            cluster=cluster,
            teams=teams.as_settings(),
            fetch=FetchSettings(
                timeout=timeout,
                contact=contact,
                headers=dict(map(parse_header, header or ())),
                proxy=proxy,
                ca_bundle=ca_bundle,
            ),
        )
        concepts = ontology.load()
        matching = matcher.for_catalog(db, concepts)
        with trial_catalog(db, concepts if trial else None) as target:
            summary = run_crawl(
                seeds or (),
                concepts,
                target,
                settings=settings,
                llm=llm.as_settings(),
                on_progress=on_progress,
                **matching,
            )
            tried = (sample_records(target), *estimate(target, delay)) if trial else None
    if tried:
        _show_trial(summary, db, *tried)
        if target != db:
            say("The trial had another ontology than the catalog, so it has stored nothing.")
        return
    if refresh:
        _show_changes(db, summary)
    elif summary.outcome == "finished" and not (
        summary.counts.pages or summary.counts.failures or summary.unread_sites
    ):
        say("No page was left to fetch. To visit the stored ones again, add --refresh.")
    show_summary(summary, db)
    if teams.team:
        say(f"    {command('teams', db)}")


def _show_changes(db: str, summary: "Summary") -> None:
    from whodoes.catalog import Catalog
    from whodoes.catalog.changes import runs_since
    from whodoes.export.changes import summarise_changes

    with Catalog(db) as catalog, catalog.reading() as connection:
        totals = summarise_changes(connection, runs_since(connection), unmatched=True).totals
    moves = [f"{totals[move]:,} {move} the list" for move in ("entered", "left") if totals[move]]
    changed = f"{totals['changed'] + totals['entered'] + totals['left']:,} changed"
    changed += f" ({', '.join(moves)})" if moves else ""
    scope = " on the pages that were read" if summary.unread_sites else ""
    say(
        f"Records{scope}: {totals['new']:,} new, {changed}, {totals['vanished']:,} vanished. "
        f"To list them: {command('changes', db)}"
    )


def _show_trial(
    summary: "Summary", db: str, samples: "list[Entry]", pages: int, seconds: float
) -> None:
    show_entries(samples)
    show_summary(summary, db, next_steps=False)
    say()
    if pages:
        say(f"The whole crawl needs at least {count(pages, 'more page')} and {duration(seconds)}.")
        say("To go on from here, run the same command without --trial.")
    else:
        say("The trial has read all that there is.")
