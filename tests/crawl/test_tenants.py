"""Tenants of one platform: as providers' websites, saved pages, parameters and directories."""

import pytest

from tests.pipeline.test_forgetting import forget, traces
from tests.support.directory import TRADES, card, listing, name, page
from tests.support.named_hosts import home, requested, through
from whodoes import catalog_status, import_pages, reclassify
from whodoes.crawl.site_extent import continuations, tenant_site
from whodoes.extract import extract

platforms = pytest.mark.parametrize(
    "address",
    ["http://host.example/view/{}/", "http://{}.builder.example/", "http://{}.weebly.com/"],
)


@pytest.mark.parametrize("address", [*platforms.args[1], "http://host.example/?firm={}"])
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


@pytest.mark.sqlite
@pytest.mark.parametrize("way_in", ["seeds", "front page"])
def test_tenants_may_differ_only_by_a_parameter(serve, work, way_in):
    firms = {f"http://host.example/site.php?id={n}": n for n in (1, 2, 3)}
    pages = {url: home(name(n), n, [f"{url}&page=contact", "/"]) for url, n in firms.items()}
    pages |= {f"{url}&page=contact": home(name(n), n, [url]) for url, n in firms.items()}
    web = serve(pages | {"http://host.example/": page("<p>Our customers", firms)})
    work.crawl(*(firms if way_in == "seeds" else ["http://host.example/"]), fetch=through(web))
    records = work.records()
    found = sorted((r["website"], r["name"], len(r["phones"])) for r in records)
    assert found == [(url, name(n), 1) for url, n in firms.items()]
    assert len({record["provider_id"] for record in records}) == 3
    assert len(requested(web)) == len(pages) + (way_in != "seeds")
    forget(work, next(iter(firms)))
    web.hits.clear()
    work.crawl(fetch=through(web), refresh=True)
    assert not [url for url in requested(web) if "id=1" in url]
    assert set(work.names()) == {name(2), name(3)}


def nav(**links):
    return "".join(f'<a href="{href}">{text}</a> ' for text, href in links.items())


@pytest.mark.parametrize(
    ("path", "menu", "site"),
    [
        ("view/movers/members", nav(Chess="/view/chess/"), "/view/movers"),
        ("guild/list", nav(Home="/guild/", Join="/guild/join", Chess="/chess/"), "/guild"),
        ("?club=7&page=list", nav(Home="/?club=7", Join="/?club=7&page=join"), "/?club=7"),
        ("view/movers/", nav(Home="/", Towing="/view/towing/"), None),
        ("movers/", nav(North="/movers/north", South="/movers/south", Towing="/towing/"), None),
        ("en/movers/", nav(Home="/en/", North="/en/movers/north"), None),
        ("?trade=7", nav(North="/?trade=7&area=1", South="/?trade=7&area=2"), None),
        ("?id=1", nav(Home="/?id=1", About="/?id=2", Join="/?id=3"), None),
    ],
)
def test_a_directory_is_a_tenant_if_its_menu_stays_at_home(path, menu, site):
    url = f"http://host.example/{path}"
    found = extract(listing([0, 1, 2]).replace("<main>", f"<nav>{menu}</nav><main>").encode(), url)
    assert tenant_site(url, found) == (site and f"host.example{site}")


@pytest.mark.parametrize("firm", ["Smith Partners", "Alder Business Services"])
def test_a_tenants_name_may_hold_a_word_for_a_listing(firm):
    site = f"host.example/{firm.lower().replace(' ', '-')}"
    url = f"http://{site}/"
    found = extract(home(firm, 1, ["/", f"{url}contact"]).encode(), url, is_home=True)
    assert tenant_site(url, found) == site


@pytest.mark.parametrize(
    ("paths", "is_shared"),
    [
        ("fotos productos contactos", True),
        ("legal-services helpers cookie-makers", True),
        ("tos legal help/start cookie-policy report-abuse create users/login", False),
    ],
)
def test_only_a_platforms_usual_pages_are_no_shared_menu(paths, is_shared):
    url, links = "http://expo.guild.example/", [f"http://guild.example/{x}" for x in paths.split()]
    found = extract(home("Hauliers United", 1, links).encode(), url)
    assert continuations(url, found) == (links if is_shared else [])


@pytest.mark.parametrize("query", ["id=1", "lang=nl", "page=home"])
def test_a_firms_own_parameters_make_no_tenant(query):
    url, links = f"http://host.example/?{query}", ["/?id=2", "/?id=3", "/?id=4", "/?lang=nl&id=2"]
    found = extract(home("Alder Freight", 1, links).encode(), url)
    assert tenant_site(url, found, ["http://host.example/?id=2"]) is None


@pytest.mark.sqlite
def test_a_directory_on_a_path_is_crawled_without_its_neighbours(serve, work):
    movers, chess = (f"http://host.example/view/{club}/" for club in ("movers", "chess"))
    pages = {movers: listing([0, 1], [chess, "/"], next_url="2"), f"{movers}2": listing([2, 3])}
    web = serve(pages | {chess: listing([4, 5]), "http://host.example/": page(links=[chess])})
    work.crawl(movers, fetch=through(web))
    assert requested(web) == [*pages]
    work.crawl(chess, fetch=through(web))
    forget(work, chess)
    assert work.names() == sorted(map(name, range(4)))


@pytest.mark.parametrize("are_firms", [False, True])
def test_a_subdomain_that_a_platform_led_to_is_forgotten_alone(serve, work, are_firms):
    front, gone, stays = (f"http://{label}clubs.example/" for label in ("", "quokka.", "movers."))
    pages = (
        [home("Quokka Freight", 4), home(name(0), 0)]
        if are_firms
        else [listing([4, 5]), listing([0, 1])]
    )
    web = serve({front: page(links=[gone, stays]), gone: pages[0], stays: pages[1]})
    work.crawl(front, fetch=through(web))
    before = work.names()
    forget(work, "quokka.clubs.example")
    web.hits.clear()
    work.crawl(fetch=through(web), refresh=True)
    assert (work.names(), sorted(requested(web))) == (before[: len(before) // 2], [front, stays])
    assert traces(work) == (set() if are_firms else {"pages"})  # a link to a site may stay


@pytest.mark.sqlite
def test_a_tenant_is_still_refreshed_after_its_platform_was_forgotten(serve, work):
    front, movers = "http://clubs.example/", "http://movers.clubs.example/"
    web = serve({front: listing([4, 5]), movers: listing([0, 1])})
    work.crawl(movers, front, fetch=through(web))
    forget(work, "clubs.example")
    web.pages[movers] = listing([0, 1, 2])
    work.crawl(fetch=through(web), refresh=True)
    assert work.names() == [name(0), name(1), name(2)]


@pytest.mark.sqlite
@pytest.mark.parametrize("address", ["http://host.example/view/{}/", "http://host.example/?id={}"])
def test_a_tenants_page_counts_as_a_home_page(serve, work, address):
    firms = ["Heron", "Quokka Carriers", "Smith"]
    pages = {address.format(n): home(firm, n) for n, firm in enumerate(firms)}
    web = serve(pages)
    work.crawl(*pages, fetch=through(web))
    before = work.records()
    assert sorted((record["website"], record["name"]) for record in before) == [
        *zip(pages, firms, strict=True)
    ]
    web.pages = {url: f"{body}<!-- changed -->" for url, body in pages.items()}
    work.crawl(fetch=through(web), refresh=True)
    reclassify(work.db, extract=True)
    assert work.records() == before
