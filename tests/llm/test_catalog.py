"""The second opinion in a catalog: what is asked, and how long an answer lasts."""

import shutil
from dataclasses import replace

import pytest

from tests.support.chat_server import error, pick
from tests.support.directory import COLD, MOVING, PLUMBING, TRADES, card, listing, name
from whodoes import (
    Concept,
    CrawlSettings,
    Example,
    Filters,
    Ontology,
    Record,
    import_pages,
    reclassify,
    run_crawl,
    search_catalog,
)
from whodoes.catalog import Catalog
from whodoes.pipeline.forgetting import find_removal, remove
from whodoes.pipeline.provider_editor import ProviderEditor
from whodoes.pipeline.reviewer import reviewing

SHOWN = ((1, COLD), (3, MOVING))
ACME = "Acme Haulage,{},+61 2 5550 1234,https://acme.example"


def add(work, *rows, file="firms.csv", llm=None):
    path = work.folder / file
    path.write_text("\n".join(["Name,Description,Phone,Website", *rows]))
    import_pages(path, TRADES, work.db, matcher="fast", llm=llm)


def firms(count):
    return [f"{name(number)},{COLD},," for number in range(count)]


def found(work):
    return [[match["id"] for match in record["concepts"]] for record in work.records()]


def forget(work, what):
    with Catalog(work.db) as catalog:
        remove(catalog, find_removal(catalog, str(what)))


def test_answers_outlast_reclassifying_and_learning_until_they_are_discarded(work, chat):
    server = chat(lambda r: pick(None) if name(1) in r.text else pick("towing", "moving"))
    add(work, *firms(2), llm=server.settings(key="sk-not-to-be-kept"))
    assert found(work) == [["towing", "moving"], []]
    hits = search_catalog("", work.db, filters=Filters(concepts=["towing"]))
    assert [hit.matches[0].evidence["reason"] for hit in hits] == ["It says so."]

    lesson = Example(Record("", descriptions=(COLD,)), ("moving",))
    reclassify(work.db, examples=[lesson], llm=server.settings())
    reclassify(work.db, Ontology("other", [Concept("cold", "Refrigerated freight")]), examples=[])
    assert found(work) == [["cold"], ["cold"]]
    reclassify(work.db, Ontology("worded", [replace(c, definition="Trucks") for c in TRADES]))
    assert (found(work), len(server.requests)) == ([["towing", "moving"], []], 2)
    stored = work.stored_bytes()
    assert b"not-to-be-kept" not in stored
    assert server.url.split("/")[2].encode() not in stored

    reclassify(work.db, TRADES, llm_discard=True)
    assert found(work) == [["cold"], ["cold"]]


@pytest.mark.sqlite
def test_people_outrank_the_model(work, chat):
    server = chat(pick("towing", "moving"))
    add(work, *firms(3), llm=server.settings())
    with reviewing(work.db) as review:
        review.accept(1, ["cold"])
        review.reject(2, ["towing"])
    assert found(work) == [["towing", "cold", "moving"], ["moving"], ["towing", "moving"]]
    reclassify(work.db, llm=server.settings("another"))
    assert found(work)[:2] == [["towing", "cold", "moving"], ["moving"]]


@pytest.mark.sqlite
def test_only_a_provider_whose_concepts_are_all_given_is_not_asked_about(work, chat):
    add(work, *firms(3))
    with Catalog(work.db) as catalog:
        editor = ProviderEditor(catalog)
        editor.keep_only(1, [])
        editor.keep_only(2, ["moving"])
        editor.add_services(3, ["towing"])
    server = chat(pick("towing"))
    reclassify(work.db, llm=server.settings())
    assert [name(2) in request.text for request in server.requests] == [True]
    assert found(work) == [[], ["moving"], ["towing"]]


@pytest.mark.sqlite
def test_going_back_to_an_earlier_model_costs_nothing(work, chat):
    server = chat(lambda request: pick(request.body["model"]))
    add(work, *firms(1))
    for model in ("towing", "moving", "towing"):
        reclassify(work.db, llm=server.settings(model))
        assert found(work) == [[model]]
    reclassify(work.db)
    assert (found(work), len(server.requests)) == ([["towing"]], 2)


@pytest.mark.sqlite
def test_a_killed_job_has_kept_each_answer_that_arrived(work, chat):
    def answer(_):
        if len(server.requests) == 3:  # the files as a kill would leave them now
            for path in work.folder.glob("whodoes.db*"):
                shutil.copy(path, path.with_name(f"killed-{path.name}"))
        return pick("towing")

    server = chat(answer)
    add(work, *firms(5), llm=server.settings())
    work.db = work.folder / "killed-whodoes.db"
    reclassify(work.db, llm=server.settings())
    assert (found(work), len(server.requests)) == ([["towing"]] * 5, 5 + 3)


@pytest.mark.sqlite
def test_a_refresh_asks_only_about_changed_text_and_a_plain_one_asks_nothing(work, chat, serve):
    server, site = chat(pick("towing")), serve({"/": listing([0, 1, 2])})

    def crawl(llm):
        settings = CrawlSettings(delay=0, refresh=work.db.exists())
        run_crawl(site.url, TRADES, work.db, settings=settings, matcher="fast", llm=llm)

    crawl(server.settings())
    site.pages["/"] = listing([card(0, phone="(02) 5550 9999"), card(1, MOVING), 2])
    crawl(None)
    assert (found(work), len(server.requests)) == ([["towing"], ["moving"], ["towing"]], 3)
    crawl(server.settings())
    assert (found(work), len(server.requests)) == ([["towing"]] * 3, 4)


@pytest.mark.sqlite
def test_the_unsure_go_first_or_alone(work, chat):
    add(work, f"Sure,{COLD},,", f"Other,{PLUMBING},,", "Vague,Freight by truck,,")
    server = chat(pick("towing"))
    reclassify(work.db, llm=server.settings(unsure=True))
    reclassify(work.db, llm=server.settings("another", limit=1))
    assert [request.data["business"]["names"] for request in server.requests] == [["Vague"]] * 2


@pytest.mark.sqlite
def test_providers_that_always_fail_do_not_hold_up_the_others(work, chat, warnings):
    server = chat(error(400))
    add(work, *firms(6), llm=server.settings())
    assert (found(work), len(warnings())) == ([["cold"]] * 6, 1)
    refused = {request.text for request in server.requests}
    server.answer = lambda request: error(400) if request.text in refused else pick("towing")
    reclassify(work.db, llm=server.settings())
    assert found(work).count(["towing"]) == 3


def two_listings(work, serve, server):
    sites = [serve({"/": listing([card(0, text), card(n), card(n + 1)])}) for n, text in SHOWN]
    urls, settings = [site.url for site in sites], CrawlSettings(delay=0)
    for url, llm in zip(urls, (None, server.settings()), strict=True):
        run_crawl(url, TRADES, work.db, settings=settings, matcher="fast", llm=llm)
    return urls


def twins(work):
    return {r["id"]: r["concepts"][0]["id"] for r in work.records() if r["name"] == name(0)}


def test_a_provider_is_one_question_until_a_person_splits_it(work, chat, serve):
    server = chat(pick("towing"))
    two_listings(work, serve, server)
    (request,) = (request for request in server.requests if name(0) in request.text)
    assert request.data["business"]["descriptions"] == [COLD, MOVING]
    assert list(twins(work).values()) == ["towing", "towing"]
    with Catalog(work.db) as catalog:
        ProviderEditor(catalog).split([max(twins(work))])
    assert list(twins(work).values()) == ["cold", "moving"]


@pytest.mark.sqlite
def test_nor_does_the_answer_about_a_merged_provider_outlast_the_merge(work, chat):
    add(work, f"{name(0)},{COLD},,", f"{name(1)},{MOVING},,")
    with Catalog(work.db) as catalog:
        (editor := ProviderEditor(catalog)).merge([1, 2])
        reclassify(work.db, llm=chat(pick("towing")).settings())
        assert found(work) == [["towing"], ["towing"]]
        editor.undo(editor.steps[0])
    assert found(work) == [["cold"], ["moving"]]


def quoting(request):
    return pick("towing", reason="Quoted from the second list." * (MOVING in request.text))


def test_forgetting_a_site_removes_the_reason_that_may_quote_it(work, chat, serve):
    _, second = two_listings(work, serve, chat(quoting))
    assert b"Quoted from" in work.stored_bytes()
    forget(work, second)
    assert b"Quoted from" not in work.stored_bytes()
    reclassify(work.db)
    assert list(twins(work).values()) == ["towing"]


@pytest.mark.sqlite
def test_so_does_forgetting_one_of_the_files_that_gave_a_record(work, chat):
    add(work, ACME.format(COLD))
    add(work, ACME.format(MOVING), file="more.csv", llm=chat(quoting).settings())
    assert b"Quoted from" in work.stored_bytes()
    forget(work, work.folder / "more.csv")
    assert b"Quoted from" not in work.stored_bytes()


def test_forgetting_a_business_removes_its_answers_also_one_that_is_under_way(work, chat):
    def answer(request):
        if len(server.requests) == 2:
            forget(work, 2)
        return pick("towing", reason=f"Said of {request.data['business']['names'][0]}, as Acme.")

    server = chat(answer)
    add(work, ACME.format(COLD), f"Bolt Freight,{PLUMBING},,", llm=server.settings())
    assert len(server.requests) == 2
    assert b"Said of Acme" in work.stored_bytes()
    forget(work, 1)
    assert b"Said of" not in work.stored_bytes()
