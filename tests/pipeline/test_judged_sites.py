"""Judging a site as a whole, together with refreshing, resuming and forgetting."""

from random import Random
from unittest.mock import Mock

import pytest

from tests.crawl.test_departures import let_days_pass
from tests.crawl.test_refresh import changes
from tests.pipeline.test_forgetting import forget, traces
from tests.support.catalogs import Workspace
from tests.support.changing_sites import OUTAGES, Businesses, CompanySite, Directory
from tests.support.directory import card, cold, listing, name, page
from tests.support.kills import killed_after
from tests.support.named_hosts import home, through
from whodoes import reclassify
from whodoes.pipeline import stages

pytestmark = pytest.mark.usefixtures("quick_jobs")

SERVICES = ["Chilled", "Frozen", "Overnight", "Pallet", "Export", "Dairy", "Seafood"]


def own_site(serve):
    random = Random(0)
    site = CompanySite(random, serve, [Businesses(random).new()])
    site.publish()
    return site, site.members[0]


def add_services(site):
    """Add cards that look a little like businesses."""
    cards = "".join(
        f'<div class="card"><h3><a href="/{word}">{word} Transport</a></h3>'
        f"<p>{word} loads go every day.</p><p>{site.members[0].phone}</p></div>"
        for word in SERVICES
    )
    pages = site.server.pages
    pages["/"] = pages["/"].replace("</main>", f"<div>{cards}</div></main>")


def add_doubtful(work, record_name):
    """Make a record doubtful, as the judgment of its site might."""
    work.sql(
        "UPDATE records SET doubtful = ?, vanished = ?, held = ?, probability = 0.2 WHERE name = ?",
        *(True, True, False, record_name),
    )


@pytest.mark.sqlite
@pytest.mark.parametrize("new_name", ["{} {}", "{} {} Group", "Wombat {1}", "Wombat Logistics"])
def test_a_company_that_renames_itself_keeps_its_id(serve, work, new_name):
    site, firm = own_site(serve)
    work.crawl(site.server)
    [before] = work.records()
    firm.name = new_name.format(*firm.name.split())
    site.publish()
    assert not work.crawl(site.server, refresh=True).unread_sites
    assert [(each["id"], each["name"]) for each in work.records()] == [(before["id"], firm.name)]
    assert changes(work)[firm.name][1]["name"] == (before["name"], firm.name)


@pytest.mark.sqlite
@pytest.mark.parametrize("outage", ["maintenance", "parked", "redirect"])
def test_a_company_stays_through_an_outage_and_goes_for_good_once_it_settles(serve, work, outage):
    site, _ = own_site(serve)
    work.crawl(site.server)
    before = work.records()
    site.outage = outage, None
    site.publish()
    for _ in range(2):
        work.crawl(site.server, refresh=True)
        assert work.records() == before
    let_days_pass(work, 15)
    for _ in range(2):
        work.crawl(site.server, refresh=True)
        assert work.names() == []
    reclassify(work.db, extract=True)
    assert work.names() == []


def test_a_maintenance_page_does_not_replace_the_stored_copy(serve, work):
    site = serve({"/": listing(range(4))})
    work.crawl(site)
    copies = work.sql("SELECT title, text, body FROM pages")
    site.pages["/"] = OUTAGES["maintenance"]
    work.crawl(site, refresh=True)
    assert work.sql("SELECT title, text, body FROM pages") == copies
    reclassify(work.db, extract=True)
    assert work.crawl(site, refresh=True).unread_sites


@pytest.mark.sqlite
@pytest.mark.parametrize("stop", [10, 24, "1 page", "2 pages"])
def test_an_interrupted_crawl_ends_with_the_same_records(serve, work, stop):
    def outcome(catalog):
        unordered = ("id", "provider_id", "probability")
        kept = ({k: v for k, v in each.items() if k not in unordered} for each in catalog.records())
        return sorted(kept, key=lambda each: each["name"])

    company, _ = own_site(serve)
    add_services(company)
    random = Random(1)
    businesses = Businesses(random)
    directory = Directory(random, serve, [businesses.new() for _ in range(6)])
    directory.publish()
    seeds = company.server, directory.server
    undisturbed = Workspace(work.folder, work.folder / "undisturbed.db")
    undisturbed.crawl(*seeds)
    if isinstance(stop, str):
        work.crawl(*seeds, max_pages_per_site=int(stop[0]))
    else:
        with killed_after(work, stop):
            work.crawl(*seeds)
    work.crawl(*seeds)
    assert outcome(work) == outcome(undisturbed)
    assert len(work.names()) == 7


@pytest.mark.sqlite
@pytest.mark.parametrize("phone", ["", "Call our sales team on (02) 5550 9000."])
@pytest.mark.parametrize("address", ["http://pages.example/{}/", "http://{}.pages.example/"])
def test_the_tenants_that_a_platforms_front_page_leads_to_stay_apart(serve, work, address, phone):
    websites = [address.format(letter) for letter in "abc"]
    pages = {url: home(name(13 * n), n, [f"{url}about"]) for n, url in enumerate(websites)}
    pages |= {f"{url}about": home(name(13 * n), n, [url]) for n, url in enumerate(websites)}
    pages["http://pages.example/"] = page(
        f"<h1>Build your own website</h1><p>See what our customers made. {phone}</p>",
        websites,
        title="Pages",
    )
    web = serve(pages)
    for refresh in (False, True):
        work.crawl("http://pages.example/", fetch=through(web), refresh=refresh)
        found = {r["name"]: r["phones"] for r in work.records() if r["name"] != "Pages"}
        assert found == {name(13 * n): [f"+6125550{n:02}{n:02}"] for n in range(3)}
        assert len({r["provider_id"] for r in work.records()}) == len(work.records())
    assert changes(work) == {}


def test_a_companys_own_site_goes_with_it_whatever_doubtful_records_it_has(serve, work):
    site, firm = own_site(serve)
    other = serve({"/": listing([1, 2, card(3, "Chilled Transport of all kinds.")])})
    site.server.pages["/contact"] = site.server.pages["/contact-us"] = listing([6, 7])
    work.crawl(site.server, other)
    for number in (6, 7):
        work.sql(
            "UPDATE records SET doubtful = ?, vanished = ? WHERE name = ?",
            *(True, True, name(number)),
        )
    assert work.sql("SELECT id FROM records WHERE doubtful")
    forget(work, work.record(firm.name)["id"])
    assert work.sql("SELECT name FROM sites") == [(other.origin.partition("//")[2],)]
    assert traces(work, firm.name.split()[0].lower()) == set()
    assert work.record(name(3))["description"] == "Chilled Transport of all kinds."


def test_forgetting_reaches_doubtful_records_and_learns_nothing_from_them(serve, work):
    firm = "Quokkaline Freight"
    here = serve({"/": listing([card(0, name=firm), 1, 2])})
    mention = card(5, name=f"More from {firm}")
    heading = card(0, name="Chilled Trucking", address="")
    there = serve({"/": listing([mention, heading, 3, card(4, "Chilled Trucking for farms.")])})
    work.crawl(here, there)
    add_doubtful(work, f"More from {firm}")
    add_doubtful(work, "Chilled Trucking")
    work.sql("UPDATE records SET provider_id = id")
    forget(work, work.record(firm)["id"])
    assert (traces(work), traces(work, "55500000")) == (set(), set())
    assert work.record(name(4))["description"] == "Chilled Trucking for farms."


@pytest.mark.sqlite
def test_a_renamed_member_keeps_its_id_even_if_it_is_doubtful_at_first(serve, work, monkeypatch):
    site = serve({"/": listing(cold(0, 1, 2), next_url="/1"), "/1": listing(cold(3, 4, 5))})
    work.crawl(site)
    record_id = work.record(name(0))["id"]
    site.pages["/"] = site.pages["/"].replace(name(0), "Wombat Haulage")
    with monkeypatch.context() as patch:
        patch.setattr(stages, "begin_settling", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            work.crawl(site, refresh=True)
    add_doubtful(work, "Wombat Haulage")
    work.crawl(site, refresh=True)
    assert work.record("Wombat Haulage")["id"] == record_id
