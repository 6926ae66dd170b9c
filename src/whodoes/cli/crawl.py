"""`whodoes crawl`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from whodoes.cli import options, teams
from whodoes.cli.choices import chosen_matching
from whodoes.cli.console import count, say
from whodoes.cli.display import command, duration, show_entries, show_summary
from whodoes.cli.ontology import chosen_ontology
from whodoes.cli.progress import showing_progress

if TYPE_CHECKING:
    from whodoes.jobs.run import Summary


def _option(panel: str, text: str, metavar: str | None = None, *names: str) -> Any:
    return Option(
        *names, help=text, metavar=metavar, rich_help_panel=panel, show_default=bool(metavar)
    )


_LIMITS, _BOUNDARY, _MANNERS, _SOURCES = "Limits", "Boundary", "Manners", "Sources"

MaxPages = Annotated[int | None, _option(_LIMITS, "Page requests in this run.", "N")]
PerSite = Annotated[int | None, _option(_LIMITS, "Page requests to each site in this run.", "N")]
MaxDepth = Annotated[int | None, _option(_LIMITS, "Links to follow from a seed.", "N")]
MaxTime = Annotated[float | None, _option(_LIMITS, "Stop fetching after this long.", "SECONDS")]
Trial = Annotated[
    bool,
    _option(_LIMITS, "Fetch five pages a site; show samples and an estimate.", None, "--trial"),
]
Allow = Annotated[
    list[str] | None, _option(_BOUNDARY, "Also crawl this host, path or network.", "PATTERN")
]
Deny = Annotated[list[str] | None, _option(_BOUNDARY, "Never request these URLs.", "PATTERN")]
VisitProviders = Annotated[
    bool,
    _option(_BOUNDARY, "Read a few pages of each match's own site.", None, "--visit-providers"),
]
NoSitemaps = Annotated[bool, _option(_BOUNDARY, "Follow links only.", None, "--no-sitemaps")]
Refresh = Annotated[bool, _option(_BOUNDARY, "Revisit the stored pages.", None, "--refresh")]
OlderThan = Annotated[float, _option(_BOUNDARY, "Refresh only pages of this age.", "DAYS")]
StrategyName = Annotated[
    str, _option("Focus", "The order of pages: focused, breadth, depth or pagerank.", "NAME")
]
Prefer = Annotated[
    list[str] | None, _option("Focus", "First follow links with this anchor or URL.", "PATTERN")
]
Workers = Annotated[int, _option("Scale", "Processes that share the hosts.", "N")]
ClusterAddress = Annotated[
    str | None, _option("Scale", "Crawl on this Dask scheduler's workers.", "ADDRESS")
]
Delay = Annotated[float, _option(_MANNERS, "The pause between requests to a host.", "SECONDS")]
Timeout = Annotated[float, _option(_MANNERS, "The time that one request may take.", "SECONDS")]
Contact = Annotated[str | None, _option(_MANNERS, "Where site owners reach you.", "URL|EMAIL")]
StrictNoindex = Annotated[
    bool, _option(_MANNERS, "Take no records from pages marked noindex.", None, "--strict-noindex")
]
Render = Annotated[
    Literal["never", "auto", "always"],
    _option(_SOURCES, "Run pages' scripts in Chromium: never, auto or always.", "WHEN"),
]
Header = Annotated[
    list[str] | None, _option(_SOURCES, "Send to the seeds' hosts.", "'NAME: VALUE'")
]
Proxy = Annotated[str | None, _option(_SOURCES, "An HTTP proxy.", "URL")]
CaBundle = Annotated[Path | None, _option(_SOURCES, "More certificates to trust.", "FILE")]
Warc = Annotated[Path | None, _option(_SOURCES, "Also write a WARC archive.", "FILE")]
Replay = Annotated[
    list[Path] | None, _option(_SOURCES, "Crawl a WARC archive, not the network.", "FILE")
]


def crawl(
    seeds: Annotated[
        list[str], Argument(metavar="URL...", help="Web addresses, or files that list them.")
    ],
    ontology: options.OntologySource = None,
    topic: options.Topic = None,
    db: options.Db = options.DEFAULT_DB,
    matcher: options.MatcherName = None,
    threshold: options.Threshold = None,
    model: options.Model = None,
    examples: options.Examples = None,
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
    train: options.Train = None,
    topic_concept: options.TopicConcept = None,
    assignments: options.Assignments = None,
    team: teams.Topics = None,
    agents: teams.Agents = None,
    team_set: teams.Assignments = None,
    root: options.Root = None,
    language: options.Language = None,
    sheet: options.Sheet = None,
    column: options.Columns = None,
) -> None:
    """Crawl sites into a catalog of classified providers. The same command again resumes."""
    with showing_progress() as on_progress:
        from whodoes.crawl.settings import CrawlSettings
        from whodoes.fetch.settings import FetchSettings, parse_header
        from whodoes.jobs.crawling import run_crawl
        from whodoes.jobs.trial import TRIAL_PAGES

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
            teams=teams.chosen_teams(team, agents, team_set),
            fetch=FetchSettings(
                timeout=timeout,
                contact=contact,
                headers=dict(map(parse_header, header or ())),
                proxy=proxy,
                ca_bundle=ca_bundle,
            ),
        )
        research = options.research_changes(train, topic_concept, assignments)
        concepts = chosen_ontology(ontology, topic, root, language, sheet, column)
        matching = chosen_matching(db, concepts, matcher, threshold, model, examples, research)
        summary = run_crawl(
            seeds, concepts, db, settings=settings, on_progress=on_progress, **matching
        )
    if trial:
        _show_trial(summary, db, delay)
        return
    if refresh:
        _show_changes(db)
    elif summary.outcome == "finished" and not (summary.counts.pages or summary.counts.failures):
        say("No page was left to fetch. To visit the stored ones again, add --refresh.")
    show_summary(summary, db)
    if team:
        say(f"    {command('teams', db)}")


def _show_changes(db: str) -> None:
    from whodoes.catalog import Catalog
    from whodoes.catalog.changes import list_changes

    with Catalog(db) as catalog, catalog.reading() as connection:
        kinds = Counter(change.kind for change in list_changes(connection))
    say(
        f"Records: {kinds['new']:,} new, {kinds['changed']:,} changed, {kinds['vanished']:,} "
        f"vanished. To list them: {command('changes', db)}"
    )


def _show_trial(summary: "Summary", db: str, delay: float) -> None:
    from whodoes.jobs.trial import estimate, sample_records

    show_entries(sample_records(db))
    show_summary(summary, db, next_steps=False)
    pages, seconds = estimate(db, delay)
    say()
    if pages:
        say(f"The whole crawl needs at least {count(pages, 'more page')} and {duration(seconds)}.")
        say("To go on from here, run the same command without --trial.")
    else:
        say("The trial has read all that there is.")
