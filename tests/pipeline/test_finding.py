"""Finding a trade near a place: what is stored, what the sites confirm, and what a repeat keeps."""

import json

import pytest

from tests.support.directory import COLD, TRADES, listing
from tests.support.named_hosts import home, requested, through
from tests.support.places import CENTRE, geojson, overture_on_loopback, place
from tests.support.server import redirect
from tests.support.vendors import for_sale, phone, vendor_site
from whodoes import CrawlSettings, WhodoesError, find_nearby, reclassify, search_catalog
from whodoes.catalog import Catalog
from whodoes.fetch import overture
from whodoes.pipeline.forgetting import find_removal, remove

TEETH = "dental check-ups, fillings, crowns and teeth whitening."
FAR = "Fable Bay NSW 2992", "Perth WA 6000"
PLACES = [
    place("Gum Tree Dental", "health_care>dentist", 9, "http://gumtree.example/"),
    place("Брекеты", "orthodontist", 2),
    place("Far Dental", "dentist", 40),
    place("Shut Dental", "dentist", 1, operating_status="permanently_closed"),
    place("The Dentist's Chair", "pub", 1),
    place("Crust", "bakery", 3),
]


def find(work, what, places=PLACES, **options):
    (source := work.folder / "places.geojson").write_text(geojson(places))
    options = {"within": "30km", "visit": False, "matcher": "fast", "source": source} | options
    return find_nearby(what, near=CENTRE, db=work.db, **options)


def names(found):
    return [provider.name for provider in getattr(found, "providers", found)]


def shown(work):
    return sorted(names(search_catalog("", work.db, by="provider")))


def checks(found):
    return {provider.name: provider.record.site_check for provider in found.providers}


def test_only_open_places_of_the_trade_in_the_circle_are_stored_and_later_searches_add(work):
    found = find(work, "dentists")
    assert checks(found) == {"Брекеты": "no website", "Gum Tree Dental": "not checked"}
    assert [round(each.distance.km) for each in found.providers] == [2, 9]
    assert (found.places, found.credits) == (4, ["Overture Maps Foundation (CDLA-Permissive-2.0)"])
    assert len(work.records()) == 2

    assert names(find(work, "bakers")) == ["Crust"]
    closer = find(work, "dental clinics", within="5km")
    assert (names(closer), closer.filters.concepts) == (["Брекеты"], found.filters.concepts)
    assert names(find(work, "plumbers")) == []
    assert names(find(work, None, ontology=TRADES)) == []
    assert names(find(work, None)) == ["Брекеты", "Crust", "Gum Tree Dental"]
    reclassify(work.db)
    assert shown(work) == ["Crust", "Gum Tree Dental", "Брекеты"]
    assert len(work.records()) == 3


@pytest.mark.sqlite
def test_a_repeat_drops_what_has_left_the_source_and_forgetting_the_file_drops_all(work):
    find(work, "dentists")
    assert names(find(work, "dentists", PLACES[1:])) == shown(work) == ["Брекеты"]
    assert names(find(work, "dentists", PLACES[2:])) == shown(work) == []
    find(work, "dentists")
    with Catalog(work.db) as catalog:
        remove(catalog, find_removal(catalog, str(work.folder / "places.geojson")))
    assert work.records() == []


@pytest.mark.sqlite
def test_other_words_are_explained_and_a_sort_that_is_not_filed_names_its_trade(work, caplog):
    caplog.set_level("INFO", "whodoes")
    assert names(find(work, "tooth care", matcher="semantic")) == ["Брекеты", "Gum Tree Dental"]
    assert 'Taking "tooth care" to mean "dental care".' in caplog.text
    assert names(find(work, "vegan bakeries")) == []
    assert 'The wider trade is "bakery".' in caplog.text


@pytest.mark.sqlite
def test_a_topic_joins_the_ontology_of_a_crawl(work, serve):
    work.crawl(serve({"/": listing([0, 1, 2])}))
    before = shown(work)
    find(work, "bakers")
    assert before
    assert shown(work) == sorted([*before, "Crust"])
    leaf = TRADES.leaves[0]
    assert find(work, leaf.label.upper()).filters.concepts == (leaf.id,)


@pytest.mark.sqlite
def test_each_row_says_what_its_site_showed_and_stays_found(work, serve):
    private = serve({"/": "<h1>Inner Dental</h1>"})
    proxy = serve(
        vendor_site("http://gumtree.example/", "Gum Tree Dental", 1, TEETH)
        | vendor_site("http://kestrel.example/", "Kestrel", 2, "slots, poker and roulette.")
        | vendor_site("http://molar.example/", "Molar Bear", 3, TEETH)
        | vendor_site("http://name.example/", "Wattle Dental Clinic", 4, "a warm welcome.")
        | {"http://far.example/": home("Banksia Dental", 5).replace(COLD, TEETH).replace(*FAR)}
        | {"http://old.example/": redirect("http://molar.example/", 301)}
        | {"http://sale.example/": for_sale("sale.example")}
    )
    places = [
        PLACES[0],
        place("Kestrel", "dentist", 1, "http://kestrel.example/"),
        place("Molar Bear", "dentist", 2, "http://old.example/"),
        place("Sold", "dentist", 3, "http://sale.example/"),
        place("Gone", "dentist", 4, "http://gone.example/"),
        place("Inner Dental", "dentist", 5, f"{private.origin}/"),
        place("Wattle Dental Clinic", "dentist", 6, "http://name.example/"),
        place("Banksia Dental", "dentist", 7, "http://far.example/"),
        place("Last", "dentist", 20, "http://last.example/"),
    ]
    settings = CrawlSettings(delay=0, fetch=through(proxy, headers={"X-Key": "secret"}))

    def stop(progress):
        if progress.stage == "classifying" and proxy.hits:
            raise KeyboardInterrupt

    options = {"visit": True, "settings": settings, "max_sites": 8, "matcher": "fast"}
    with pytest.raises(KeyboardInterrupt):
        find(work, "dentists", places, **options, on_progress=stop)
    asked = requested(proxy)
    found = find(work, "dentists", places, **options)
    assert requested(proxy).count("http://gumtree.example/") == asked.count(
        "http://gumtree.example/"
    )
    assert checks(found) == {
        "Kestrel": "not confirmed: its site does not say so",
        "Molar Bear": "confirmed",
        "Sold": "not confirmed: its site is parked",
        "Gone": "not confirmed: its site is dead",
        "Inner Dental": "not confirmed: its site cannot be read",
        "Gum Tree Dental": "confirmed",
        "Wattle Dental Clinic": "not confirmed: its site does not say so",
        "Banksia Dental": "not confirmed: its site is of another place",
        "Last": "not checked",
    }
    phones = {each.name: each.record.phones for each in found.providers}
    assert (phones["Gum Tree Dental"], phones["Molar Bear"]) == ((phone(1),), (phone(3),))
    assert phones["Banksia Dental"] == ()
    assert len(shown(work)) == len(places) + 1  # and the namesake
    assert not private.hits
    assert not any("secret" in str(hit) for hit in proxy.hits)
    assert checks(find(work, "dentists", places)) == checks(found)
    assert checks(find(work, "dentists", places, within="25km")) == checks(found)
    assert len(shown(work)) == len(places) + 1


@pytest.mark.sqlite
def test_a_place_never_gets_the_contacts_of_a_site_of_another_place(work, serve):
    url = "http://banksia.example/"
    far = home("Banksia Dental", 5).replace(COLD, TEETH).replace(*FAR)
    proxy = serve({url: far})
    settings = CrawlSettings(delay=0, fetch=through(proxy))
    unlisted = place("Banksia Dental", "dentist", 7, url, phones=[phone(7)])
    listed = place("Banksia Dental", "dentist", 25, url, phones=[phone(5)])

    def rows(*places, **options):
        found = find(work, "dentists", places, settings=settings, **options).providers
        return [(each.record.phones, each.record.site_check.split(": ")[-1]) for each in found]

    apart, merged = ((phone(7),), "its site is of another place"), ((phone(5),), "confirmed")
    assert rows(listed, visit=True) == [merged]
    assert rows(unlisted, listed) == [apart, merged]
    assert rows(unlisted, listed, visit=True) == [apart, merged]
    proxy.pages[url] = for_sale("banksia.example")
    assert rows(unlisted, visit=True) == [apart]
    proxy.pages[url] = far.replace(*reversed(FAR))
    assert rows(unlisted, visit=True) == [((phone(5), phone(7)), "confirmed")]


@pytest.mark.sqlite
def test_overture_is_the_source_by_default(work, monkeypatch):
    monkeypatch.setattr(overture, "cache_folder", lambda: work.folder)
    with overture_on_loopback(monkeypatch, PLACES):
        found = find(work, "dentists", source=None)
        assert names(found) == ["Брекеты", "Gum Tree Dental"]
        assert found.providers[0].record.url == "https://overturemaps.org/"
        [copy] = work.folder.glob("places/*")
        copy.write_bytes(copy.read_bytes()[:200])
        with pytest.raises(WhodoesError, match="was damaged"):
            find(work, "dentists", source=None)
        assert names(find(work, "dentists", source=None)) == names(found)


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("what", "options", "message"),
    [
        ("dentists", {"within": "501km"}, "at most 500 km"),
        ("dentists", {"within": "99999km"}, "at most 500 km"),
        ("dentists", {"within": "201km", "source": None}, "at most 200 km"),
        ("dentists", {"source": "missing.csv"}, "no file at missing.csv"),
        ("dentists", {"source": __file__}, "no format that can be read"),
        ("dentists", {"max_sites": 0}, "at least 1"),
        (" ? ", {}, "in a few words"),
        (None, {}, "Say what to look for"),
    ],
)
def test_bad_input_is_refused_before_a_catalog_is_made(work, what, options, message):
    with pytest.raises(WhodoesError, match=message):
        find(work, what, **options)
    assert not work.db.exists()


def test_the_command_reads_a_table_with_towns_and_shows_the_nearest_first(cli, tmp_path, serve):
    rows = [("Name", "Category", "Town", "Country"), ("Ash", "Dentist", "Bradford", "GB")]
    rows += [("Birch", "Dentist", "Leeds", "GB"), ("Cedar", "Dentist", "Bristol", "GB")]
    rows += [("Elm", "Plumber", "Leeds", "GB"), ("Fir", "Dentist", "", "")]
    (tmp_path / "list.csv").write_text("\n".join(map(",".join, rows)))
    arguments = ("find", "dentists", "--near", "Leeds, GB", "--within", "20mi", "--matcher", "fast")
    model = ("--llm", serve({}).origin, "--llm-model", "none")
    done = cli(*arguments, "--source", "list.csv", *model)
    assert "404" in done.stderr
    assert done.stdout.index("Birch") < done.stdout.index("Ash")
    assert "Site check: no website" in done.stdout
    assert "no known town: 1" in done.stderr
    exported = map(json.loads, cli("export").stdout.splitlines())
    assert {row["name"]: row["site_check"] for row in exported} == dict.fromkeys(
        ("Ash", "Birch"), "no website"
    )
