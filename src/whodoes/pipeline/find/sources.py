"""The open places in a circle, from Overture or from a file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from whodoes.crawl.settings import CrawlSettings
from whodoes.errors import Command, FileError
from whodoes.extract import find_reader
from whodoes.extract.api import stream_records
from whodoes.extract.columns.choices import Choices, with_choices
from whodoes.extract.reader import RawDocument
from whodoes.fetch.overture import area_file
from whodoes.fetch.response import FetchError
from whodoes.fetch.saved import SavedList, saved_content
from whodoes.geo import Circle, km_between
from whodoes.geo.geocoding import record_positions
from whodoes.model import Record
from whodoes.pipeline.progress import OnProgress, Progress

OVERTURE_URL = "https://overturemaps.org/"

_BATCH = 2_000


class Area:
    """Reads a source once, and counts what it leaves out. A bad source fails at once."""

    def __init__(
        self,
        circle: Circle,
        source: Path | None,
        stored_as: Path | None,
        choices: Choices,
        settings: CrawlSettings,
        on_progress: OnProgress,
    ) -> None:
        def downloaded(done: int, total: int) -> None:
            on_progress(Progress("downloading", done=done, total=total))

        self.circle, self.source, self._on_progress = circle, stored_as or source, on_progress
        self.url = self.source.resolve().as_uri() if self.source else OVERTURE_URL
        region, fetch = settings.region, settings.fetch
        self.counts: Counter[str] = Counter()
        """Of the places "read", those "inside" and open, "closed" and "unplaced"."""
        files = [source] if source else [area_file(b, fetch, downloaded) for b in circle.boxes]
        self._records = chain.from_iterable(
            _records(file, region, choices, is_cached=not source) for file in dict.fromkeys(files)
        )
        self._first = list(islice(self._records, _BATCH))
        if source and not self._first:
            raise FileError(
                "%s lists no businesses. See what %s reads.", source, Command("extract")
            )

    def batches(self) -> Iterator[list[tuple[Record, float]]]:
        """Yield the places in the circle, each with its distance in kilometres."""
        batch, self._first = self._first, []
        while batch:
            self.counts["read"] += len(batch)
            inside = []
            for record, position in zip(batch, record_positions(batch), strict=True):
                if not position:
                    self.counts["unplaced"] += 1
                elif (km := km_between(self.circle, position)) <= self.circle.km:
                    self.counts["closed" if record.closed else "inside"] += 1
                    inside += [] if record.closed else [(replace(record, url=self.url), km)]
            self._on_progress(Progress("choosing", done=self.counts["read"]))
            yield inside
            batch = list(islice(self._records, _BATCH))


def _records(path: Path, region: str | None, choices: Choices, is_cached: bool) -> Iterator[Record]:
    if not path.is_file():
        raise FileError(f"There is no file at {path}. Check the path.")
    try:
        if not (file := saved_content(path, find_reader)):
            raise FileError(
                f"{path} is in no format that can be read. Give a table, JSON or a map."
            )
        kind = with_choices(file.headers["content-type"], choices)
        url = OVERTURE_URL if is_cached else file.url
        body, opener = (b"", file.opener) if isinstance(file, SavedList) else (file.body, None)
        yield from stream_records(RawDocument(body, url, kind, region, opener=opener))
    except (FetchError, FileError) as error:
        if is_cached:
            path.unlink(missing_ok=True)
            raise FileError("The copy of this area was damaged. Run this again.") from error
        if isinstance(error, FileError):
            raise
        raise FileError(f"Cannot read {path}: {error}.") from error
