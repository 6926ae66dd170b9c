"""What `forget` takes, and that no trace of a forgotten business stays or comes back."""

import re

import pytest
import zstandard
from sqlalchemy import select

from tests.support.directory import TRADES, card, listing, name, page
from whodoes import edit_catalog, import_pages, reclassify
from whodoes.catalog import Catalog, schema
from whodoes.catalog.digests import business_keys, site_key
from whodoes.catalog.forgotten import remember
from whodoes.errors import CrawlError, NotFoundError, UsageError
from whodoes.model import Record
from whodoes.pipeline.forgetting import find_removal, remove
from whodoes.pipeline.reviewer import reviewing
from whodoes.pipeline.workers.job_store import JobState, JobStore
from whodoes.search import Searcher

NAME = "Quokkaline Freight Pty Ltd"
PROFILE = "/members/quokkaline-freight"
OTHERS = [name(1), name(2), name(3)]


def forget(work, what):
    with Catalog(work.db) as catalog:
        return remove(catalog, find_removal(catalog, str(what)))


def traces(work, word="quokka"):
    """Return the tables that hold a word, also in compressed form, and "disk" if the files do."""
    found = {"disk"} if word.encode() in work.stored_bytes().lower() else set()
    with Catalog(work.db) as catalog, catalog.reading() as connection:
        for table in schema.metadata.sorted_tables:
            for value in (value for row in connection.execute(select(table)) for value in row):
                is_packed = isinstance(value, bytes) and value.startswith(b"\x28\xb5\x2f\xfd")
                if word in str(zstandard.decompress(value) if is_packed else value).lower():
                    found.add(table.name)
    return found


def profile(title, number, more=""):
    return page(
        f"<h1>{title}</h1><p>Refrigerated freight from depot {number}.</p>"
        f"<p>{number + 1} Wharf Street, Fable Bay NSW 2992</p>"
        f"<p>Phone: (02) 5550 {number:04}</p>{more}",
        title=title,
    )


def members(**own):
    own = {"name": NAME, "profile": PROFILE, "website": "https://quokkaline.example/"} | own
    first = card(0, **{key: value for key, value in own.items() if value})
    others = [card(n, profile=f"/members/{n}") for n in (1, 2, 3)]
    return listing([first, *others], ["/news", "/hire"])


@pytest.fixture
def site(serve, work):
    similar = f'<aside><h2>Similar members</h2><a href="{PROFILE}">{NAME}</a></aside>'
    social = '<a href="https://social.example/QuokkalineFreight">Follow us</a>'
    social += '<a href="https://www.facebook.com/quokka.trucks">Facebook</a>'
    site = serve(
        {
            "/": members(),
            PROFILE: profile(NAME, 0, social),
            "/members/1": profile(name(1), 1, similar),
            "/members/2": profile(name(2), 2, "<p>We are agents for Quokkaline Freight here.</p>"),
            "/members/3": profile(name(3), 3),
            "/news": page("<p>A prize went to QUOKKALINE <b>FREIGHT</b> this year.</p>"),
            "/hire": page("<p>Zeppelins for hire.</p>"),
        }
    )
    work.crawl(site)
    with Catalog(work.db) as catalog:
        assert Searcher(catalog).pages("quokkaline").total > 2
    assert {"disk", "pages", "urls", "records"} <= traces(work)
    return site


@pytest.mark.parametrize("by", ["id", "website", "profile"])
def test_a_business_leaves_every_table_and_the_others_stay(site, work, by):
    what = {"website": "www.quokkaline.example", "profile": site.origin + PROFILE}
    assert forget(work, what.get(by) or work.record(NAME)["id"]) == 1
    assert (traces(work), set(work.names())) == (set(), set(OTHERS))
    with Catalog(work.db) as catalog:
        assert Searcher(catalog).pages("zeppelin").total == 1
    site.hits.clear()
    for path in site.pages:
        site.pages[path] += "<!-- changed -->"
    work.crawl(site, refresh=True)
    reclassify(work.db, extract=True)
    assert (traces(work), set(work.names())) == (set(), set(OTHERS))
    assert PROFILE not in site.paths
    with pytest.raises(CrawlError, match="forgotten"):
        work.crawl(site.origin + PROFILE)


@pytest.mark.sqlite
def test_it_stays_out_through_one_change_after_another(site, work):
    forget(work, "quokkaline.example")
    site.pages["/a"] = page("<p>Welcome to Numbat Haulage, and to our other members.</p>")
    site.pages["/hire"] = page("<p>Zeppelins for hire.</p>", ["/a", "/b/numbat-haulage"])
    changes = (
        {"name": "Quokkaline Freight"},
        {"phone": "(02) 5550 7777"},
        {"name": "Numbat Haulage", "phone": "(02) 5550 7777"},
        {"name": "Numbat Haulage", "phone": "(02) 5550 8888"},
    )
    for number, change in enumerate(changes, 100):  # no link gives it away
        site.pages["/"] = members(profile=f"/members/{number}", website=None, **change)
        work.crawl(site, refresh=True)
        assert (traces(work), set(work.names())) == (set(), set(OTHERS)), change
    assert traces(work, "numbat") == set()


@pytest.mark.sqlite
def test_namesakes_and_neighbours_stay(serve, work):
    longer = "Quokkaline Freight Brokers"
    neighbour = card(0, name="Wombat Towing", phone="(02) 5550 9999")
    here = serve({"/": listing([card(0, name=NAME), neighbour, card(4, name=longer), 1])})
    far = {"name": NAME, "address": "80 Kiln Road, Perth WA 6000", "phone": "(08) 5550 4321"}
    there = serve({"/": listing([card(5, **far), 2, 3])})
    work.crawl(here)
    work.crawl(there)
    forget(work, 1)
    for each in (here, there):
        each.pages["/"] += "<!-- changed -->"
    work.crawl(here, there, refresh=True)
    assert work.names() == sorted([NAME, longer, "Wombat Towing", *OTHERS])
    assert work.record(NAME)["locality"] == "Perth"
    assert work.sql("SELECT count(body) FROM pages") == [(1,)]


@pytest.mark.sqlite
def test_a_name_that_is_a_trade_takes_no_words_from_others(serve, work):
    cards = [card(n, f"Furniture removals from depot {n}.") for n in (1, 2)]
    work.crawl(serve({"/": listing([card(0, name="Furniture Removals Ltd"), *cards])}))
    forget(work, 1)
    assert work.record(name(1))["description"] == "Furniture removals from depot 1."


@pytest.mark.sqlite
def test_a_request_that_finds_nothing_fails_and_changes_nothing(site, work):
    for what in ("nobody.example", "999", "absent.csv", "saved files", ""):
        with pytest.raises(NotFoundError):
            forget(work, what)
    with pytest.raises(UsageError, match="whole site"):
        forget(work, site.origin + "/news")
    assert (len(work.names()), work.sql("SELECT key FROM forgotten")) == (4, [])


def test_the_command_shows_what_goes_and_cleans_the_jobs(site, work, cli):
    state = work.folder / "whodoes.db.web"
    with JobStore(state / "jobs.db") as store:
        job = store.add("evaluate", "Evaluating", "ann")
        result = {"wrong": [{"name": NAME}, {"name": name(1)}]}
        store.end(job, JobState.DONE, notes=[f"Skipped {site.origin}{PROFILE}: 500"], result=result)
        shown = cli("forget", "quokkaline.example", stdin="n\n", exit_code=1).stderr
        assert re.search(f"1 record: {NAME}", shown)
        assert len(work.names()) == 4
        cli("forget", "quokkaline.example", "--yes", "--state", state)
        assert store.result(job)["wrong"][1] == {"name": name(1)}
        assert not any(b"quokka" in file.read_bytes().lower() for file in state.iterdir())


def table(work, file, *numbers):
    rows = "".join(f"{name(n)},(02) 5550 {n:04}\n" for n in numbers)
    (work.folder / file).write_text(f"Company,Phone\n{rows}")
    import_pages(work.folder / file, TRADES, work.db, matcher="fast")
    return work.folder / file


def test_an_import_is_taken_back_alone_and_bars_no_other(work):
    first = table(work, "first.csv", 0, 1)
    table(work, "second.csv", 1, 2)
    first.unlink()
    assert forget(work, first) == 1
    assert work.names() == [name(1), name(2)]
    assert forget(work, "saved files") == 2
    table(work, "first.csv", 0, 3)
    assert work.names() == [name(0), name(3)]


def test_saved_pages_with_one_canonical_url_are_both_kept(work):
    head = '<link rel="canonical" href="https://directory.example/members">'

    def save(file, numbers):
        (work.folder / file).write_text(listing(numbers, head=head))
        import_pages(work.folder / file, TRADES, work.db, matcher="fast")

    save("1.html", [0, 1, 2])
    save("2.html", [3, 4, 5])
    save("1.html", [0, 1, 6])  # a file still replaces its own earlier version
    save("2.html", [3, 4, 5])
    assert work.names() == sorted(map(name, (0, 1, 6, 3, 4, 5)))
    forget(work, work.folder / "1.html")
    assert work.names() == sorted(map(name, (3, 4, 5)))


@pytest.mark.sqlite
def test_the_digests_of_format_1_still_count(work):
    table(work, "first.csv", 0)
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        keys = business_keys(Record(name(1), phones=("(02) 5550 0001",)))
        remember(connection, [*keys, site_key("saved files")])
    table(work, "second.csv", 1, 2)
    assert work.names() == [name(0), name(2)]


@pytest.mark.sqlite
def test_forgetting_a_tenant_leaves_the_others_of_its_host(serve, work):
    homes = {f"/view/{name(n).split()[0].lower()}/": profile(name(n), n) for n in (1, 2, 3)}
    host = serve(homes)
    seeds = [host.origin + path for path in homes]
    work.crawl(*seeds)
    assert set(work.names()) == set(OTHERS)
    forget(work, seeds[0])
    for path in homes:
        host.pages[path] += "<!-- changed -->"
    work.crawl(*seeds[1:], refresh=True)
    assert set(work.names()) == set(OTHERS[1:])
    assert traces(work, "basalt") == set()


@pytest.mark.sqlite
def test_a_profile_that_was_left_unchecked_is_not_queued_again(site, work):
    site.pages[PROFILE] = page("<p>Down for maintenance</p>", ["/"])
    assert work.crawl(site, refresh=True).unread_sites
    forget(work, work.record(NAME)["id"])
    site.pages["/"] += "<!-- changed -->"
    work.crawl(site, refresh=True)
    assert traces(work) == set()


def test_a_forgotten_site_does_not_pass_its_id_and_its_history_to_the_next(serve, work):
    gone = serve({"/": listing([0, 1, 2], ["/2"]), "/2": listing([3, 4, 5])})
    work.crawl(gone, max_pages=1)
    with reviewing(work.db) as review:
        review.decide_site(gone.url, "directory")
    assert work.sql("SELECT count(*) FROM unread_pages") == [(1,)]
    forget(work, gone.url)
    work.crawl(serve({"/": listing([6, 7, 8])}))
    with edit_catalog(work.db) as editor:
        assert [step.summary for step in editor.history()] == ["Said what a forgotten site is"]
    assert work.sql("SELECT count(*) FROM unread_pages") == [(0,)]


@pytest.mark.sqlite
def test_a_name_that_is_a_concepts_id_takes_no_concept_from_others(serve, work):
    work.crawl(serve({"/": listing([card(0, name="Cold Ltd"), 1, 2])}))
    forget(work, 1)
    with reviewing(work.db) as review:
        assert review.ranked(review.entry(2))[0].concept_id == "cold"


def test_a_site_takes_with_it_the_links_that_only_it_had(serve, work):
    shared = "https://portal.example/"
    gone = serve({"/": listing([0, 1, 2], ["https://maps.example/zeppelin-road", shared])})
    work.crawl(gone)
    work.crawl(serve({"/": listing([3, 4, 5], [shared])}))
    forget(work, gone.url)
    assert (traces(work, "zeppelin"), "urls" in traces(work, "portal")) == (set(), True)
