"""Visiting businesses' own sites: what is requested, and what each result says."""

import pytest

from tests.support.directory import TRADES, card, listing, name
from tests.support.named_hosts import requested, through
from tests.support.server import Reply, redirect
from tests.support.vendors import for_sale, page, phone, vendor_site
from whodoes import CrawlSettings, FetchSettings, Record
from whodoes.pipeline.matching import open_matching
from whodoes.pipeline.visiting import visit_businesses

pytestmark = pytest.mark.usefixtures("quick_jobs")

ACME, ZENITH = "http://acmefreight.example/", "http://zenith.example/"


def visit(work, proxy, *businesses, on_progress=lambda _: None, **settings):
    """Each business is a record, or a name with a website."""
    given = [x if isinstance(x, Record) else Record(x[0], website=x[1]) for x in businesses]
    settings = {"delay": 0, "fetch": through(proxy) if proxy else FetchSettings(), **settings}
    with open_matching(work.db, TRADES, "fast", create=True) as (catalog, matching):
        return visit_businesses(catalog, matching, given, CrawlSettings(**settings), on_progress)


def outcome(result):
    record = result.provider and result.provider.record
    return result.status, record and record.name, record and record.phones


def test_only_company_pages_are_read_and_a_later_crawl_reads_the_rest(work, serve):
    proxy = serve(vendor_site(ACME, "Acme Freight", 1))
    [result] = visit(work, proxy, ("ACME FREIGHT PTY LTD", "acmefreight.example"))
    assert outcome(result) == ("read", "Acme Freight", (phone(1),))
    assert result.provider.matches
    assert requested(proxy) == [ACME + path for path in ("", "contact", "services", "about")]
    work.crawl(ACME, fetch=through(proxy))
    assert ACME + "privacy" in requested(proxy)
    proxy.hits.clear()
    [result] = visit(work, proxy, ("Acme Freight", ACME))
    assert result.status == "read"
    assert len(proxy.hits) <= 10


@pytest.mark.sqlite
def test_each_kind_of_website_gets_its_status(work, serve):
    proxy = serve(
        vendor_site(ZENITH, "Zenith Haulage", 2)
        | vendor_site("http://kestrel.example/", "Lucky Star Casino", 3, "slots and poker.")
        | vendor_site("http://brand.example/", "Bluebird", 4)
        | {
            "http://old.example/": redirect(ZENITH, 301),
            "http://sale.example/": for_sale("sale.example"),
            "http://market.example/": redirect("https://www.hugedomains.com/domain_profile"),
            "http://social.example/": redirect("https://www.facebook.com/social"),
            "http://new.example/": "<title>Welcome to nginx!</title><p>It is installed.",
            "http://shy.example/robots.txt": "User-agent: *\nDisallow: /",
            "http://barred.example/": Reply("No", 403),
            "http://broken.example/": Reply("No", 500),
            "http://loop.example/": redirect("/"),
        }
    )
    cases = [
        (("Zenith Haulage", "http://old.example/"), "moved", "Zenith Haulage"),
        (("Zenith Haulage (Dubbo)", ZENITH + "news/3?utm_source=x"), "read", "Zenith Haulage"),
        (("Zenith Haulage", ZENITH + "no/longer/here"), "read", "Zenith Haulage"),
        (("", ZENITH), "read", "Zenith Haulage"),
        (("Oak Haulage", "http://old.example/"), "seems to be another business", None),
        (("Kestrel Couriers", "http://kestrel.example/"), "seems to be another business", None),
        (Record("B7 Holdings", website="brand.example", phones=(phone(4),)), "read", "Bluebird"),
        (("Sale Freight", "http://sale.example/"), "parked", None),
        (("Market Freight", "http://market.example/"), "parked", None),
        (("New Freight", "http://new.example/"), "parked", None),
        (("Social Freight", "http://social.example/"), "moved", None),
        (("Shy Freight", "http://shy.example/"), "blocked", None),
        (("Barred Freight", "http://barred.example/"), "blocked", None),
        (("Broken Freight", "http://broken.example/"), "site dead", None),
        (("Gone Freight", "http://gone.example/"), "site dead", None),
        (("Loop Freight", "http://loop.example/"), "site dead", None),
        (("Face Freight", "https://www.facebook.com/facefreight"), "no website", None),
        (("Plain Freight", None), "no website", None),
    ]
    results = visit(work, proxy, *(business for business, *_ in cases))
    assert [outcome(x)[:2] for x in results] == [tuple(wanted) for _, *wanted in cases]
    assert "Lucky Star Casino" in results[5].note
    assert not [path for path in proxy.paths if "facebook" in path or "hugedomains" in path]
    assert "http://shy.example/" not in proxy.paths


@pytest.mark.sqlite
def test_businesses_on_one_host_keep_their_own_contacts(work, serve):
    firms = [(f"http://pages.example/{word.lower()}/", f"{word} Freight") for word in WORDS]
    pages = {}
    for number, (root, title) in enumerate(firms):
        pages |= vendor_site(root, title, number)
    results = visit(work, serve(pages), *((title, root) for root, title in firms))
    wanted = [("read", title, (phone(n),)) for n, (_, title) in enumerate(firms)]
    assert list(map(outcome, results)) == wanted


WORDS = ("Alder", "Birch", "Cedar")


@pytest.mark.sqlite
@pytest.mark.parametrize("is_crawled", [False, True])
def test_a_directory_profile_gives_the_member_and_never_the_directory(work, serve, is_crawled):
    root, guide = "http://guide.example/", "Fable Bay Business Guide"
    menu = [(root, "Home"), (root + "members/", "Members"), (root + "contact", "Contact")]
    office = f'1 Town Square, Fable Bay NSW 2992. <a href="tel:{phone(90)}">(02) 5550 9090</a>'
    profile = (
        f"<h1>Alder Freight</h1><p>Refrigerated road freight.</p><p>7 Quay Road, Elmwick NSW 2993"
        f'</p><p>Phone: <a href="tel:{phone(7)}">(02) 5550 0707</a></p>'
        f'<a href="{root}members/">Back to directory</a>'
    )
    proxy = serve(
        {
            root: page(guide, f"<h1>{guide}</h1><p>Find local businesses.</p>", menu, office),
            root + "contact": page(guide, f"<h1>Contact</h1><p>{office}</p>", menu),
            root + "members/": listing([card(n, "Refrigerated freight.") for n in range(5)]),
            root + "members/alder-freight": page(guide, profile, menu, office).replace(
                "<title>", "<title>Alder Freight | "
            ),
        }
    )
    if is_crawled:
        work.crawl(root, fetch=through(proxy))
    link = root + "members/alder-freight"
    member, stranger, gone, _ = visit(
        work,
        proxy,
        ("Alder Freight", link),
        ("Oak Cargo", link),
        ("Elm", link + "2"),
        (guide, root),
    )
    assert outcome(member) == ("read", "Alder Freight", (phone(7),))
    assert member.is_profile
    assert outcome(stranger) == ("seems to be another business", None, None)
    assert outcome(gone) == ("site dead", None, None)
    if is_crawled:
        assert work.record(name(3))


def test_a_later_visit_reports_the_site_as_it_is_then(work, serve):
    proxy = serve(vendor_site(ACME, "Acme Freight", 1))

    def after(pages):
        proxy.pages = pages
        return outcome(visit(work, proxy, ("Acme Freight", ACME))[0])

    assert after(proxy.pages) == ("read", "Acme Freight", (phone(1),))
    redesigned = vendor_site(ACME, "Acme Freight", 2, "furniture removals.", "contact-us")
    assert after(redesigned) == ("read", "Acme Freight", (phone(2),))
    assert after({ACME: for_sale("acmefreight.example")}) == ("parked", None, None)
    assert after({}) == ("site dead", None, None)
    assert after(redesigned) == ("read", "Acme Freight", (phone(2),))
    casino = vendor_site(ACME, "Lucky Star Casino", 3, "slots and poker.")
    assert after(casino) == ("seems to be another business", None, None)
    assert after(redesigned) == ("read", "Acme Freight", (phone(2),))
    moved = vendor_site(ZENITH, "Acme Freight", 2) | {ACME: redirect(ZENITH, 301)}
    assert after(moved) == ("moved", "Acme Freight", (phone(2),))


@pytest.mark.sqlite
def test_a_domain_is_read_with_and_without_www(work, serve):
    with_www = (root.replace("//", "//www.") for root in (ACME, ZENITH))
    proxy = serve(
        vendor_site(ACME, "Acme Freight", 1)
        | vendor_site(next(with_www), "Acme Freight", 1)
        | vendor_site(next(with_www), "Zenith Haulage", 2)
        | {ZENITH + path: lambda _: None for path in ("", "robots.txt")}  # it hangs up
    )
    proxy.pages["http://www.acmefreight.example/"] = proxy.pages[ACME]
    rows = [("Acme Freight", f"{www}acmefreight.example") for www in ("", "www.")]
    for _ in range(2):
        results = visit(work, proxy, *rows, ("Zenith Haulage", ZENITH))
        assert [(x.status, x.provider.record.phones) for x in results] == [
            ("read", (phone(number),)) for number in (1, 1, 2)
        ]


@pytest.mark.sqlite
def test_an_interrupted_visit_resumes(work, serve):
    proxy = serve(vendor_site(ACME, "Acme Freight", 1))

    def interrupt(_):
        if len(requested(proxy)) > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        visit(work, proxy, ("Acme Freight", ACME), on_progress=interrupt)
    [result] = visit(work, proxy, ("Acme Freight", ACME))
    assert outcome(result) == ("read", "Acme Freight", (phone(1),))
    assert requested(proxy).count(ACME) == 1


@pytest.mark.sqlite
def test_a_private_address_needs_allow_also_behind_a_redirect(work, serve):
    private = serve({}, host="127.0.0.2")
    private.pages = vendor_site("/", "Acme Freight", 1)
    allowed = serve({"/": redirect(private.url)})
    rows = ("Acme Freight", private.url), ("Acme Freight", allowed.url)
    assert {result.status for result in visit(work, None, *rows)} == {"blocked"}
    assert not allowed.hits
    results = visit(work, None, *rows, allow="127.0.0.1")
    assert [(x.status, x.note) for x in results] == [("blocked", "private address (127.0.0.2)")] * 2
    assert not private.hits
    assert [x.status for x in visit(work, None, *rows, allow="127.0.0.0/8")] == ["read", "moved"]


@pytest.mark.sqlite
def test_websites_get_no_secrets_and_do_not_become_seeds(work, serve):
    proxy = serve(vendor_site(ACME, "Acme Freight", 1))
    fetch = through(proxy, headers={"X-Token": "secret"})
    [result] = visit(work, proxy, ("Acme Freight", ACME.replace("//", "//me:pw@")), fetch=fetch)
    assert result.status == "read"
    assert not [x for x in proxy.hits if x.headers["X-Token"] or x.headers["Authorization"]]
    with pytest.raises(Exception, match="no crawl to refresh"):
        work.crawl(refresh=True)
