"""A business vanishes only on positive evidence, and a check says what it could not read."""

import pytest

from tests.catalog.test_identity import profile
from tests.crawl.test_refresh import changes, paged
from tests.pipeline.test_forgetting import forget
from tests.support.directory import card, cold, listing, name, page
from tests.support.server import Reply, redirect
from whodoes.errors import CrawlError

pytestmark = pytest.mark.usefixtures("quick_jobs")

HOME = '<a href="/">Home</a>'
LINKS = "".join(
    f'<div class="card"><h3><a href="/ad/{n}">{word} deals</a></h3><p>Best {word} offers.</p></div>'
    for n, word in enumerate(["Insurance", "Flight", "Hosting", "Credit"])
)
STAND_INS = {
    "maintenance": page(f"<h1>Down for maintenance</h1><p>Back soon.</p>{HOME}"),
    "german": page(f"<h1>Wartung</h1><p>Rufen Sie an: (02) 5550 4321</p>{HOME}", title="Verband"),
    "login": page(f'<form><input name="user"><input type="password"></form>{HOME}'),
    "parked": page(f"<h1>This domain is for sale</h1>{LINKS}", title="Buy this domain"),
    "shell": page(f'<div id="app"></div>{HOME}'),
    "missing": Reply("not found", 404),
}


def unread(summary):
    return [site.state for site in summary.unread_sites]


class Cases:
    """A site for each case, with members of its own. Crawling all at once saves time."""

    def __init__(self, serve, work, cases, pages):
        """`pages` makes a site from the numbers of its members."""
        self._work = work
        numbers = (range(12 * at, 12 * at + 12) for at in range(len(cases)))
        self._cases = [(x, serve(pages(its)), its) for x, its in zip(cases, numbers, strict=True)]
        work.crawl(*(site for _, site, _ in self))

    def __iter__(self):
        return iter(self._cases)

    def refresh(self, **settings):
        """Return how each site was left unread, or None if it was read."""
        sites = [site for _, site, _ in self]
        left = self._work.crawl(*sites, refresh=True, **settings).unread_sites
        states = {f"http://{each.name}": each.state for each in left}
        return [states.get(site.origin) for site in sites]

    def changes(self, kind, *places):
        """Return the changes in which each site's members at these places are of this kind."""
        return {name(numbers[at]): (kind, {}) for *_, numbers in self for at in places}


def let_days_pass(work, days):
    work.sql(f"UPDATE sightings SET missed_since = missed_since - {days} * 86400")


def company(body, title="Heron Carriers"):
    return (
        f'<html lang="en-AU"><title>{title}</title><header><a href="/"><img alt="{title} logo" '
        f'src="/logo.png"></a></header><main>{body}</main><footer>© 2026 {title}</footer>'
    )


ABOUT = (
    "<h1>Refrigerated freight</h1><p>We carry chilled and frozen goods overnight in our own reefer "
    "trucks, to every town in the state.</p><p>Phone (02) 5550 1234</p>"
    "<p>4 Kiln Road, Fable Bay NSW 2992</p>"
)


@pytest.mark.sqlite
def test_a_site_that_shows_a_stand_in_is_not_checked_and_stays_due(serve, work):
    bazaar = {"/down": company(ABOUT, "Domain Bazaar")}
    stand_ins = [{"*": each} for each in STAND_INS.values()]
    stand_ins += [{"*": redirect("/down", status)} | bazaar for status in (301, 302)]
    cases = Cases(serve, work, stand_ins, lambda numbers: paged(numbers, 4))
    before = work.records()
    for pages, site, _ in cases:
        site.pages = pages
    assert cases.refresh(max_depth=2) == ["not checked"] * len(stand_ins)
    assert work.records() == before
    assert {work.report(site).unread.state for _, site, _ in cases} == {"not checked"}
    [missing] = (site for pages, site, _ in cases if pages["*"] is STAND_INS["missing"])
    with pytest.raises(CrawlError, match="Cannot read"):
        work.crawl(missing, refresh=True)

    for _, site, numbers in cases:
        site.pages = paged(numbers[:11], 4)
    assert not any(cases.refresh(older_than=28))
    assert changes(work) == cases.changes("vanished", 11)
    assert not any(work.report(site).unread for _, site, _ in cases)


def test_an_emptied_site_settles_after_three_checks_and_two_weeks(serve, work):
    site = serve(paged(range(6)))
    work.crawl(site)
    site.pages = {"*": page(f"<p>The association has closed.</p>{HOME}")}
    work.crawl(site, refresh=True)
    let_days_pass(work, 13)
    for _ in range(2):
        work.crawl(site, refresh=True)
    assert len(work.names()) == 6
    let_days_pass(work, 1)
    assert unread(work.crawl(site, refresh=True)) == []
    assert work.names() == []
    assert [kind for kind, _ in changes(work).values()] == ["vanished"] * 6


@pytest.mark.sqlite
def test_a_redesigned_site_settles_at_once(serve, work):
    old_pages = [Reply(status=404), redirect("/", 301), STAND_INS["shell"]]
    cases = Cases(serve, work, old_pages, lambda numbers: paged(numbers[:6]))
    for old, site, numbers in cases:
        welcome = page("<p>Welcome", ["/members"])
        site.pages = {"/": welcome, "/members": listing(numbers[:5]), "/1": old}
    assert not any(cases.refresh())
    assert changes(work) == cases.changes("vanished", 5)


@pytest.mark.sqlite
def test_a_front_page_may_hand_over_its_listing_as_most_of_its_own_members_leave(serve, work):
    site = serve(paged(range(9)))
    work.crawl(site)
    site.pages = {"/": page("<p>Welcome", ["/members"]), "/members": listing(range(2, 9))}
    assert unread(work.crawl(site, refresh=True)) == []
    assert changes(work) == {name(0): ("vanished", {}), name(1): ("vanished", {})}


@pytest.mark.sqlite
def test_a_redesign_that_was_read_in_part_settles_in_the_next_check(serve, work):
    old = {"/a": listing(range(3), next_url="/b"), "/b": listing(range(3, 6))}
    site = serve(old | {"/": page("<p>Welcome", ["/a"])})
    work.crawl(site)
    site.pages = {"*": STAND_INS["shell"]} | paged([0, 1, 2, 6, 3, 4], 4)
    site.pages["/1"] = Reply(status=403)
    assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
    site.pages["/1"] = listing([3, 7, 8])
    assert unread(work.crawl(site, refresh=True)) == []
    assert work.names() == sorted(map(name, (0, 1, 2, 3, 6, 7, 8)))


@pytest.mark.sqlite
def test_a_member_may_have_moved_to_a_page_that_fails(serve, work):
    seconds = [Reply(status=403), Reply(status=404), redirect("/", 301)]
    seconds += [STAND_INS["login"], "repeat"]
    cases = Cases(serve, work, seconds, lambda numbers: paged(numbers[1:6]))
    for second, site, numbers in cases:
        site.pages = paged(numbers[:6])
        site.pages["/1"] = site.pages["/"] if second == "repeat" else second
    assert cases.refresh() == ["partly checked"] * len(seconds)
    assert changes(work) == cases.changes("new", 0)
    for _, site, numbers in cases:
        site.pages = paged(numbers[:6])
    assert not any(cases.refresh())
    assert changes(work) == {}


@pytest.mark.sqlite
@pytest.mark.parametrize("new_page", [Reply(status=403), STAND_INS["maintenance"]])
def test_a_member_may_have_moved_to_a_new_page_that_fails(serve, work, new_page):
    site = serve(paged(range(1, 4)))
    work.crawl(site)
    site.pages = paged(range(4)) | {"/1": new_page}
    for _ in range(2):
        assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
        assert len(work.names()) == 4


@pytest.mark.sqlite
def test_a_listing_may_lose_its_last_page(serve, work):
    ends = [Reply(status=404), listing([]), redirect("/"), "repeat"]
    cases = Cases(serve, work, ends, lambda numbers: paged(numbers[:8]))
    for past_the_end, site, numbers in cases:
        site.pages = paged(numbers[:6])
        site.pages["/2"] = site.pages["/1"] if past_the_end == "repeat" else past_the_end
    assert not any(cases.refresh())
    assert changes(work) == cases.changes("vanished", 6, 7)


@pytest.mark.sqlite
@pytest.mark.parametrize("others", [paged(range(9)), {}])
def test_a_pager_that_disappears_takes_nobody_with_it(serve, work, others):
    site = serve(paged(range(9)))
    work.crawl(site)
    site.pages = others | {"/": listing(range(3))}
    work.crawl(site, refresh=True)
    assert changes(work) == {}


@pytest.mark.sqlite
def test_featured_members_do_not_make_a_failed_page_a_listing(serve, work):
    featured = [20, 21, 22]
    site = serve({"/": listing([*featured, 0, 1], next_url="/1"), "/1": listing([*featured, 2, 3])})
    work.crawl(site)
    site.pages["/1"] = listing(featured)
    assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
    assert changes(work) == {}


@pytest.mark.sqlite
def test_a_listing_that_shrinks_to_a_few_is_doubted(serve, work):
    site = serve({"/": listing(range(12))})
    work.crawl(site)
    site.pages["/"] = listing(range(3))
    assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
    assert len(work.names()) == 12


def members(numbers):
    return listing([card(number, profile=f"/firm/{number}") for number in numbers])


def test_a_member_who_leaves_the_listing_goes_whatever_its_profile_does(serve, work):
    def whole(numbers):
        return {"/": members(numbers[:4])} | {f"/firm/{n}": profile(n) for n in numbers[:4]}

    fates = [redirect("/"), page(f"<h1>Listing not found</h1>{HOME}"), Reply(status=403), "online"]
    cases = Cases(serve, work, fates, whole)
    before = work.records()
    for its_page, site, numbers in cases:
        site.pages["/"] = members(numbers[:3])
        if its_page != "online":
            site.pages[f"/firm/{numbers[3]}"] = its_page
    for expected in (cases.changes("vanished", 3), {}):
        assert not any(cases.refresh())
        assert changes(work) == expected
    for _, site, numbers in cases:
        site.pages = whole(numbers)
    cases.refresh()
    assert work.records() == before


@pytest.mark.sqlite
def test_a_member_leaves_a_listing_of_bare_links(serve, work):
    site = serve({f"/firm/{n}": profile(n) for n in range(4)})
    site.pages["/"] = page("<p>Our members", list(site.pages))
    work.crawl(site)
    site.pages["/"] = page("<p>Our members", [f"/firm/{n}" for n in range(3)])
    work.crawl(site, refresh=True)
    assert changes(work) == {name(3): ("vanished", {})}


@pytest.mark.sqlite
def test_a_bare_link_may_move_to_another_page(serve, work):
    site = serve({f"/firm/{n}": profile(n) for n in range(5)})
    site.pages["/"] = page("<p>Our members", ["/firm/0", "/firm/1", "/firm/2", "/more"])
    site.pages["/more"] = page("<p>More members", ["/firm/3", "/firm/4"])
    work.crawl(site)
    site.pages["/"] = page("<p>Our members", ["/firm/0", "/firm/1", "/more"])
    site.pages["/more"] = STAND_INS["maintenance"]
    assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
    site.pages["/more"] = page("<p>More members", ["/firm/2", "/firm/3", "/firm/4"])
    assert unread(work.crawl(site, refresh=True)) == []
    assert len(work.names()) == 5


@pytest.mark.sqlite
def test_a_site_that_redirects_to_another_is_not_checked_and_settles(serve, work):
    site, parking = serve(paged(range(6))), serve({"/": STAND_INS["parked"]})
    work.crawl(site)
    site.pages = {"*": redirect(parking.url)}
    for _ in range(2):
        assert unread(work.crawl(site, refresh=True)) == ["not checked"]
    assert len(work.names()) == 6
    let_days_pass(work, 14)
    assert unread(work.crawl(site, refresh=True)) == []
    assert work.names() == []


@pytest.mark.sqlite
def test_profiles_behind_a_rate_limit_keep_what_they_said(serve, work):
    site = serve({"/": members(range(3))} | {f"/firm/{n}": profile(n) for n in range(3)})
    work.crawl(site)
    site.pages = {"/": members(range(3)), "*": page(f"<h1>Slow down</h1>{HOME}")}
    assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
    assert changes(work) == {}


@pytest.mark.sqlite
@pytest.mark.parametrize(
    "down",
    [
        company("<h1>Back soon</h1><p>We are working on our website. Please call again.</p>"),
        company(
            "<h1>For sale</h1><p>Buy this domain today. Phone (02) 5550 9876</p>", "Domain Bazaar"
        ),
        STAND_INS["parked"],
    ],
    ids=["own name", "another name", "parked"],
)
def test_a_company_outlasts_its_site_going_down(serve, work, down):
    site = serve({"/": company(ABOUT)})
    work.crawl(site)
    [before] = work.records()
    site.pages["/"] = down
    assert unread(work.crawl(site, refresh=True)) == ["not checked"]
    assert work.records() == [before]


@pytest.mark.sqlite
def test_a_refresh_names_the_site_that_it_could_not_reach(serve, work, cli):
    up, down = serve({"/": listing(cold(0, 1, 2))}), serve({"/": listing(cold(3, 4, 5))})
    work.crawl(up, down)
    down.pages = {"*": lambda _: None, "/robots.txt": lambda _: None}
    told = f"{down.origin.removeprefix('http://')} was not checked"
    assert told in cli("crawl", "--refresh", "--delay", 0).stdout
    assert up.paths == ["/", "/"]
    listed = cli("changes").stderr
    assert told in listed
    assert "No changes" not in listed
    assert cli("status").stdout.count("not checked") == 1
    assert len(work.names()) == 6


@pytest.mark.parametrize("earlier", ["a stopped check", "a recent check"])
def test_a_member_may_have_moved_to_a_page_that_an_earlier_run_read(serve, work, earlier):
    site = serve(paged(range(8)))
    work.crawl(site)
    if earlier == "a stopped check":
        work.crawl(site, refresh=True, max_pages=1)
    else:
        work.sql("UPDATE urls SET checked_at = checked_at - 8 * 86400 WHERE depth > 0")
    site.pages = paged(range(1, 8))
    work.crawl(site, refresh=True, older_than=7 * (earlier == "a recent check"))
    assert changes(work) == {name(0): ("vanished", {})}


@pytest.mark.sqlite
def test_a_last_page_with_one_card_is_still_a_listing(serve, work):
    def listed(*numbers):
        first = listing(cold(*numbers[:3]), next_url="/?page=2")
        return {"/": first, "/?page=2": listing(cold(*numbers[3:]))}

    site = serve(listed(1, 2, 3, 4))
    work.crawl(site)
    site.pages = listed(0, 1, 2) | {"/?page=2": STAND_INS["maintenance"]}
    work.crawl(site, refresh=True)
    assert work.names() == [name(n) for n in range(5)]
    forget(work, work.record(name(4))["id"])
    site.pages = listed(0, 1, 2, 3, 5)
    work.crawl(site, refresh=True)
    assert work.names() == [name(n) for n in (0, 1, 2, 3, 5)]


@pytest.mark.sqlite
def test_a_listing_may_move_back_to_its_old_address(serve, work):
    elsewhere = {"/": page("<p>Welcome", ["/members"]), "/members": listing(range(5))}
    site = serve(elsewhere)
    work.crawl(site)
    for pages in ({"/": listing(range(5))}, elsewhere):
        site.pages = pages
        assert unread(work.crawl(site, refresh=True)) == []
        assert changes(work) == {}


@pytest.mark.sqlite
def test_members_may_have_moved_to_a_new_page_of_a_numbered_pager(serve, work):
    site = serve(paged(range(9), 5))
    work.crawl(site)
    first = listing(range(3), ["/2"], next_url="/1")
    site.pages = paged(range(9)) | {"/": first, "/2": STAND_INS["maintenance"]}
    assert unread(work.crawl(site, refresh=True)) == ["partly checked"]
    assert len(work.names()) == 9
