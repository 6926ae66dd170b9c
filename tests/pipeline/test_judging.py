"""The kind of each site, a company's offices, and doubtful records, as their users meet them."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from openpyxl import load_workbook
from pyoxigraph import RdfFormat, Store

from tests.released.reading import exported
from tests.support.directory import card, listing, name
from tests.support.named_hosts import requested, through
from tests.support.whole_sites import (
    COMPANY,
    DIRECTORY,
    DOUBTFUL,
    MAKER,
    OFFICES,
    SURE,
    branches,
    crawl_sites,
    crawl_with_doubtful,
    host,
    make_doubtful,
)
from whodoes import Filters, catalog_status, export_catalog, reclassify, search_catalog
from whodoes.catalog import Catalog
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.providers import read_provider
from whodoes.catalog.providers.provenance import trace
from whodoes.errors import UsageError
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.pipeline.reviewer import reviewing
from whodoes.review.decisions import decided_examples, stranded_decisions
from whodoes.search import Searcher

FORMAT_1 = Path(__file__).parents[1] / "released" / "format-1"
ALL, WITH_DOUBTFUL = Filters(include_unmatched=True), Filters(include_doubtful=True)
OWNER = COMPANY.owner["name"]


def kinds(work):
    return {site.name: site.kind for site in catalog_status(work.db).sites}


def overrule(work, site, kind):
    with reviewing(work.db) as review:
        return review.decide_site(host(site), kind)


def found(work, query="", **filters):
    return [e.record.name for e in search_catalog(query, work.db, filters=Filters(**filters))]


def written(work, form, by, filters):
    file = io.BytesIO()
    export_catalog(file, work.db, format=form, by=by, filters=filters)
    if form != "xlsx":
        return file.getvalue().decode("utf-8-sig")
    return str(list(load_workbook(file).active.values))


def sparql(turtle, query):
    store = Store()
    store.load(turtle, RdfFormat.TURTLE)
    rows = store.query(query, prefixes={"s": "https://schema.org/"})
    return sorted(tuple(term.value for term in row) for row in rows)


def test_each_site_gets_its_kind_and_gives_only_its_businesses(serve, work):
    crawl_sites(serve, work, COMPANY, MAKER, DIRECTORY)
    assert kinds(work) == {host(site): site.kind for site in (COMPANY, MAKER, DIRECTORY)}
    assert work.names() == sorted([OWNER, MAKER.owner["name"], *MAKER.listed, *DIRECTORY.listed])


def test_a_companys_offices_are_its_branches_in_every_export(serve, work):
    crawl_sites(serve, work, COMPANY)
    [provider] = exported(work.db, "provider")
    assert (provider["name"], branches(provider)) == (OWNER, OFFICES)
    assert provider["phones"] == [phone for _, [phone] in OFFICES]
    assert provider["emails"] == COMPANY.owner["emails"]

    [row] = csv.DictReader(io.StringIO(written(work, "csv", "provider", ALL)))
    assert row["branches"] == " | ".join(address for address, _ in OFFICES)
    assert row["branches"] in written(work, "xlsx", "provider", ALL)
    places = "SELECT ?a ?p { ?who s:address [ s:name ?a; s:telephone ?p ] }"
    in_rdf = sparql(written(work, "turtle", "provider", ALL), places)
    assert in_rdf == sorted((address, phone) for address, [phone] in OFFICES)


def test_a_correction_of_one_office_leaves_the_others_and_outlasts_a_refresh(serve, work):
    _, refresh = crawl_sites(serve, work, COMPANY)
    key = work.record(OWNER)["id"]
    with Catalog(work.db) as catalog:
        editor, searcher = ProviderEditor(catalog), Searcher(catalog)

        def towns():
            places = searcher.records("", ALL, counts=True).counts.places
            return {place.value: place.records for place in places}

        assert towns() == {"Auburn": 1, "Bangor": 1, "Dover": 1}
        editor.correct_branch(key, 1, {"locality": "Brewer"})
        editor.correct_branch(key, 0, {"locality": "Lewiston"})
        editor.correct(key, "phones", ["+12075550110", "+12075550120", "(603) 555-0139"])
        assert towns() == {"Lewiston": 1, "Brewer": 1, "Dover": 1}
    work.sql("UPDATE pages SET digest = 0")
    refresh()
    assert branches(exported(work.db, "provider")[0]) == [
        ("31 Foundry Road, Lewiston, ME 04210", ["+12075550110"]),
        ("8 Union Street, Brewer, ME 04401", ["+12075550120"]),
        ("260 Central Avenue, Dover, NH 03820", ["+16035550139"]),
    ]
    for town, expected in {"Brewer": [OWNER], "Dover": [OWNER], "Bangor": [], "Auburn": []}.items():
        assert found(work, place=town, include_unmatched=True) == expected


@pytest.mark.sqlite
def test_an_office_whose_address_is_emptied_goes_with_its_phones(serve, work):
    crawl_sites(serve, work, COMPANY)
    with Catalog(work.db) as catalog:
        provider = ProviderEditor(catalog).correct_branch(
            work.record(OWNER)["id"], 1, {"address": ""}
        )
    assert branches(provider.to_json()) == [OFFICES[0], OFFICES[2]]


@pytest.mark.sqlite
def test_a_page_that_was_read_first_is_revised_with_no_second_fetch(serve, work):
    proxy = serve({f"http://{host(COMPANY)}{path}": html for path, html in COMPANY.pages.items()})

    contact, fetch = f"http://{host(COMPANY)}/contact", through(proxy)
    work.crawl(contact, fetch=fetch, max_pages=1)
    work.crawl(contact, f"http://{host(COMPANY)}/", fetch=fetch)
    assert requested(proxy).count(contact) == 1
    [provider] = exported(work.db, "provider")
    assert (provider["name"], branches(provider)) == (OWNER, OFFICES)


@pytest.mark.slow
def test_overruling_needs_no_fetch_and_holds_until_it_is_taken_back(serve, work):
    proxy, refresh = crawl_sites(serve, work, MAKER)
    before, requests = {r["id"]: r["name"] for r in work.records()}, len(proxy.paths)

    report = overrule(work, MAKER, "company")
    assert (report.kind, report.kind_by_person, report.records) == ("company", True, 1)
    assert (work.names(), len(proxy.paths)) == ([MAKER.owner["name"]], requests)
    assert found(work, MAKER.listed[0], include_unmatched=True) == []
    work.sql("UPDATE pages SET digest = 0")
    for read_again in (refresh, lambda: reclassify(work.db, extract=True)):
        read_again()
        assert (kinds(work)[host(MAKER)], work.names()) == ("company", [MAKER.owner["name"]])

    assert overrule(work, MAKER, "neither").records == 0
    overrule(work, MAKER, "directory")
    assert set(MAKER.listed) <= set(work.names())
    assert MAKER.owner["name"] not in work.names()

    report = overrule(work, MAKER, None)
    assert (report.kind, report.kind_by_person) == ("both", False)
    assert {r["id"]: r["name"] for r in work.records()} == before


def test_the_commands_show_and_overrule_the_kind(serve, work, cli):
    crawl_sites(serve, work, COMPANY)
    key, site = work.record(OWNER)["id"], host(COMPANY)
    assert "kind     a company's own site\n" in cli("status").stdout
    assert f"{site} is a company's own site." in cli("explain", key).stdout
    shown = cli("provider", "show", key).stdout
    assert "3 branches" in shown
    assert all(f"{address} · {phone}" in shown for address, [phone] in OFFICES)

    said = cli("review", "site", f"http://{site}/team", "neither").stdout
    assert said.startswith(f"{site} is a site that shows no business, as a person decided.")
    [report] = json.loads(cli("status", "--json").stdout)["sites"]
    assert (report["kind"], report["kind_by_person"], report["records"]) == ("neither", True, 0)
    assert "It has 1 record" in cli("review", "site", site, "auto").stdout
    assert site in cli("review", "site", site[1:], "both", exit_code=2).stderr


@pytest.mark.sqlite
def test_an_unknown_kind_or_a_blank_site_is_refused(serve, work):
    crawl_with_doubtful(serve, work)
    with reviewing(work.db) as review:
        with pytest.raises(UsageError, match="Name a site"):
            review.decide_site(" ", "both")
        with pytest.raises(UsageError, match="directory"):
            review.decide_site(work.records()[0]["site"], "directry")
    assert work.names() == SURE


def test_a_search_counts_doubtful_hits_and_gives_them_last_if_asked(serve, work):
    crawl_with_doubtful(serve, work)
    assert sorted(found(work, "refrigerated", include_unmatched=True)) == SURE
    assert found(work, "refrigerated", include_doubtful=True)[4:] == [DOUBTFUL]
    assert found(work, only_doubtful=True) == [DOUBTFUL]
    assert found(work, place="elmwick", include_doubtful=True) == [DOUBTFUL]
    assert found(work, place="Fable Bay", only_doubtful=True) == []
    with Catalog(work.db) as catalog:
        searcher = Searcher(catalog)
        counts = {word: searcher.records(word).doubtful for word in ("zeppelin", "zepp", "depot")}
        assert counts == {"zeppelin": 1, "zepp": 0, "depot": 0}
        assert searcher.records("zeppelin").expansion.missing == ()
        assert searcher.ids("zeppelin", WITH_DOUBTFUL) == searcher.ids(
            "", Filters(only_doubtful=True)
        )


@pytest.mark.sqlite
def test_pages_of_providers_hold_each_once_whatever_its_doubtful_records(serve, work):
    crawl_with_doubtful(serve, work)
    work.crawl(serve({"/": listing([0, 1, 2])}))
    twin = max(record["id"] for record in work.records() if record["name"] == name(0))
    make_doubtful(work, twin)
    with Catalog(work.db) as catalog:
        search = Searcher(catalog).providers
        pages = [search("", WITH_DOUBTFUL, limit=2, offset=at, counts=True) for at in (0, 2, 4)]
    names = [hit.found.name for page in pages for hit in page.hits]
    assert (sorted(names[:4]), names[4:]) == (SURE, [DOUBTFUL])
    assert (pages[0].providers, pages[0].doubtful) == (5, 1)
    marked = "SELECT ?id { ?it a s:Service; s:identifier ?id; ?is true }"
    assert (str(twin),) in sparql(written(work, "turtle", "record", WITH_DOUBTFUL), marked)


@pytest.mark.sqlite
def test_every_export_leaves_doubtful_records_out_unless_they_are_asked_for(serve, work):
    crawl_with_doubtful(serve, work)
    for form in ("jsonl", "csv", "xlsx", "turtle", "rdfxml", "jsonld"):
        for by in ("record", "provider"):
            plain, asked = (written(work, form, by, filters) for filters in (ALL, WITH_DOUBTFUL))
            assert (SURE[0] in plain, DOUBTFUL in plain) == (True, False), (form, by)
            assert (SURE[0] in asked, DOUBTFUL in asked) == (True, True), (form, by)
    [row] = csv.DictReader(
        io.StringIO(written(work, "csv", "provider", Filters(only_doubtful=True)))
    )
    assert (row["name"], row["probability"]) == (DOUBTFUL, "0.3")


def test_the_commands_count_show_and_forget_a_doubtful_record(serve, work, cli):
    key = crawl_with_doubtful(serve, work)
    assert "Left out: 1 doubtful record, probably not a business." in cli("status").stdout
    plain = cli("search", "zeppelins", "--all")
    assert DOUBTFUL not in plain.stdout
    assert "Left out 1 doubtful record" in plain.stderr
    asked = cli("search", "zeppelins", "--doubtful")
    assert f"{DOUBTFUL}  #{key}\n    Doubtful" in asked.stdout
    assert "Left out" not in asked.stderr
    assert json.loads(cli("export", "--only-doubtful").stdout)["id"] == key

    cli("forget", key, "--yes")
    assert found(work, DOUBTFUL, only_doubtful=True) == []
    assert b"zeppelin" not in work.stored_bytes()


@pytest.mark.sqlite
def test_the_most_improbable_record_is_still_found_by_its_name(serve, work):
    crawl_with_doubtful(serve, work, probability=0)
    assert found(work, only_doubtful=True) == found(work, "zeppelin", only_doubtful=True) == []
    assert found(work, DOUBTFUL.lower(), only_doubtful=True) == [DOUBTFUL]


def test_the_most_improbable_record_is_classified_only_once_it_is_listed(serve, work):
    key = crawl_with_doubtful(serve, work, probability=0)
    queued = "SELECT id FROM records WHERE to_classify"
    work.crawl(serve({"/": listing([card(7, "Refrigerated freight by rail.")])}))
    assert work.sql(queued) == [(key,)]
    assert catalog_status(work.db).backlog == 0
    make_doubtful(work, key, 0.3)
    work.crawl(serve({"/": listing([card(8, "Refrigerated freight by sea.")])}))
    assert work.sql(queued) == []


def test_an_accepted_doubtful_record_is_a_business_whatever_its_site_becomes(serve, work):
    key = crawl_with_doubtful(serve, work)
    with reviewing(work.db) as review:
        assert key in [entry.id for entry in review.waiting(10)]
        review.accept(key)
    assert found(work, "zeppelins") == [DOUBTFUL]
    assert catalog_status(work.db).doubtful == 0
    with reviewing(work.db) as review:
        review.decide_site(review.entry(key).site, "neither")
    assert work.names() == [DOUBTFUL]


@pytest.mark.parametrize(("answer", "names"), [("a", [*SURE, DOUBTFUL]), ("r", SURE)])
def test_review_asks_whether_it_is_a_business_and_teaches_the_matcher_nothing(
    answer, names, serve, work, cli
):
    key = crawl_with_doubtful(serve, work)
    said = cli("review", stdin=f"s\ns\ns\n{answer}\nq\n").stdout
    assert said.count("Is this a business?") == 1
    assert work.names() == sorted(names)
    with reviewing(work.db) as review:  # a new business waits for the question about its concepts
        assert (key in [entry.id for entry in review.waiting(10)]) == (answer == "a")
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        ontology = stored_ontology(connection)
        assert not decided_examples(connection, ontology)
        assert not stranded_decisions(connection, ontology)


@pytest.mark.sqlite
def test_a_format_1_catalog_gets_the_new_reading_and_keeps_its_ids_and_decisions(work):
    shutil.copyfile(FORMAT_1 / "catalog.db", work.db)

    def state():
        keys = ("id", "name", "phones", "note", "shortlisted")
        providers = [[each[key] for key in keys] for each in exported(work.db, "provider")]
        names = {record["id"]: record["name"] for record in work.records()}
        return names, providers, work.sql("SELECT * FROM decisions ORDER BY id")

    before = state()
    assert set(kinds(work).values()) == {None}
    reclassify(work.db, extract=True)
    assert kinds(work)["directory.example"] == kinds(work)["register.example"] == "directory"
    assert state() == before
    assert work.record("Garnet Arch Ltd")["phones"] == ["+61255501234"]
    assert "cold" not in [concept["id"] for concept in work.record("Fjord Arch Ltd")["concepts"]]


@pytest.mark.sqlite
def test_a_rejected_record_stays_out_whatever_its_site_becomes(serve, work):
    key = crawl_with_doubtful(serve, work)
    with reviewing(work.db) as review:
        review.accept(key)
        review.decide_business(key, is_business=False)
        review.decide_site(review.entry(key).site, "directory")
    assert (work.names(), catalog_status(work.db).doubtful) == (SURE, 0)


@pytest.mark.sqlite
def test_a_shortlisted_doubtful_provider_is_on_the_shortlist(serve, work):
    key = crawl_with_doubtful(serve, work)
    with Catalog(work.db) as catalog:
        with catalog.reading() as connection:
            assert not trace(connection, read_provider(connection, key)).vanished
        ProviderEditor(catalog).shortlist(key, True)
    assert found(work, shortlisted=True) == [DOUBTFUL]


@pytest.mark.sqlite
def test_the_head_office_leads_though_a_directory_listed_a_branch_first(serve, work):
    address, [phone] = OFFICES[1]
    branch = card(0, name=OWNER, address=address, phone=phone)
    work.crawl(serve({"/": listing([branch, 1, 2])}))
    crawl_sites(serve, work, COMPANY)
    ids = [record["id"] for record in work.records() if record["name"] == OWNER]
    with Catalog(work.db) as catalog:
        editor = ProviderEditor(catalog)
        assert branches(editor.merge(ids).to_json()) == OFFICES
        moved = editor.correct_branch(ids[0], 0, {"locality": "Lewiston"})
    assert moved.entries[1].record.offices[0].address.locality == "Lewiston"
