"""The main job on saved pages of real directories, served on loopback."""

import gzip
import re

import pytest

from tests.support.directory import page
from tests.support.server import Reply
from whodoes import search_catalog


@pytest.mark.long
@pytest.mark.slow
def test_real_listings_become_a_searchable_list_under_naics(outside_data, serve, work):
    saved = {
        f"/{path.name}": Reply(
            gzip.decompress(path.read_bytes()), headers={"Content-Type": "text/html"}
        )
        for path in sorted((outside_data / "pages" / "listings").glob("*.html.gz"))
    }
    # The pages that mention none of the trades would only add time.
    trades = re.compile(rb"(?i)plumb|movers|flight|aviation")
    saved = {path: reply for path, reply in saved.items() if trades.search(reply.body)}
    index = "".join(f'<p><a href="{path}/">{number}</a>' for number, path in enumerate(saved))
    site = serve({"/": page(index)} | {f"{path}/": reply for path, reply in saved.items()})
    naics = outside_data / "labels" / "naics2022-index" / "concepts.csv"
    work.crawl(site, ontology=naics, matcher="semantic", max_depth=1)
    for query, code in (("plumber", "238220"), ("movers", "484210"), ("flight school", "611512")):
        found = search_catalog(query, work.db, limit=10)
        right = [entry for entry in found if code in (match.concept_id for match in entry.matches)]
        assert len(right) >= 7, query
    assert all(entry.record.phones for entry in search_catalog("plumber", work.db, limit=10))
