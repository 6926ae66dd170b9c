"""Printing records, providers and summaries in a terminal."""

import logging
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from whodoes.cli.console import count, printable, say
from whodoes.cli.options import DEFAULT_DB
from whodoes.location import shown
from whodoes.model import FIELDS, LIKELY, Match, Record

if TYPE_CHECKING:
    from whodoes.catalog import Entry
    from whodoes.catalog.providers import Provider
    from whodoes.crawl.site_reports import SiteReport
    from whodoes.pipeline.status import Status
    from whodoes.pipeline.summary import Summary

log = logging.getLogger(__name__)

_ADVICE = {
    "robots": "robots.txt forbids the pages, so ask the site's owner",
    "needs a browser": "its listing is built in JavaScript; crawl with --render auto",
    "behind a search form": "search in a browser, and give the results' address as a seed",
    "marked noindex": "leave out --strict-noindex to take them",
    "blocked": "the site turns crawlers away, so ask its owner",
    "nothing recognised": "try `whodoes extract URL --explain` on a page that lists businesses",
}
"""By `SiteReport.why_empty`."""
_MAX_SITES = 10
_IN_BRIEF = ("name", "descriptions", "tags", "address", "phones", "emails", "website")


def command(words: str, db: str) -> str:
    """Return a command that can be pasted into a shell."""
    return f"whodoes {words}" + ("" if db == DEFAULT_DB else f" --db {quoted(shown(db))}")


def quoted(word: str) -> str:
    if sys.platform == "win32":  # where single quotes are plain characters
        return f'"{word}"' if re.search(r"[^\w.:/\\-]", word) else word
    return shlex.quote(word)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def paragraph(text: str, indent: int = 4, lines: int | None = None) -> None:
    width = max(40, min(shutil.get_terminal_size().columns, 110))
    margin = " " * indent
    wrapper = textwrap.TextWrapper(width, margin, margin, max_lines=lines, placeholder=" …")
    for line in wrapper.wrap(printable(text)):
        print(line)


def how_far(found: "Entry | Provider") -> str:
    return f"  {found.distance.worded(found.position)}" if found.distance else ""


def show_entry(entry: "Entry", lines: int | None = 2, snippet: str = "") -> None:
    say(f"{entry.record.name}  #{entry.id}{how_far(entry)}")
    show_record(entry.record, entry.matches, lines, snippet)


def show_record(
    record: Record, matches: Sequence[Match], lines: int | None, snippet: str = ""
) -> None:
    """Print a record in brief. With no limit on `lines`, print its other fields too."""
    if record.probability < LIKELY:
        paragraph(f"Doubtful: probably not a business (a chance of {record.probability:.0%})")
    if record.closed and lines is not None:
        paragraph("Closed for good")
    paragraph("; ".join(f"{m.label} {m.score:.2f}" for m in matches) or "No match")
    if matches and (sure := matches[0].sure):
        paragraph(f"A toss-up, but surely within {sure['label']}")
    paragraph(snippet or record.description or "", lines=None if snippet else lines)
    address = record.address.text if record.address else None
    paragraph(" · ".join(filter(None, (*record.phones[:2], *record.emails[:1], address))))
    say(f"    {record.website or record.url}")
    if record.site_check and lines is not None:
        paragraph(f"Site check: {record.site_check}")
    for name, spec in FIELDS.items() if lines is None else ():
        if spec.section and name not in _IN_BRIEF and (texts := spec.texts(getattr(record, name))):
            paragraph(f"{spec.label}: {' · '.join(texts)}")


def show_entries(entries: Iterable["Entry"]) -> None:
    for entry in entries:
        show_entry(entry)
        say()


def note_doubtful(number: int) -> None:
    if number:
        them = "it" if number == 1 else "them"
        log.info("Left out %s. Add --doubtful to see %s.", _doubtful(number), them)


def _doubtful(number: int) -> str:
    what = "a business" if number == 1 else "businesses"
    return f"{count(number, 'doubtful record')}, probably not {what}"


def show_totals(status: "Status") -> None:
    say(
        f"The catalog holds {count(status.pages, 'page')} and {count(status.records, 'record')}, "
        f"of which {status.matched:,} match {status.ontology}."
    )
    if status.doubtful:
        say(f"Left out: {_doubtful(status.doubtful)}. See `search --only-doubtful`, or `review`.")
    if status.top_concepts:
        say()
        say("Top concepts")
        for label, records in status.top_concepts:
            say(f"{records:7,}  {label}")


def show_trouble(site: "SiteReport", indent: int = 4) -> None:
    from whodoes.crawl.hidden_members import describe_more

    for host, reason in site.parked.items():
        paragraph(f"{host} is set aside: {reason}. The next run tries it again.", indent)
    if dropped := site.refused["trap"]:
        paragraph(
            f"{count(dropped, 'URL')} of {site.name} looked like an endless calendar or filter. "
            "If they are not, name their path with --allow.",
            indent,
        )
    if site.left_unsampled:
        paragraph(
            f"Posts or translations of {site.name} told nothing new, so "
            f"{count(site.left_unsampled, 'more page')} went unread. "
            "To read them, name their path with --allow.",
            indent,
        )
    if site.left_dry:
        paragraph(
            f"{site.name} has run dry: after a long run of pages with nothing new and nothing on "
            f"topic, {count(site.left_dry, 'page')} went unread. "
            "To go on anyway, give --max-pages.",
            indent,
        )
    if advice := _ADVICE.get(site.why_empty or ""):
        paragraph(f"No records from {site.name} ({site.why_empty}): {advice}.", indent)
    elif more := describe_more(site, render="--render auto", allow="--allow"):
        paragraph(more, indent)


def show_summary(summary: "Summary", db: str, *, next_steps: bool = True) -> None:
    counts, status = summary.counts, summary.status
    if counts.pages or counts.failures:
        say(
            f"Read {count(counts.pages, 'page')} in {duration(summary.seconds)}: "
            f"{count(counts.records, 'new record')}, {count(counts.failures, 'error')}."
        )
    if summary.outcome != "finished":
        why = "Paused" if summary.outcome == "paused" else f"Stopped at the {summary.outcome}"
        say(f"{why}, with {count(status.queued, 'page')} still queued.")
    _show_unread(summary)
    show_totals(status)
    if troubled := [
        site
        for site in status.sites
        if site.parked
        or site.why_empty in _ADVICE
        or site.left_dry
        or site.refused["trap"]
        or site.more
    ]:
        say()
        for site in troubled[:_MAX_SITES]:
            show_trouble(site, indent=0)
        if others := troubled[_MAX_SITES:]:
            say(f"`whodoes status` has such notes on {count(len(others), 'more site')}.")
    if next_steps:
        say()
        say("Next")
        for words in _next_steps(status):
            say(f"    {command(words, db)}")


def _show_unread(summary: "Summary") -> None:
    from whodoes.crawl.unread import STOPPED

    unread = [site for site in summary.unread_sites if set(site.reasons) != {STOPPED}]
    for site in unread[:_MAX_SITES]:
        say(str(site))
    if more := unread[_MAX_SITES:]:
        say(f"The same goes for {count(len(more), 'more site')}, which `whodoes status` lists.")
    if unread:
        say("The records of unread pages are kept, and the next run tries those pages again.")


def _next_steps(status: "Status") -> list[str]:
    if status.top_concepts:
        query = quoted(status.top_concepts[0][0].lower())
        return [f"search {query}", "export --by provider -o providers.csv", "review", "status"]
    return ["export --all -o records.csv", "status"] if status.records else ["status"]
