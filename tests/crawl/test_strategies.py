import pytest

from tests.support.directory import COLD, PLUMBING, card, listing, name, page
from whodoes import CrawlSettings
from whodoes.errors import UsageError

pytestmark = pytest.mark.slow

TREE = {"": "ab", "a": "cd", "b": "ef", "c": "g"}


def graph(edges):
    pages = {f"/{name}": page(name, [f"/{to}" for to in links]) for name, links in edges.items()}
    return pages | {"*": lambda handler: page(handler.path)}


def order(site):
    return "".join(path[1:] for path in site.paths)


def menu(**anchors):
    return page("".join(f'<p><a href="/{to}">{text}</a></p>' for to, text in anchors.items()))


@pytest.mark.parametrize(("strategy", "expected"), [("breadth", "abcdefg"), ("depth", "acgdbef")])
def test_the_classic_orders_are_strict_across_runs(serve, work, strategy, expected):
    site = serve(graph(TREE))
    work.crawl(site, strategy=strategy, max_pages=3)
    work.crawl(site, strategy=strategy)
    assert order(site) == expected


def test_pagerank_takes_first_what_most_pages_link_to(serve, work):
    site = serve(graph({"": "ab", "a": "xyz", "b": "wvz"}))
    work.crawl(site, strategy="pagerank")
    assert order(site).startswith("abz")


def test_a_resumed_crawl_may_change_its_strategy(serve, work):
    site = serve(graph(TREE))
    work.crawl(site, strategy="depth", max_pages=3)
    work.crawl(site, strategy="breadth")
    assert order(site) == "acbdefg"


def test_with_budget_for_one_link_the_higher_score_of_ones_own_strategy_wins(serve, work):
    class Mine:
        name = "mine"

        def score(self, candidates, page):
            return [float(candidate.link.anchor) for candidate in candidates]

    site = serve({"/": menu(a="0.2", b="0.9"), "*": page()})
    work.crawl(site, strategy=Mine(), max_pages=2)
    assert order(site) == "b"


def test_focused_reads_anchors_and_surroundings_against_the_ontology(serve, work):
    links = menu(a="Poetry", b="Tow trucks").replace(
        "</main>", '<p>For furniture removals and movers, see <a href="/c">this</a>.</p></main>'
    )
    site = serve({"/": links, "*": page()})
    work.crawl(site)
    assert order(site) == "bca"


def test_a_long_listing_of_another_trade_gives_way(serve, work):
    pages = {
        f"/a{n or ''}": listing(
            [card(3 * n + k, PLUMBING) for k in range(3)], next_url=f"/a{n + 1}"
        )
        for n in range(30)
    }
    site = serve(pages | {"/": menu(a="One", b="Two"), "/b": listing([100, 101, 102])})
    work.crawl(site, max_pages=10)
    assert "/b" in site.paths


@pytest.mark.parametrize("pattern", ["old POEMS", "/c$"])
def test_a_preference_outranks_the_strategy_also_when_given_later(serve, work, pattern):
    site = serve({"/": menu(a="Tow trucks", b="Movers", c="Some old poems"), "*": page()})
    work.crawl(site, max_pages=1)
    work.crawl(site, max_pages=1, prefer=(pattern,))
    assert order(site) == "c"


def test_a_mistyped_strategy_is_refused():
    with pytest.raises(UsageError, match="Did you mean 'focused'"):
        CrawlSettings(strategy="focussed")


def test_a_listing_of_bare_names_is_judged_by_a_few_of_its_profiles(serve, work):
    pages = {"/": menu(a="One", b="Two", c="Three")}
    for start, (path, trade) in enumerate({"/a": PLUMBING, "/b": PLUMBING, "/c": COLD}.items()):
        numbers = range(20 * start, 20 * start + 20)
        pages[path] = listing([card(n, "", profile=f"/firm/{n}") for n in numbers])
        for n in numbers:
            pages[f"/firm/{n}"] = page(card(n, trade).replace("h3", "h1"), title=name(n))
    site = serve(pages)
    work.crawl(site, max_pages=34)
    assert {f"/firm/{n}" for n in range(40, 60)} <= set(site.paths)


def test_articles_that_pass_for_profiles_do_not_hide_the_listings(serve, work):
    def article(handler):
        n = int(handler.path[1:])
        more = "".join(f'<li><a href="/{2 * n + k}">Tow trucks</a></li>' for k in (0, 1))
        text = f"<h1>{name(n)}</h1><p>{COLD} Mail comes from 12 Wharf Street.</p><ul>{more}</ul>"
        return page(text, title=f"{name(n)} | Trade directory")

    pages = {"/": menu(**{"1": "Tow trucks", "a": "One"}), "/a": menu(b="Two"), "*": article}
    site = serve(pages | {"/b": listing(range(200, 212))})
    work.crawl(site, max_pages=12)
    assert "/b" in site.paths


def test_the_encoder_knows_what_anchors_belong_with_a_relevant_page(serve, work):
    text = "<p>Refrigerated trucking carries chilled freight in heavy trucks and trailers.</p>"
    # Word vectors alone put the first nearer.
    links = '<li><a href="/a">Trinity</a></li><li><a href="/b">Lorries</a></li>'
    site = serve({"/": page(f"{text}<ul>{links}</ul>", title="Trucks"), "*": page()})
    work.crawl(site, matcher="semantic", max_pages=2)
    assert order(site) == "b"
