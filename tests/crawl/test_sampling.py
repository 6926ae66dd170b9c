import pytest

from tests.support.directory import listing, name, page
from tests.support.server import Reply
from whodoes.catalog import Catalog
from whodoes.pipeline.judging import decide_kind

HOME = (
    "<h1>Osprey Haulage Ltd</h1><p>We deliver pallets overnight, and offer storage to our "
    "customers.</p><p>Call (207) 555-0110</p>"
)
FOOTER = "© Osprey Haulage Ltd<p>31 Foundry Road, Auburn, ME 04210</p><p>(207) 555-0110</p>"
GERMAN = "Wir sind eine Spedition, und die Ware ist bei uns auf dem Weg mit Nummer {} von Hof."
POSTS = [f"/blog/post-{n}" for n in range(40)]


def own_page(body, links=(), language="en"):
    menu = "<a href=/services>Services</a><a href=/contact>Contact</a>"
    more = "".join(f"<p><a href='{link}'>More</a></p>" for link in links)
    return (
        f"<html lang={language}><title>Osprey Haulage Ltd</title><nav>{menu}</nav>"
        f"<main>{body}{more}</main><footer>{FOOTER}</footer>"
    )


def company(links, others):
    return {
        "/": own_page(HOME, links),
        "/services": own_page("<h1>Services</h1><p>We offer pallet freight and storage.</p>"),
        "/contact": own_page("<h1>Contact</h1><p>Write to office@osprey.example</p>"),
    } | others


def post(path):
    return f"<h1>Thoughts on {path}</h1><p>Posted on 3 May 2024</p><p>It rained all week here.</p>"


def read(site, start):
    return [path for path in site.paths if path.startswith(start)]


def test_a_companys_blog_is_only_sampled_unless_it_is_allowed(serve, work):
    site = serve(company(POSTS, {path: own_page(post(path)) for path in POSTS}))
    work.crawl(site)
    assert len(read(site, "/blog/")) == 5
    assert work.record("Osprey Haulage Ltd")["emails"] == ["office@osprey.example"]
    assert work.report(site).left_unsampled == 35

    work.crawl(site)
    assert len(read(site, "/blog/")) == 5
    work.crawl(site, allow=f"{site.url}blog/*")
    assert len(read(site, "/blog/")) == 40


@pytest.mark.sqlite
def test_a_blog_that_is_the_seed_is_read_whole(serve, work):
    site = serve({path: own_page(post(path), POSTS) for path in POSTS})
    work.crawl(site.origin + POSTS[0])
    assert len(read(site, "/blog/")) == 40


@pytest.mark.sqlite
def test_skipped_posts_are_read_once_the_site_lists_businesses(serve, work):
    pages = {path: page(post(path), title="Notes") for path in POSTS}
    pages[POSTS[-1]] = listing([7, 8, 9])
    site = serve(pages | {"/": page(links=[*POSTS, "/x"], title="Notes"), "/x": listing([0, 1, 2])})
    work.crawl(site, strategy="breadth")
    assert site.paths.index("/x") == 11
    assert work.names() == sorted(map(name, (0, 1, 2, 7, 8, 9)))


@pytest.mark.sqlite
def test_of_a_translation_only_a_sample_and_the_contact_page_are_read(serve, work):
    english = {f"/fleet{n}": own_page(f"<p>We have {n} vans for our work.</p>") for n in range(9)}
    german = {f"/de/hof{n}": own_page(GERMAN.format(n), language="de") for n in range(9)}
    german["/de/kontakt"] = own_page(GERMAN.format("0") + "<p>de@osprey.example", language="de")
    site = serve(company([*english, *german], english | german))
    work.crawl(site, strategy="breadth")
    assert len(read(site, "/fleet")) == 9
    assert read(site, "/de/") == ["/de/hof0", "/de/hof1", "/de/hof2", "/de/kontakt"]


@pytest.mark.sqlite
def test_one_language_is_read_whole_where_the_start_page_only_offers_them(serve, work):
    pages = {
        f"/{mark}/hof{n}": own_page(GERMAN.format(n), language="de")
        for n in range(9)
        for mark in ("de", "at")
    }
    site = serve(company(list(pages), pages))
    work.crawl(site, strategy="breadth")
    assert len(read(site, "/de/")) == 9
    assert len(read(site, "/at/")) < 5


def blog():
    return {path: own_page(post(path)) for path in POSTS[:8]}


def member(n):
    return (
        f"<h1>{name(n)}</h1><p>Refrigerated freight and chilled trucking from depot {n}.</p>"
        f"<p>Address: {n + 1} Wharf Street, Auburn, ME 04210</p><p>Phone: (207) 555-01{n + 20}</p>"
        f"<p>Website: <a href='https://{name(n)[:-4].replace(' ', '').lower()}.example/'>Visit</a>"
    )


@pytest.mark.sqlite
def test_a_companys_own_pages_are_not_taken_for_posts(serve, work):
    wanted = {
        "/index.php?p=fleet": "Fleet",
        "/services/same-day-pallet-delivery-in-auburn-and-lewiston": "More",
        "/article/17": "Our offices",
    }
    links = "".join(f"<p><a href='{path}'>{anchor}</a></p>" for path, anchor in wanted.items())
    pages = blog() | {path: own_page(f"<p>About {path}</p>") for path in wanted}
    pages[POSTS[4]] = own_page(post("it") + links)
    site = serve(company(POSTS[:8], pages))
    work.crawl(site, strategy="breadth")
    assert len(read(site, "/blog/")) == 5
    assert set(wanted) <= set(site.paths)


@pytest.mark.sqlite
def test_a_list_among_a_months_uploads_is_read(serve, work):
    path = "/wp-content/uploads/2024/05/roster.vcf"
    cards = f"BEGIN:VCARD\nVERSION:3.0\nORG:{name(1)}\nTEL:+1 207 555 0121\nEND:VCARD\n"
    file = Reply(cards, headers={"Content-Type": "text/vcard"})
    site = serve(company([*POSTS[:8], path], blog() | {path: file}))
    work.crawl(site, strategy="breadth")
    assert name(1) in work.names()


@pytest.mark.sqlite
def test_posts_are_read_while_they_may_be_of_other_businesses(serve, work):
    members = {f"/2024/05/m{n}": own_page(member(n)) for n in range(12)}
    site = serve(company(list(members), members))
    work.crawl(site)
    assert set(map(name, range(12))) <= set(work.names())


@pytest.mark.sqlite
def test_a_refresh_samples_the_new_posts(serve, work):
    site = serve(company(POSTS[:8], blog()))
    work.crawl(site)
    site.pages["/"] = own_page(HOME, [*POSTS[:8], "/blog/joined"])
    site.pages["/blog/joined"] = listing([7, 8, 9])
    work.crawl(site, refresh=True)
    assert "/blog/joined" in site.paths


@pytest.mark.sqlite
def test_skipped_posts_are_read_once_a_person_calls_the_site_a_directory(serve, work):
    site = serve(company(POSTS[:8], blog()))
    work.crawl(site)
    with Catalog(work.db) as catalog:
        decide_kind(catalog, 1, "both", "tester")
    work.crawl(site)
    assert len(read(site, "/blog/")) == 8


@pytest.mark.sqlite
def test_a_blogs_first_page_as_the_seed_asks_for_its_posts(serve, work):
    site = serve(company([], blog() | {"/blog/": own_page(HOME, POSTS[:8])}))
    work.crawl(site.url + "blog/")
    assert len(read(site, "/blog/post")) == 8
