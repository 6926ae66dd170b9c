"""What a site is: tenants of shared hosts, a site's own sections, and "www" twins."""

import sqlite3
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.directory import card, listing, name, page
from tests.support.named_hosts import home, requested, through
from whodoes import catalog_status
from whodoes.catalog import Catalog
from whodoes.catalog.forgetting import forget_site
from whodoes.crawl.ids import stored_site
from whodoes.crawl.site_names import default_site
from whodoes.errors import WhodoesError

FIRMS = ["Smith Freight", "Smith Freight Lines", "Smith Cold Freight"]


def site_names(work):
    return sorted(site.name for site in catalog_status(work.db).sites)


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("http://www.firm.example/a", "firm.example"),
        ("http://shop.firm.example/", "firm.example"),
        ("http://de-ch.firm.co.uk/", "firm.co.uk"),
        ("http://www.alder.builder.example:81/", "alder.builder.example"),
        ("http://shop.wordpress.com/", "shop.wordpress.com"),
        ("http://sites.google.com/view/Alder/contact", "sites.google.com/view/alder"),
        ("http://isp.example/~alder/", "isp.example/~alder"),
        ("http://127.0.0.1:81/a", "127.0.0.1:81"),
    ],
)
def test_the_site_that_a_url_alone_shows(url, site):
    assert default_site(url) == site


@pytest.mark.parametrize(
    "address",
    ["http://host.example/view/{}/", "http://{}.builder.example/", "http://{}.weebly.com/"],
)
def test_firms_on_one_platform_stay_apart(serve, work, address):
    seeds = [address.format(letter) for letter in "abc"]
    stranger = address.format("z")
    pages = {url: home(FIRMS[n], n, [f"{url}contact", stranger]) for n, url in enumerate(seeds)}
    pages |= {f"{url}contact": home(FIRMS[n], n, [url]) for n, url in enumerate(seeds)}
    web = serve(pages | {stranger: home("Zinc Haulage", 9)})
    work.crawl(*seeds, fetch=through(web))
    work.crawl(*seeds, fetch=through(web), refresh=True)
    records = work.records()
    assert sorted((r["name"], len(r["phones"])) for r in records) == sorted((n, 1) for n in FIRMS)
    assert sorted(record["website"] for record in records) == seeds
    assert len({record["provider_id"] for record in records}) == 3
    assert sorted(requested(web)) == sorted([*pages] * 2)
    assert site_names(work) == [url.removeprefix("http://").rstrip("/") for url in seeds]


def test_a_lone_tenant_on_a_path_is_crawled_without_its_platform(serve, work):
    seed = "http://host.example/alder/"
    pages = {
        seed: home("Alder Freight", 1, ["/", "/terms", "/alder/fleet"]),
        f"{seed}fleet": page(),
    }
    web = serve(pages)
    work.crawl(seed, fetch=through(web))
    assert requested(web) == [*pages]


@pytest.mark.parametrize("domain", ["wildapricot.org", "clubs.example"])
def test_associations_on_one_platform_are_crawled_and_forgotten_apart(serve, work, domain):
    movers, chess = (f"http://{club}.{domain}/" for club in ("movers", "chessclub"))
    web = serve({movers: listing([0, 1], [chess, f"http://www.{domain}/"]), chess: listing([2, 3])})
    work.crawl(movers, fetch=through(web))
    assert requested(web) == [movers]
    assert work.crawl(chess, fetch=through(web)).counts.records == 2
    with Catalog(work.db) as catalog, catalog.writing() as connection:
        forget_site(connection, f"chessclub.{domain}")
    with pytest.raises(WhodoesError, match=r"forg[eo]t"):
        work.crawl(chess, fetch=through(web))
    assert work.names() == sorted([name(0), name(1)])


@pytest.mark.parametrize(
    ("seed", "profiles"),
    [
        ("http://guild.example/members/", "http://guild.example/profile/"),
        ("http://guild.example/hauliers/", "http://guild.example/profile/"),
        ("http://guild.example/", "http://cards.guild.example/"),
        ("http://members.guild.example/", "http://www.guild.example/profile/"),
        ("http://whoswho.guild.example/", "http://cards.guild.example/p/"),
    ],
)
def test_a_directory_keeps_its_profiles_wherever_they_are_on_its_domain(
    serve, work, seed, profiles
):
    pages = {f"{profiles}{n}": page(f"<h1>{name(n)}</h1>") for n in range(3)}
    pages[seed] = listing([card(n, profile=f"{profiles}{n}") for n in range(3)])
    web = serve(pages)
    work.crawl(seed, fetch=through(web))
    assert sorted(requested(web)) == sorted(pages)
    assert len(site_names(work)) == 1


@pytest.mark.parametrize(
    "seed",
    ["http://guild.example/about/", "http://guild.example/history", "http://expo.guild.example/"],
)
def test_a_page_about_the_owner_still_leads_to_its_directory(serve, work, seed):
    members = "http://guild.example/members/"
    web = serve({seed: home("Hauliers United", 1, [members]), members: listing([0, 1])})
    work.crawl(seed, fetch=through(web))
    assert {name(0), name(1)} <= set(work.names())


def test_a_firm_with_sections_on_subdomains_is_one_record(serve, work):
    urls = [f"http://{label}.alder.example/" for label in ("de", "shop", "www")]
    web = serve({url: home("Alder Freight", 1, urls).replace("Welcome", url) for url in urls})
    work.crawl(urls[0], fetch=through(web))
    assert sorted(requested(web)) == urls
    assert (work.names(), site_names(work)) == (["Alder Freight"], ["alder.example"])


@pytest.mark.parametrize(
    "address",
    ["http://{}.smithsites.example/", "http://smithsites.example/{}", "http://{}.weebly.com/"],
)
def test_members_on_one_builder_are_not_merged_by_its_domain(serve, work, address):
    names = ["Smith Freight", "Smith Removals"]
    cards = [
        card(n, name=each, website=address.format(each.lower().replace(" ", "-")))
        for n, each in enumerate(names)
    ]
    work.crawl(serve({"/": listing([*cards, 5])}))
    assert all(work.record(each)["website"] for each in names)
    assert len({record["provider_id"] for record in work.records()}) == 3


@pytest.mark.parametrize("both_are_seeds", [False, True])
def test_pages_served_with_and_without_www_are_read_once(serve, work, both_are_seeds):
    twins, paths = ["http://x.example/", "http://www.x.example/"], [f"p{n}" for n in range(20)]
    pages = {twin: listing([0, 1], [*twins, *paths]) for twin in twins}
    for n, path in enumerate(paths, 1):
        pages |= {twin + path: listing([2 * n, 2 * n + 1]) for twin in twins}
    web = serve(pages)
    work.crawl(*twins[: 1 + both_are_seeds], fetch=through(web), delay=0.02)
    assert len(work.names()) == 42
    assert len(requested(web)) <= 24  # a few more, until the two are seen to agree


def test_www_with_other_pages_is_read_too(serve, work):
    web = serve(
        {
            "http://x.example/": listing([0, 1], ["http://www.x.example/"]),
            "http://www.x.example/": listing([2, 3]),
        }
    )
    work.crawl("http://x.example/", fetch=through(web))
    assert len(work.names()) == 4


def test_tenants_of_one_host_take_turns_and_keep_its_delay(serve, work):
    site = serve({})
    for n, letter in enumerate("abc"):
        site.pages[f"/view/{letter}/"] = home(FIRMS[n], n, [f"/view/{letter}/fleet"])
        site.pages[f"/view/{letter}/fleet"] = page()
    work.crawl(*(f"{site.url}view/{letter}/" for letter in "abc"), delay=0.1)
    assert len(site.paths) == 6
    assert min(later.time - hit.time for hit, later in pairwise(site.hits)) >= 0.1


def test_a_subdomain_in_a_format_1_catalog_stays_in_its_site(tmp_path):
    path = tmp_path / "old.db"
    path.write_bytes((Path(__file__).parents[1] / "released/format-1/catalog.db").read_bytes())
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("INSERT INTO sites (id, name) VALUES (90, 'wildapricot.org')")
        old.execute("INSERT INTO hosts (site_id, name) VALUES (90, 'movers.wildapricot.org')")
    with Catalog(path) as catalog, catalog.reading() as connection:
        assert stored_site(connection, "http://movers.wildapricot.org/a") == "wildapricot.org"
        assert stored_site(connection, "http://go.wildapricot.org/") == "go.wildapricot.org"
