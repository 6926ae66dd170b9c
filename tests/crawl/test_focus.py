import json
import random
import string

import pytest

from tests.support.directory import listing, page
from tests.support.trade_directory import Directory
from whodoes import catalog_status, reclassify
from whodoes.crawl import stopping_rule
from whodoes.model import Concept
from whodoes.ontology import Ontology


def babble(path):
    rng = random.Random(path)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(12))


def tarpit(branches):
    def answer(handler):
        words = babble(handler.path).split()
        return page(" ".join(words), [f"/{word}" for word in words[:branches]])

    return answer


@pytest.mark.slow
def test_the_wanted_trade_is_found_past_opaque_urls_a_decoy_and_a_stop(serve, work):
    directory = Directory(5000, seed=1, opaque=True, decoy=True)
    site = serve(directory.pages)
    for _ in range(2):
        work.crawl(site, ontology=directory.ontology, max_pages=110)
    assert all(directory.requests_for(0.9, site.paths))


def test_what_was_learned_outlasts_a_run(serve, work):
    def hub(numbers):
        return page(links=[f"/{kind}/{n}" for n in numbers for kind in ("x", "y")] + ["/more"])

    pages = {f"/y/{n}": listing(range(3 * n, 3 * n + 3)) for n in range(12)}
    site = serve(pages | {"/": hub(range(8)), "/more": hub(range(8, 12)), "*": page()})
    work.crawl(site, deny=("/more",))
    site.hits.clear()
    work.crawl(site, max_pages=5)
    assert [path[:3] for path in site.paths] == ["/mo", *["/y/"] * 4]


@pytest.mark.slow
def test_a_chain_of_ever_new_words_is_given_up(serve, work):
    site = serve({"/": page(links=["/pit", "/list"]), "/list": listing([0, 1]), "*": tarpit(1)})
    assert work.crawl(site, max_pages=200).counts.records == 2
    assert len(site.paths) < 110
    assert work.report(site).refused["trap"]


def test_a_dry_site_is_left_says_so_and_goes_on_with_a_budget(serve, work, cli, monkeypatch):
    monkeypatch.setattr(stopping_rule, "MAX_BARREN_RUN", 30)
    site = serve({"*": tarpit(4)})
    assert work.crawl(site).outcome == "finished"
    work.crawl(site)
    assert len(site.paths) == 31
    assert "has run dry" in cli("status", "--db", work.db).stdout
    work.crawl(site, max_pages=5)
    assert len(site.paths) == 36


@pytest.mark.parametrize("strategy", ["focused", "breadth"])
@pytest.mark.slow
def test_a_listing_behind_hundreds_of_category_pages_is_reached(serve, work, strategy):
    def category(handler):
        below = [f"{handler.path}{n}" for n in range(4)] if len(handler.path) < 5 else []
        return page(babble(handler.path), below)

    site = serve({"*": category, "/3333": listing([0, 1])})
    assert work.crawl(site, strategy=strategy).counts.records == 2
    assert len(site.paths) == 341


def test_pages_are_classified_and_again_for_a_new_ontology(serve, work):
    essay = page("<p>Tow trucks recover and transport broken vehicles.</p>", title="Towing")
    poem = page("<p>A sonnet is a poem of fourteen lines of rhyming verse.</p>", title="Sonnets")
    work.crawl(serve({"/": page(links=["/a", "/b"], title="Hello"), "/a": essay, "/b": poem}))
    on_topic = "SELECT title, concept_id FROM pages WHERE topic >= 0.5"
    assert work.sql(on_topic) == [("Towing", "towing")]
    assert catalog_status(work.db).on_topic == 1
    reclassify(work.db, Ontology("verse", [Concept("poems", "Poems and sonnets")]))
    assert work.sql(on_topic) == [("Sonnets", "poems")]


def test_evaluate_replays_the_strategies_without_a_request(serve, work, cli):
    links = [f"/{n}" for n in range(5)]
    home = page('<a href="/0">Poems</a>', links).replace(
        "</ul>", '<a href="/t">Tow trucks</a></ul>'
    )
    site = serve({"/": home, "/t": listing([0, 1, 2]), "*": lambda handler: page(handler.path)})
    work.crawl(site, strategy="breadth")
    site.hits.clear()
    curves = json.loads(cli("evaluate", "--db", work.db, "--harvest", "3", "--json").stdout)
    found = {curve["strategy"]: curve["matched_records"] for curve in curves}
    assert (found["focused"], found["breadth"]) == ([0, 3, 3], [0, 0, 0])
    assert not site.hits
