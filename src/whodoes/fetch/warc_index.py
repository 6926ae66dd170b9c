"""Finding each URL's latest capture in WARC and WACZ files (WARC 1.1, sections 5 and 6.7)."""

import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from whodoes.errors import FileError
from whodoes.fetch.warc_records import DamagedError, RecordPosition, WarcRecord, read_records
from whodoes.files import ZIP_FAULTS
from whodoes.urls import resolve

log = logging.getLogger(__name__)

POST_DIGEST = "Whodoes-Post-Digest"
"""Tells apart the answers that one URL gave to different POST bodies."""

_STATUS_LINE = re.compile(rb"HTTP/[0-9.]+ +([0-9]{3})\b")
_WACZ_MEMBER = re.compile(r"archive/.+\.warc(?:\.gz)?")
_HEAD = 64
_UNDATED = datetime.min.replace(tzinfo=UTC)


class Archive(NamedTuple):
    """A WARC file, on its own or inside a WACZ."""

    path: Path
    member: str | None = None

    def records(self, keep: int, start: RecordPosition | None = None) -> Iterator[WarcRecord]:
        """Yield the records up to any damage, each with the first `keep` bytes of its block."""
        path = self.path
        try:
            with ExitStack() as stack:
                file: BinaryIO = stack.enter_context(path.open("rb"))
                if self.member:
                    file = cast(
                        "BinaryIO", stack.enter_context(zipfile.ZipFile(file).open(self.member))
                    )
                yield from read_records(file, keep, start)
        except OSError as error:
            raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        except ZIP_FAULTS as error:
            raise FileError(f"{path} is a damaged WACZ file. Make or fetch it again.") from error
        except DamagedError as damage:
            if damage.place == RecordPosition() and not damage.torn:
                raise FileError(
                    f"{path} is not a WARC file. Give a .warc, .warc.gz or .wacz."
                ) from damage
            if keep <= _HEAD:  # only while indexing, so that it is said once
                log.warning("%s %s: read up to byte %d.", path, damage, damage.place.offset)


def wacz_members(path: Path) -> list[Archive]:
    """Return the WARC files in a WACZ, or none for any other file."""
    try:
        with path.open("rb") as file:
            names = zipfile.ZipFile(file).namelist() if file.read(2) == b"PK" else []
    except ZIP_FAULTS:
        return []
    return [Archive(path, name) for name in sorted(names) if _WACZ_MEMBER.fullmatch(name)]


@dataclass(frozen=True, slots=True)
class Capture:
    """Where an answer is stored. For a revisit, that is the record that has the body."""

    archive: Archive
    place: RecordPosition
    date: datetime
    status: int

    @property
    def rank(self) -> tuple[bool, datetime]:
        """An answer that says only "not now" stands only where there is no other."""
        return self.status < 500 and self.status != 429, self.date


CaptureKey = tuple[str, str | None]
"""A URL, and the digest of the body if whodoes itself sent a POST."""


def latest_captures(
    paths: Iterable[Path], *, skip_unreadable: bool = False
) -> dict[CaptureKey, Capture]:
    """Return each URL's latest answer to a GET, by `WARC-Date` and then by position."""
    index = _Index()
    for path in paths:
        for archive in wacz_members(path) or [Archive(path)]:
            try:
                for record in archive.records(_HEAD):
                    index.add(archive, record)
            except FileError as error:
                if not skip_unreadable:
                    raise
                index.drop(archive)
                log.warning("Skipped %s: %s.", path, str(error).rstrip("."))
    return index.latest()


def status_of(record: WarcRecord) -> int | None:
    if record.fields.get("warc-type") == "resource":  # a body without its HTTP headers
        return 200
    line = _STATUS_LINE.match(record.block)
    return int(line[1]) if line and record.fields.get("warc-type") == "response" else None


class _Answer(NamedTuple):
    key: CaptureKey
    ids: tuple[str, ...]
    """Its record's own, and those of the records that it names as concurrent."""
    capture: Capture
    refers_to: tuple[str, ...] | None
    """For a revisit, the names under which its original may be found, the surest first."""


class _Index:
    def __init__(self) -> None:
        self._answers: list[_Answer] = []
        self._originals: dict[str, Capture] = {}
        self._not_get: set[str] = set()
        self._unlinked_post: str | None = None
        """The URL of the record before, if that was a request of this kind with no links."""

    def add(self, archive: Archive, record: WarcRecord) -> None:
        fields = record.fields
        if not (url := _url(fields.get("warc-target-uri", ""))):
            return
        own_id, date = fields.get("warc-record-id", ""), _date(fields.get("warc-date", ""))
        linked = re.findall(r"<[^>]*>", fields.get("warc-concurrent-to", ""))
        ids = (own_id, *linked) if own_id else (*linked,)
        follows_post, self._unlinked_post = self._unlinked_post == url, None
        if fields.get("warc-type") == "request":
            if record.block and not record.block.startswith(b"GET "):
                self._not_get.update(ids)
                self._unlinked_post = None if linked else url
            return
        if follows_post and not linked:
            return
        key, digest = (url, fields.get(POST_DIGEST.lower())), fields.get("warc-payload-digest", "")
        capture = Capture(archive, record.place, date, status_of(record) or 0)
        if fields.get("warc-type") == "revisit":
            target = _url(fields.get("warc-refers-to-target-uri", "")) or url
            names = [fields.get("warc-refers-to", ""), digest]
            names.append(f"{target} {_date(fields.get('warc-refers-to-date', ''))}")
            self._answers.append(_Answer(key, ids, capture, (*filter(None, names),)))
        elif capture.status not in (0, 304):
            self._answers.append(_Answer(key, ids, capture, None))
            names = [own_id, f"{url} {date}", digest if capture.status == 200 else ""]
            for name in filter(None, names):
                self._originals[name] = capture

    def drop(self, archive: Archive) -> None:
        self._answers = [each for each in self._answers if each.capture.archive != archive]
        self._originals = {k: v for k, v in self._originals.items() if v.archive != archive}

    def latest(self) -> dict[CaptureKey, Capture]:
        chosen: dict[CaptureKey, Capture] = {}
        for key, ids, capture, refers_to in self._answers:
            if not self._not_get.isdisjoint(ids):
                continue
            if refers_to is not None:
                if not (name := next(filter(self._originals.__contains__, refers_to), None)):
                    continue
                capture = replace(self._originals[name], date=capture.date)
            if key not in chosen or capture.rank >= chosen[key].rank:
                chosen[key] = capture
        return chosen


def _url(text: str) -> str | None:
    return resolve(text.strip("<>"), "")  # WARC 1.0's grammar has the brackets


def _date(text: str) -> datetime:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        return _UNDATED
    return date if date.tzinfo else date.replace(tzinfo=UTC)
