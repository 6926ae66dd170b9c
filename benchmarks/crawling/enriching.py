"""How well `enrich` does on saved company sites that are given as a vendor list.

WHODOES_TEST_DATA holds the sites, and the NAICS concepts in labels/naics2022-index/.
"""

import csv
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import data_folder, print_row, run_parts
from benchmarks.crawling.saved_sites import Truth, bare_host, read_truths, serving, start_url
from tests.support.server import Site
from whodoes import CrawlSettings, FetchSettings, enrich_list, export_catalog, run_crawl
from whodoes.providers.contacts import same_phone, share_a_phone


def _companies() -> list[Truth]:
    return [truth | truth["providers"][0] for truth in read_truths() if truth["kind"] == "company"]


def _naics() -> Path:
    return data_folder("labels") / "naics2022-index" / "concepts.csv"


def _settings(proxy: Site) -> CrawlSettings:
    return CrawlSettings(delay=0, fetch=FetchSettings(proxy=proxy.origin))


def _enriched(truths: Sequence[Truth], names: Sequence[str]) -> tuple[list[Any], int]:
    with serving(truths) as proxy, TemporaryDirectory() as folder:
        with (path := Path(folder, "vendors.csv")).open("w", encoding="utf-8", newline="") as file:
            rows = zip(names, map(start_url, truths), strict=True)
            csv.writer(file).writerows([("Vendor", "Website"), *rows])
        result = enrich_list(path, _naics(), Path(folder, "catalog.db"), settings=_settings(proxy))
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
    with serving(truths) as proxy, TemporaryDirectory() as folder:
        db, path = Path(folder, "catalog.db"), Path(folder, "providers.jsonl")
        run_crawl(map(start_url, truths), _naics(), db, settings=_settings(proxy))
        export_catalog(path, db, by="provider")
        found = map(json.loads, path.read_bytes().splitlines())
        ordered = sorted(found, key=lambda provider: bool(provider["headlines"]))
        by_host = {bare_host(source["url"]): each for each in ordered for source in each["sources"]}
        _score(
            "crawl", truths, [by_host.get(bare_host(start_url(x))) for x in truths], len(proxy.hits)
        )


if __name__ == "__main__":
    run_parts(__doc__, vendors, strangers, crawl)
