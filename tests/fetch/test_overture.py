"""The makers' reader against Parquet files on loopback, and the cache of areas."""

import os
import time

import pytest
from overturemaps import core
from pyarrow import RecordBatchReader
from pyarrow.parquet import read_table

from tests.support.places import overture_on_loopback, place
from whodoes import FetchSettings
from whodoes.errors import UnavailableError, UsageError
from whodoes.fetch import overture
from whodoes.geo import Box

TOWN, CENTRE = Box(151.3, -35.7, 151.7, -35.3), Box(151.4, -35.6, 151.6, -35.4)
PLACES = [place("Near", "dentist", 1), place("Edge", "bakery", 20), place("Far", "dentist", 90)]


@pytest.fixture
def service(monkeypatch, tmp_path):
    monkeypatch.setattr(overture, "cache_folder", lambda: tmp_path)
    with overture_on_loopback(monkeypatch, PLACES) as server:
        yield server


def get(box, seen=None, **settings):
    on_rows = (lambda *counts: seen.append(counts)) if seen is not None else lambda *_: None
    return overture.area_file(box, FetchSettings(**settings), on_rows)


def names(path):
    return [row["primary"] for row in read_table(path)["names"].to_pylist()]


def age(path, days):
    os.utime(path, (then := time.time() - days * 86_400, then))


def test_an_area_is_downloaded_once_and_serves_those_inside_it(service):
    path = get(TOWN, seen := [])
    assert (names(path), seen) == (["Near", "Edge"], [(2, 2)])
    service.hits.clear()
    assert (get(TOWN), get(CENTRE, proxy="http://127.0.0.1:1"), service.hits) == (path, path, [])
    assert names(get(Box(10, 10, 11, 11))) == []


@pytest.mark.parametrize("is_given", [True, False])
def test_every_request_goes_through_a_proxy(service, monkeypatch, is_given):
    for name in ("no_proxy", "NO_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    proxy = overture.STORE_URL
    monkeypatch.setenv("HTTP_PROXY", "" if is_given else proxy)
    assert names(get(TOWN, proxy=proxy if is_given else None)) == ["Near", "Edge"]
    assert [hit for hit in service.hits if not hit.startswith("http://")] == []


def test_an_old_copy_is_renewed_or_stands_in_with_a_warning(service, caplog):
    age(path := get(TOWN), 31)
    assert get(TOWN).stat().st_mtime > time.time() - 60
    age(path, 31)
    service.files.clear()
    assert get(TOWN) == path
    assert "Cannot read Overture's places" in caplog.text


def test_a_download_that_breaks_off_is_not_kept(service, monkeypatch, tmp_path):
    def open_then_fail(*arguments, **query):
        reader = real(*arguments, **query)

        def batches():
            yield from reader
            raise OSError("connection reset")

        return RecordBatchReader.from_batches(reader.schema, batches())

    real = core.record_batch_reader
    monkeypatch.setattr(core, "record_batch_reader", open_then_fail)
    with pytest.raises(UnavailableError, match="connection reset"):
        get(TOWN)
    assert not list(tmp_path.glob("places/*"))


def test_the_cache_drops_its_oldest_areas(service, monkeypatch):
    age(old := get(CENTRE), 1)
    monkeypatch.setattr(overture, "MAX_CACHE_BYTES", old.stat().st_size + 10)
    assert [get(TOWN)] == list(old.parent.iterdir())


def test_what_cannot_be_downloaded_is_refused_and_leaves_nothing(service, monkeypatch, tmp_path):
    monkeypatch.setattr(overture, "MAX_PLACES", 1)
    with pytest.raises(UsageError, match="has 2 places"):
        get(TOWN)
    monkeypatch.setattr(core, "_cached_stac_catalog", None)
    monkeypatch.setattr(core, "STAC_CATALOG_URL", "http://127.0.0.1:1/catalog.json")
    with pytest.raises(UnavailableError, match=r"refused.*give a file with `source`"):
        get(TOWN)
    assert not list(tmp_path.glob("places/*"))
