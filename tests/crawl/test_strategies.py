import pytest

from tests.support.directory import PLUMBING, card, listing, page
from whodoes import CrawlSettings
from whodoes.errors import UsageError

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
