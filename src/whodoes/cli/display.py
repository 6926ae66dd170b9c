"""Printing records, providers and summaries in a terminal."""

import logging
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from whodoes.cli.console import cli_wording, count, printable, say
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


def trouble_of(site: "SiteReport") -> list[str]:
    from whodoes.crawl.site_advice import advice_on

    return list(advice_on(site, cli_wording))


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
        notes
        for site in status.sites
        # Sampling is usual, and no trouble by itself.
        if len(notes := trouble_of(site)) > bool(site.left_unsampled)
    ]:
        say()
        for note in chain.from_iterable(troubled[:_MAX_SITES]):
            paragraph(note, indent=0)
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
