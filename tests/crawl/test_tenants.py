"""Tenants of one platform as providers' websites, and as saved pages."""

import pytest

from tests.support.directory import TRADES, card, listing, name
from tests.support.named_hosts import home, requested, through
from whodoes import catalog_status, import_pages

platforms = pytest.mark.parametrize(
    "address",
    ["http://host.example/view/{}/", "http://{}.builder.example/", "http://{}.weebly.com/"],
)


@platforms
def test_every_provider_on_one_builder_is_visited(serve, work, address):
    websites = [address.format(letter) for letter in "abcd"]
    pages = {url: home(name(n), n) for n, url in enumerate(websites)}
    pages["http://guild.example/"] = listing([card(n, website=w) for n, w in enumerate(websites)])
    web = serve(pages)
    work.crawl("http://guild.example/", fetch=through(web), visit_providers=True)
    assert sorted(requested(web)) == sorted(pages)
    assert len({record["provider_id"] for record in work.records()}) == 4


@platforms
def test_saved_pages_of_one_platform_stay_apart(work, tmp_path, address):
    (folder := tmp_path / "saved").mkdir()
    websites = [address.format(letter) for letter in "abc"]
    for n, firm in enumerate(["Smith Freight", "Smith Freight Lines", "Smith Cold Freight"]):
        for path in ("contact", ""):
            note = f"<!-- saved from url=(0030){websites[n]}{path} -->"
            (folder / f"{n}{path}.html").write_text(note + home(firm, n), encoding="utf-8")
    import_pages(folder, TRADES, work.db, matcher="fast")
    records = work.records()
    assert sorted((r["website"], len(r["phones"])) for r in records) == [(w, 1) for w in websites]
    assert len({record["provider_id"] for record in records}) == 3
    assert len(catalog_status(work.db).sites) == 3
