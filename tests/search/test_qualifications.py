"""The qualifying fields through a whole catalog: sources, filters, changes and forgetting."""

import csv
import io
import json

import pytest

from tests.support.catalogs import Workspace
from tests.support.directory import name
from tests.support.named_hosts import through
from tests.support.server import Site
from tests.support.web import running
from whodoes import edit_catalog, export_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.changes import list_changes
from whodoes.errors import UsageError
from whodoes.model import QUALIFYING
from whodoes.pipeline.forgetting import find_removal, remove
from whodoes.search import Filters

KESTREL = "Kestrel Haulage"
RULES = '[[site]]\nurl = "kestrel.example/*"\ncustom."Fleet size" = ".fleet"\n'


def own_page(body):
    return f"""<html lang="en"><title>{KESTREL}</title><nav><a href="/about">About us</a>
    <a href="/quality">Quality</a> <a href="/contact">Contact</a></nav><main>{body}</main>
    <footer>© 2024 {KESTREL}</footer></html>"""


def pages(certified="ISO 9001:2015"):
    details = ["<p>4.8 (3 reviews)</p><p>Founded: 2015</p>", "<p>3.1 (40 reviews)</p>", ""]
    firms = [*zip(map(name, range(3)), details, strict=True)]
    firms.append(("K. H. Cold Chain", "<p>USDOT 2841193</p><p>4.6 (9 reviews)</p><p>Est. 2001</p>"))
    cards = "".join(
        f"""<div class="card"><h3>{firm}</h3><p>Refrigerated freight from depot {n}.</p>
        <p>{n + 1} Dock Street, Portland, ME 04101</p><p>(207) 555-01{n:02}</p>{more}</div>"""
        for n, (firm, more) in enumerate(firms)
    )
    offer = "<p>We offer refrigerated freight and cold storage for food producers in Maine.</p>"
    return {
        "http://guide.example/": f'<html lang="en"><h1>Freight companies</h1>{cards}</html>',
        "http://kestrel.example/": own_page(f"<h1>{KESTREL}</h1>{offer}"),
        "http://kestrel.example/about": own_page(
            f'<h1>About us</h1>{offer}<p>Founded in 1987</p><p class="fleet">40 zeppelins</p>'
        ),
        "http://kestrel.example/quality": own_page(f"<p>Certified to {certified}</p>"),
        "http://kestrel.example/contact": own_page(
            "<h1>Contact</h1><p>90 Mill Road, Auburn, ME 04210</p><p>Phone: (207) 555-0103</p>"
            "<p>USDOT# 2841193</p><p>VAT DE136695976</p>"
        ),
    }


def crawl(work, proxy, **settings):
    (rules := work.folder / "rules.toml").write_text(RULES)
    seeds = "http://guide.example/", "http://kestrel.example/"
    work.crawl(*seeds, fetch=through(proxy), rules=rules, **settings)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    work, proxy = Workspace(tmp_path_factory.mktemp("qualified")), Site(pages())
    try:
        crawl(work, proxy)
    finally:
        proxy.close()
    with running(work.db, work.folder / "state") as app:
        yield work, app.client("reviewer")


def providers(work, **filters):
    export_catalog(file := io.BytesIO(), work.db, by="provider", filters=Filters(**filters))
    return [json.loads(line) for line in file.getvalue().splitlines()]


def who(found):
    return sorted(KESTREL if each["register_numbers"] else each["name"] for each in found)


def test_a_number_joins_two_names_and_each_value_has_its_page(crawled):
    work, client = crawled
    [firm] = providers(work, has="USDOT")
    assert {source["name"] for source in firm["sources"]} == {KESTREL, "K. H. Cold Chain"}
    assert (firm["founded"], firm["rating"], firm["review_count"]) == (1987, 4.6, 9)
    facts = client.get(f"/api/providers/{firm['id']}").json()["provenance"]["fields"]
    shown = {x: facts[x][0]["sources"][0]["url"] for x in ("certifications", "rating", "custom")}
    assert shown == {
        "certifications": "http://kestrel.example/quality",
        "rating": "http://guide.example/",
        "custom": "http://kestrel.example/about",
    }
    export_catalog(
        path := work.folder / "out.csv",
        work.db,
        filters=Filters(has="fleet size", include_unmatched=True),
    )
    rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
    assert {row["Fleet size"] for row in rows} == {"40 zeppelins", ""}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"certified": "iso9001:2015", "min_rating": 4.5}, [KESTREL]),
        ({"certified": ["ISO", "ISO 14001"]}, []),
        ({"min_rating": 4.7}, [name(0)]),
        ({"founded_by": 1990}, [KESTREL]),
        ({"has": "founded", "in_language": "English"}, [KESTREL, name(0)]),
        ({"in_language": "de"}, []),
        ({"has": "ABN"}, []),
        ({"custom": "fleet size=Zeppelins"}, [KESTREL]),
    ],
)
def test_filters_agree_in_exports_and_searches(crawled, filters, expected):
    work, client = crawled
    assert who(providers(work, **filters)) == sorted(expected)
    hits = client.get("/api/search", params={"by": "provider", **filters}).json()["results"]
    assert who(hits) == sorted(expected)


@pytest.mark.parametrize("query", ["DE 136 695 976", "vat de136695976", "2841193", "zeppelins"])
def test_a_number_or_a_custom_value_is_found_by_searching(crawled, query):
    hits = (
        crawled[1]
        .get("/api/search", params={"by": "provider", "q": query, "all": 1})
        .json()["results"]
    )
    assert who(hits[:1]) == [KESTREL]


@pytest.mark.parametrize(
    "filters", [{"has": "flet"}, {"custom": "fleet"}, {"min_rating": 8}, {"in_language": "?"}]
)
def test_a_filter_that_nothing_could_pass_is_refused(crawled, filters):
    with pytest.raises(UsageError):
        providers(crawled[0], **filters)


def test_the_search_page_filters_and_shows_them(crawled):
    form = {"certified": "ISO 9001", "min_rating": "", "founded_by": "", "in_language": ""}
    page = crawled[1].get("/", params=form).text
    assert "Remove the filter Certified: ISO 9001" in page
    assert "4.6 of 5" in page
    assert name(0) not in page


@pytest.mark.sqlite
def test_the_terminal_filters_and_a_correction_is_checked(work, serve, cli):
    crawl(work, serve(pages()))
    firm = work.record(name(2))["id"]
    with edit_catalog(work.db) as editor:
        with pytest.raises(UsageError, match="valid number"):
            editor.correct(firm, "register_numbers", ["ABN 51 824 753 557"])
        editor.correct(firm, "register_numbers", ["abn 51 824 753 556"])
    shown = cli("search", "--has", "ABN", "--json")
    assert json.loads(shown.stdout)["register_numbers"] == ["ABN 51824753556"]


def changes(work):
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        return [change.fields for change in list_changes(connection)]


def test_only_news_is_a_change_and_all_is_forgotten(work, serve):
    proxy = serve(pages())
    crawl(work, proxy)
    # As an earlier release stored them.
    for record in work.records():
        if record["site"] == "guide.example":
            work.plant(record["id"], **dict.fromkeys(QUALIFYING))
    proxy.pages |= {url: f"{html} " for url, html in pages("ISO 14001").items()}
    crawl(work, proxy, refresh=True)
    assert changes(work) == [{"certifications": (["ISO 9001"], ["ISO 14001"])}]
    assert who(providers(work, certified="ISO 14001", min_rating=4)) == [KESTREL]
    assert providers(work, certified="ISO 9001") == []
    firm = providers(work, has="VAT")[0]["id"]
    with Catalog(work.db) as catalog:
        remove(catalog, find_removal(catalog, str(firm)))
    assert providers(work, has="register_numbers") == []
    assert not [x for x in (b"2841193", b"136695976", b"zeppelins") if x in work.stored_bytes()]
