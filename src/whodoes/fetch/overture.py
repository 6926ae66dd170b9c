"""Downloading an area of Overture's places with the makers' package, and caching it."""

import json
import logging
import os
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

from yarl import URL

from whodoes.errors import (
    NOT_BAD_INPUT,
    Setting,
    UnavailableError,
    UsageError,
    WhodoesError,
    missing_extra,
)
from whodoes.fetch.http import Proxies
from whodoes.fetch.settings import FetchSettings
from whodoes.files import cache_folder, replacing
from whodoes.geo import Box

log = logging.getLogger(__name__)

MAX_PLACES = 2_000_000
FRESH_DAYS = 30
"""Overture publishes a release each month."""
KEPT_DAYS = 180
"""Until then, an older copy stands in when the service cannot be reached."""
MAX_CACHE_BYTES = 2**30

_REGION = "us-west-2"
STORE_URL = f"https://s3.{_REGION}.amazonaws.com"
_DAY = 86_400
_NAME = re.compile("_".join([r"(-?\d+\.\d+)"] * 4) + r"\.parquet")
_MARGIN = 0.001
"""In degrees. A file's name is rounded, and must not claim more than the file holds."""


class _Copy(NamedTuple):
    path: Path
    box: Box
    days: float
    size: int


class _Answer(NamedTuple):
    release: str
    places: int
    read: Callable[[], Any]
    """Starts the download, and returns a reader of record batches."""


def area_file(box: Box, settings: FetchSettings, on_rows: Callable[[int, int], None]) -> Path:
    """Return a Parquet file that holds the places of a box, and perhaps more.

    `on_rows` is told how many places have been downloaded, and of how many.
    """
    folder = cache_folder() / "places"
    covering = [copy for copy in _copies(folder) if _covers(copy.box, box)]
    if fresh := [copy for copy in covering if copy.days < FRESH_DAYS]:
        copy = min(fresh, key=lambda copy: copy.size)
        log.info("Using the copy of this area from Overture, %s.", _age(copy))
        return copy.path
    try:
        path = _download(box, folder, settings, on_rows)
    except UnavailableError as error:
        if not covering:
            raise
        log.warning("%s Using the copy of this area, %s.", error, _age(covering[0]))
        return covering[0].path
    _evict(folder, path)
    return path


def _age(copy: _Copy) -> str:
    return time.strftime("downloaded on %Y-%m-%d", time.localtime(time.time() - copy.days * _DAY))


def _copies(folder: Path) -> list[_Copy]:
    """Return the cached areas, the newest first."""
    found = []
    for path in folder.glob("*.parquet"):
        with suppress(OSError):  # another process may have evicted it
            if named := _NAME.fullmatch(path.name):
                state, box = path.stat(), Box(*map(float, named.groups()))
                found.append(_Copy(path, box, (time.time() - state.st_mtime) / _DAY, state.st_size))
    return sorted(found, key=lambda copy: copy.days)


def _covers(outer: Box, inner: Box) -> bool:
    is_wider = outer.west <= inner.west and inner.east <= outer.east
    return is_wider and outer.south <= inner.south and inner.north <= outer.north


def _evict(folder: Path, kept: Path) -> None:
    total = 0
    for copy in _copies(folder):
        total += copy.size
        if copy.path != kept and (total > MAX_CACHE_BYTES or copy.days > KEPT_DAYS):
            with suppress(OSError):
                copy.path.unlink()
    for draft in folder.glob(".*.part"):  # left by a killed download
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _DAY:
                draft.unlink()


def _download(
    box: Box, folder: Path, settings: FetchSettings, on_rows: Callable[[int, int], None]
) -> Path:
    try:
        import overturemaps  # noqa: F401
        from pyarrow.parquet import ParquetWriter
    except ImportError as error:
        raise missing_extra("Reading Overture's places", "places") from error
    proxy = Proxies(settings.proxy).for_url(URL(STORE_URL))
    # The data is public. Amazon's library must not ask the local network who we are.
    os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
    signs = (-1, -1, 1, 1)
    edges = [round(edge + sign * _MARGIN, 3) for edge, sign in zip(box, signs, strict=True)]
    path = folder / ("_".join(f"{edge:.3f}" for edge in edges) + ".parquet")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        advice = "Set WHODOES_CACHE to another folder."
        raise UnavailableError(f"Cannot write {folder}: {error.strerror}. {advice}") from error
    with _asking_overture():
        area, timeout, done = Box(*edges), settings.timeout, 0
        release, total, read = _ask_through(proxy, area, timeout) if proxy else _ask(area, timeout)
        if total > MAX_PLACES:
            raise UsageError(
                "Overture has %s places around there, and the limit is %s. Give a smaller %s.",
                *(f"{total:,}", f"{MAX_PLACES:,}", Setting("within")),
            )
        log.info("Downloading %s places of Overture's release %s.", f"{total:,}", release)
        if (reader := read()) is None:
            raise OSError("its files cannot be opened")
    with replacing(path) as file, ParquetWriter(file, reader.schema, compression="zstd") as out:
        while (batch := _next_batch(reader)) is not None:
            if batch.num_rows:
                out.write_batch(batch)
            on_rows(done := done + batch.num_rows, total)
    return path


def _ask(box: Box, timeout: float) -> _Answer:
    from overturemaps import core

    query: dict[str, Any] = {"bbox": tuple(box), "release": core.get_latest_release()}
    query |= dict.fromkeys(("connect_timeout", "request_timeout"), timeout)
    read = partial(core.record_batch_reader, "place", **query)
    return _Answer(query["release"], core.count_rows("place", **query), read)


def _ask_through(proxy: URL, box: Box, timeout: float) -> _Answer:
    """Read the same files with Arrow alone, since the makers' reader goes past any proxy."""
    from overturemaps.core import STAC_CATALOG_URL
    from pyarrow.dataset import dataset, field
    from pyarrow.fs import S3FileSystem

    opener = build_opener(ProxyHandler(dict.fromkeys(("http", "https"), str(proxy))))
    with opener.open(STAC_CATALOG_URL, timeout=timeout) as response:
        release = json.load(response)["latest"]
    login = {"username": proxy.user or "", "password": proxy.password or ""}
    store = S3FileSystem(
        anonymous=True,
        region=_REGION,
        endpoint_override=STORE_URL,
        connect_timeout=timeout,
        request_timeout=timeout,
        proxy_options={"scheme": proxy.scheme, "host": proxy.host, "port": proxy.port, **login},
    )
    folder = f"overturemaps-{_REGION}/release/{release}/theme=places/type=place"
    inside = (field("bbox", "xmin") < box.east) & (field("bbox", "xmax") > box.west)
    inside &= (field("bbox", "ymin") < box.north) & (field("bbox", "ymax") > box.south)
    places = dataset(folder, filesystem=store).filter(inside)
    return _Answer(release, places.count_rows(), lambda: places.scanner().to_reader())


def _next_batch(reader: Iterator[Any]) -> Any:
    with _asking_overture():  # a lost connection is an OSError, as a full disk is
        return next(reader, None)


@contextmanager
def _asking_overture() -> Iterator[None]:
    """Turn the package's warnings into ours, and its errors too: some are a bare `Exception`."""
    with warnings.catch_warnings(), redirect_stdout(sys.stderr):
        warnings.showwarning = lambda message, *_, **__: log.warning("Overture: %s", message)
        try:
            yield
        except (*NOT_BAD_INPUT, WhodoesError, MemoryError):
            raise
        except Exception as error:
            raise UnavailableError(
                "Cannot read Overture's places: %s. Check the connection, or give a file with %s.",
                " ".join(str(error).split())[:200].rstrip("."),
                Setting("source"),
            ) from error
