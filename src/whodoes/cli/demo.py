"""`whodoes demo`."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from whodoes.cli import options
from whodoes.cli.console import say
from whodoes.cli.display import show_entries, show_summary
from whodoes.cli.find import show_found
from whodoes.cli.progress import showing_progress
from whodoes.cli.serve import DEFAULT_PORT, AllowPrivate, Port, needing_web, run_server
from whodoes.errors import UsageError
from whodoes.location import is_url

if TYPE_CHECKING:
    from whodoes.demo import DemoSite

_QUERY = "refrigerated freight"
_TRADE, _RADIUS = "refrigerated trucking", "30km"


def demo(
    db: Annotated[
        str | None, Option("--db", metavar="PATH", help="Keep the results in this new catalog.")
    ] = None,
    matcher: options.MatcherName = None,
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="Write the site's true answers, for `evaluate`.")
    ] = None,
    serving: Annotated[
        bool, Option("--serve", help="Then open the web app on the results.")
    ] = False,
    port: Port = DEFAULT_PORT,
    allow_private: AllowPrivate = False,
) -> None:
    """Crawl a small invented directory on this machine, and show what was found."""
    if db and is_url(db):
        raise UsageError("The demo keeps its results in a file. Give --db a new path.")
    if db and Path(db).exists():
        raise UsageError(f"{db} exists, and invented records do not belong in it. Give a new path.")
    if serving:
        with needing_web():
            from whodoes.web.settings import WebSettings, state_folder
    with ExitStack() as stack:
        with showing_progress() as on_progress:
            from whodoes.catalog.positions import invented_addresses
            from whodoes.crawl.settings import CrawlSettings
            from whodoes.demo import build_site, serve
            from whodoes.pipeline.crawl import run_crawl
            from whodoes.search import search_catalog

            stack.enter_context(invented_addresses())
            site = build_site()
            if truth:
                site.write_truth(truth)
            # Windows cannot delete a catalog that a job of the web app still has open.
            scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            path = db or str(Path(scratch, "demo.db"))
            url = stack.enter_context(serve(site))
            say(f"An invented directory is being served at {url}. None of its businesses is real.")
            say(f"$ whodoes crawl {url} --ontology transport --delay 0")
            settings = CrawlSettings(delay=0)
            summary = run_crawl(
                url, "transport", path, settings=settings, matcher=matcher, on_progress=on_progress
            )
        show_summary(summary, path, next_steps=bool(db))
        say()
        say(f'$ whodoes search "{_QUERY}" --limit 3')
        show_entries(search_catalog(_QUERY, path, limit=3))
        # Otherwise the catalog holds the directory alone, which is what `--truth` describes.
        _show_finding(site, Path(scratch), path if serving else Path(scratch, "found.db"), matcher)
        if serving:
            from whodoes.demo.places import CENTRE

            say(f"For the map, search with Near set to {CENTRE} and Within to {_RADIUS}.")
            web = WebSettings(path, state_folder(path), port=port, allow_private=allow_private)
            run_server(web, opening=True)
            return
    if not db:
        say("Next")
        say("    whodoes demo --serve    opens these results in the web app")
        say("    whodoes demo --db demo.db    keeps these results, to search, export and review")
        say("    whodoes crawl URL --ontology transport --trial    tries a real directory")
        say('    whodoes find plumbers --near "Leeds, GB" --within 10km    tries a real town')


def _show_finding(site: "DemoSite", folder: Path, db: str | Path, matcher: str | None) -> None:
    """Find the same businesses with no directory."""
    from whodoes.crawl.settings import CrawlSettings
    from whodoes.demo import serve
    from whodoes.demo.places import CENTRE, own_sites, write_places
    from whodoes.fetch.settings import FetchSettings
    from whodoes.pipeline.find.job import find_nearby

    write_places(site.businesses, source := folder / "places.csv")
    say("With no directory to start from, a trade and a place will do. These places are invented.")
    where = f"--near={CENTRE} --within {_RADIUS}"
    say(f'$ whodoes find "{_TRADE}" {where} --source places.csv --limit 3')
    with serve(own_sites(site.businesses)) as proxy, showing_progress() as on_progress:
        found = find_nearby(
            _TRADE,
            near=CENTRE,
            within=_RADIUS,
            db=db,
            source=source,
            settings=CrawlSettings(delay=0, fetch=FetchSettings(proxy=proxy)),
            matcher=matcher,
            on_progress=on_progress,
        )
    show_found(found, 3)
    say()
