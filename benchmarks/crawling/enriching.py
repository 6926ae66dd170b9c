"""How well `enrich` does on saved company sites that are given as a vendor list.

WHODOES_TEST_DATA holds sites/NAME.tar.xz, with each site's truth in NAME.json, and the NAICS
concepts in labels/naics2022-index/. A proxy on loopback serves the sites, and forwards nothing.
"""

import csv
import json
import mimetypes
import re
import tarfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urlsplit

from benchmarks.common import data_folder, print_row, run_parts
from tests.support.server import Reply, Site, redirect
from whodoes import CrawlSettings, FetchSettings, enrich_list, export_catalog, run_crawl
from whodoes.providers.contacts import same_phone, share_a_phone

Truth = dict[str, Any]


def _companies() -> list[Truth]:
    paths = sorted(data_folder("sites").glob("*.json"))
    truths = [json.loads(path.read_text("utf-8")) | {"path": path} for path in paths]
    return [truth | truth["providers"][0] for truth in truths if truth["kind"] == "company"]


def _naics() -> Path:
    return data_folder("labels") / "naics2022-index" / "concepts.csv"


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _url(truth: Truth) -> str:
    return f"http://{truth['host']}{truth['start']}"


@contextmanager
def _serving(truths: Sequence[Truth]) -> Iterator[tuple[Site, CrawlSettings]]:
    """Serve each site as a static host would, with its links to itself in plain HTTP."""
    files: dict[tuple[str, str], bytes] = {}
    for truth in truths:
        host = _host(_url(truth))
        itself = re.compile(rb"(?i)https?:(\\?/\\?/)(?:www\.)?%s\b" % re.escape(host).encode())
        with tarfile.open(truth["path"].with_suffix(".tar.xz")) as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    plain = itself.sub(rb"http:\g<1>" + truth["host"].encode(), file.read())
                    files[host, f"/{member.name}"] = plain

    def answer(request: BaseHTTPRequestHandler) -> Reply:
        host, path = _host(request.path), unquote(urlsplit(request.path).path)
        for name in (path, f"{path}.html", f"{path}index.html"):
            if (body := files.get((host, name))) is not None:
                kind = mimetypes.guess_type(name)[0] or "text/plain"
                return Reply(body, 200, {"Content-Type": kind})
        is_folder = (host, f"{path}/index.html") in files
        return redirect(f"{urlsplit(request.path).path}/", 301) if is_folder else Reply("", 404)

    proxy = Site({"*": answer})
    try:
        yield proxy, CrawlSettings(delay=0, fetch=FetchSettings(proxy=proxy.origin))
    finally:
        proxy.close()


def _enriched(truths: Sequence[Truth], names: Sequence[str]) -> tuple[list[Any], int]:
    with _serving(truths) as (proxy, settings), TemporaryDirectory() as folder:
        with (path := Path(folder, "vendors.csv")).open("w", encoding="utf-8", newline="") as file:
            rows = zip(names, map(_url, truths), strict=True)
            csv.writer(file).writerows([("Vendor", "Website"), *rows])
        result = enrich_list(path, _naics(), Path(folder, "catalog.db"), settings=settings)
        return [row.to_json() for row in result.rows], len(proxy.hits)


def _score(label: str, truths: Sequence[Truth], providers: Sequence[Any], requests: int) -> None:
    pairs = [(truth, provider or {}) for truth, provider in zip(truths, providers, strict=True)]
    phones = [
        (truth["phones"], found.get("phones", [])) for truth, found in pairs if truth["phones"]
    ]
    codes = [(truth["naics"], found.get("concepts", [])[:1]) for truth, found in pairs]
    print_row(
        "", "rows", "a right phone", "first phone right", "first code right", "requests a site"
    )
    print_row(
        label,
        f"{sum(map(bool, providers))} of {len(truths)}",
        100 * fmean(bool(share_a_phone(true, found)) for true, found in phones),
        100
        * fmean(any(same_phone(x, y) for x in true for y in found[:1]) for true, found in phones),
        100 * fmean(any(x["id"] in true for x in first) for true, first in codes),
        requests / len(truths),
    )


def vendors() -> None:
    """A list of the companies' names and websites."""
    truths = _companies()
    rows, requests = _enriched(truths, [truth["name"] for truth in truths])
    _score("enrich", truths, [row["provider"] for row in rows], requests)


def strangers() -> None:
    """The same websites, each under the name of another company of its trade."""
    truths = sorted(_companies(), key=lambda truth: str(truth["naics"]))
    rows, _ = _enriched(truths, [truth["name"] for truth in (*truths[1:], truths[0])])
    for status, number in Counter(row["status"] for row in rows).items():
        print_row(status, number)


def crawl() -> None:
    """A full crawl of the same sites, to compare with."""
    truths = _companies()
    with _serving(truths) as (proxy, settings), TemporaryDirectory() as folder:
        db, path = Path(folder, "catalog.db"), Path(folder, "providers.jsonl")
        run_crawl(map(_url, truths), _naics(), db, settings=settings)
        export_catalog(path, db, by="provider")
        found = map(json.loads, path.read_bytes().splitlines())
        ordered = sorted(found, key=lambda provider: bool(provider["headlines"]))
        by_host = {_host(source["url"]): each for each in ordered for source in each["sources"]}
        _score("crawl", truths, [by_host.get(_host(_url(x))) for x in truths], len(proxy.hits))


if __name__ == "__main__":
    run_parts(__doc__, vendors, strangers, crawl)
