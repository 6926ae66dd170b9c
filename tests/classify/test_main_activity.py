"""One main activity, and only the other services that a business really offers."""

import csv
import io
import json

import pytest
from pyoxigraph import RdfFormat, parse

from tests.support.adverts import advert, answer, matched
from tests.support.directory import card, listing
from whodoes import CrawlSettings, export_catalog, reclassify, run_crawl
from whodoes.catalog import Catalog, Entry
from whodoes.catalog.changes import list_changes
from whodoes.catalog.providers.provider import assemble
from whodoes.classify import load_matcher
from whodoes.classify.trades import NO_SERVICE, common_trades, filings
from whodoes.export.rdf_terms import term
from whodoes.model import Concept, Match, Record
from whodoes.ontology import Ontology, topic_ontology
from whodoes.ontology.vocabulary import concept_iri

OFFICIAL = [
    "Offices of Lawyers",
    "Telemarketing Bureaus and Other Contact Centers",
    "Custom Computer Programming Services",
    "Engineering Services",
    "Language Schools",
    "Corn Farming",
    "Offices of Dentists",
    "Advertising Agencies",
    "Barber Shops",
    "Retail Bakeries",
    "Drilling Oil and Gas Wells",
    "Water and Sewer Line and Related Structures Construction",
]


@pytest.fixture(scope="module")
def official(settings):
    return load_matcher(Ontology("official", [Concept(x, x) for x in OFFICIAL]), settings)


@pytest.mark.parametrize(
    ("record", "concepts"),
    [
        (Record("Callinan"), []),
        (advert("Solicitors", "Callinan & Baker"), ["Offices of Lawyers"]),
        (Record("Smith & Baker"), []),
        (Record("City Barber"), ["Barber Shops"]),
        (
            advert(
                "Web and software development in modern frameworks and languages. "
                "Client: Elm Seed Co., the leading corn grower.",
                "Elm Engineering",
            ),
            ["Custom Computer Programming Services"],
        ),
        (advert("Advertising and marketing for law firms and dentists"), ["Advertising Agencies"]),
        (advert("Advertising And Marketing For Law Firms And Dentists"), ["Advertising Agencies"]),
        (advert("ADVERTISING. OUR CLIENTS INCLUDE DENTISTS, LAWYERS"), ["Advertising Agencies"]),
        (
            advert("Water well drilling and borehole pumps"),
            ["Water and Sewer Line and Related Structures Construction"],
        ),
    ],
)
def test_names_clients_and_like_words_do_not_mislead(official, record, concepts):
    assert matched(official, record) == concepts


def test_the_evidence_keeps_no_scrap_of_a_name(official):
    (match,) = official.classify([Record("Zubrowski's Barber Shop")])[0].matched
    assert match.evidence["phrase"] == "Barber Shop"


@pytest.mark.parametrize("topic", ["plumber", "plumbers", "plumbing", "plumbing companies"])
def test_a_topic_finds_its_trade_in_any_form(settings, topic):
    chosen = load_matcher(topic_ontology([topic]), settings)
    assert matched(chosen, advert("Drain cleaning, water heaters and leaks.", "Smith Plumbing"))
    assert matched(chosen, advert("Boilers and furnaces serviced.", "Miller Plumbing & Heating"))
    assert not matched(chosen, advert("Wills and conveyancing", "Plummer & Smith"))


@pytest.fixture(scope="module")
def toss_up():
    tree = [Concept("all", "Services"), Concept("trucks", "Trucking", ("all",))]
    tree += [Concept(x, f"Freight trucking, {x}", ("trucks",)) for x in ("east", "west", "north")]
    return Ontology("tree", [*tree, Concept("d", "Dentists", ("all",))])


def test_a_toss_up_gives_one_leaf_and_the_concept_that_is_sure(toss_up, settings):
    chosen = load_matcher(toss_up, settings)
    (main,) = answer(chosen, "Freight trucking").matched
    assert main.to_json()["sure"] == {"id": "trucks", "label": "Trucking"}
    assert "sure" not in answer(chosen, "Dentist").matched[0].to_json()


def test_rdf_and_the_changes_keep_the_main_activity_and_what_is_sure(toss_up, serve, tmp_path):
    db = tmp_path / "trucks.db"
    cards = [card(number, "Freight trucking") for number in range(4)]
    site = serve({"/": listing(cards)})
    run_crawl(site.origin, toss_up, db, matcher="fast", settings=CrawlSettings(delay=0))
    turtle = io.BytesIO()
    export_catalog(turtle, db, format="turtle")
    triples = list(parse(turtle.getvalue(), RdfFormat.TURTLE))
    main, sure = (
        {t.subject: t.object.value for t in triples if t.predicate == term(f"whodoes:{name}")}
        for name in ("mainActivity", "surelyWithin")
    )
    assert len(main) == 2 * len(cards)  # the providers and their records
    assert set(main.values()) < {concept_iri("tree", leaf.id) for leaf in toss_up.leaves}
    assert sure == dict.fromkeys(main, concept_iri("tree", "trucks"))

    reclassify(db, topic_ontology(["dentists"]))
    with Catalog(db) as catalog, catalog.reading() as connection:
        as_crawled = [change.to_json()["concepts"][0] for change in list_changes(connection)]
    assert [concept["sure"]["id"] for concept in as_crawled] == ["trucks"] * len(cards)


def test_every_common_trade_has_a_filing():
    trades = [trade.concept.id for trade in common_trades() if trade.sector[1] != NO_SERVICE]
    assert list(filings()) == trades == [t.concept.id for t in common_trades()[: len(trades)]]
    assert all(1 <= each.frequency <= 5 and each.titles for each in filings().values())


def _entry(number, kind, concept, score):
    record = Record("Kestrel", kind=kind, descriptions=("Its words",))
    return Entry(number, f"site{number}", record, (Match(concept, concept, score, "semantic"),))


def test_a_providers_records_elect_its_main_activity():
    def main(*entries):
        return assemble(1, entries, None, False).matches[0].concept_id

    stray = _entry(1, "card", "taxi", 0.95)
    assert main(stray, _entry(2, "card", "ferry", 0.7), _entry(3, "card", "ferry", 0.6)) == "ferry"
    assert main(stray, _entry(2, "company", "ferry", 0.6)) == "ferry"
    assert main(stray, _entry(2, "card", "ferry", 0.7)) == "taxi"


def _page(title, body):
    menu = {"": "Home", "removals": "House removals", "packing": "Packing", "contact": "Contact"}
    links = "".join(f'<li><a href="/{path}">{text}</a>' for path, text in menu.items())
    return (
        f"<title>{title} | Kestrel Removals</title><nav><ul>{links}</ul></nav>"
        f"<main><h1>{title}</h1>{body}</main><footer>© 2026 Kestrel Removals Ltd<br>"
        '4 Kiln Road, Fable Bay NSW 2992<br>Phone (02) 5550 1234 <a href="/projects">Projects</a>'
        "</footer>"
    )


def test_a_site_is_judged_by_what_it_keeps_saying_and_not_by_its_projects(
    serve, carriers, tmp_path
):
    ferry = "<p>We were proud to help the island passenger ferry and its car ferry crossing {}.</p>"
    site = serve(
        {
            "/": _page("Home", "<p>We are a family firm, and we move homes with great care.</p>"),
            "/removals": _page("House removals", "<p>We move your furniture to a new house.</p>"),
            "/packing": _page("Packing", "<p>We pack your belongings before moving day.</p>"),
            "/contact": _page("Contact", "<p>Call us on (02) 5550 1234 for a quote.</p>"),
            "/projects": _page("Projects", "<h2>Island ferry</h2>" + ferry.format("last year")),
        }
    )
    db = tmp_path / "site.db"
    run_crawl(site.origin, carriers, db, settings=CrawlSettings(delay=0))
    lines, sheet = io.BytesIO(), io.BytesIO()
    export_catalog(lines, db, by="provider")
    export_catalog(sheet, db, by="provider", format="csv")
    provider = json.loads(lines.getvalue())
    assert [concept["id"] for concept in provider["concepts"]] == ["removals"]
    assert "House removals" in provider["sections"]
    assert "Projects" not in provider["sections"]
    assert "ferry" in provider["description"].rpartition(" | ")[2]
    (row,) = csv.DictReader(io.StringIO(sheet.getvalue().decode("utf-8-sig")))
    assert (row["main_activity"], row["main_activity_id"]) == ("Household removals", "removals")
