import pytest

from tests.support.directory import listing, name, page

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
    assert site.paths.index("/x") == 21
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
