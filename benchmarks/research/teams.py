"""Three topics and one budget: cooperating teams, three separate crawls, and one joined crawl.

These are real crawls of Wikispeedia's link graph (West, Pineau & Precup), served on loopback from
the folder that WHODOES_TEST_DATA names.
"""

import tempfile
import time
from functools import partial
from html import escape
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import quote, unquote

from benchmarks.common import parser
from benchmarks.focus.page_server import serving
from benchmarks.focus.wikispeedia import UNSEEN, read_articles, topics
from whodoes import CrawlSettings, TeamSettings, run_crawl
from whodoes.catalog import Catalog
from whodoes.research.teams import joined_ontology, list_agents

BUDGET, START, SETS = 600, "United_Kingdom", 6


class Result(NamedTuple):
    shares: list[float]
    """Of each topic's articles, in percent."""
    repeated: int
    excluded: int
    seconds: float


def title_at(path):
    return unquote(path.removeprefix("/wiki/"))


def render(articles, path):
    def shown(title):
        return escape(title.replace("_", " "))

    if not (article := articles.get(title_at(path))):
        return None
    text = "".join(f"<p>{escape(line)}</p>" for line in article["text"].splitlines())
    links = "".join(
        f'<li><a href="/wiki/{quote(to, safe="")}">{shown(to)}</a></li>' for to in article["links"]
    )
    title = shown(article["title"])
    return f"<!doctype html><title>{title}</title><h1>{title}</h1>{text}<ul>{links}</ul>"


def crawl(seed, keywords, budget, teams=None):
    """Return how many agents were excluded."""
    settings = CrawlSettings(max_pages=budget, delay=0, sitemaps=False, teams=teams)
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "teams.db")
        run_crawl(seed, joined_ontology(keywords), db, settings=settings)
        with Catalog(db) as catalog, catalog.reading() as connection:
            return sum(agent.excluded for agent in list_agents(connection))


def cooperating(seed, keywords):
    return crawl(seed, keywords, BUDGET, TeamSettings(keywords))


def separate(seed, keywords):
    return sum(crawl(seed, [its_own], BUDGET // len(keywords)) for its_own in keywords)


def joined(seed, keywords):
    return crawl(seed, keywords, BUDGET)


def reachable(articles):
    found, stack = {START}, [START]
    while stack:
        stack += (new := set(articles[stack.pop()]["links"]) - found)
        found |= new
    return [articles[title] for title in found]


def compare(articles, chosen, ways):
    """Yield each way's result. An article counts whichever crawl or team asked for it."""
    keywords = tuple(", ".join(concept.label for concept in ontology) for ontology, _ in chosen)
    within = reachable(articles)
    wanted = [
        {a["title"] for a in within if any(c.startswith(categories) for c in a["categories"])}
        for _, categories in chosen
    ]
    for way in ways:
        with serving(partial(render, articles)) as (origin, paths):
            started = time.process_time()
            excluded = way(f"{origin}/wiki/{START}", keywords)
        asked = set(map(title_at, paths))
        shares = [100 * len(asked & titles) / len(titles) for titles in wanted]
        yield Result(shares, len(paths) - len(asked), excluded, time.process_time() - started)


def main(sets, ways=(cooperating, separate, joined)):
    everything, results = topics(UNSEEN) + topics(), []
    articles = read_articles()
    print(f"{'':60}", *(f"{way.__name__:>21}" for way in ways))
    for number in sets:
        chosen = everything[number : 3 * SETS : SETS]
        results.append(list(compare(articles, chosen, ways)))
        cells = (
            f"{mean(shares):.1f} ({', '.join(f'{share:.0f}' for share in shares)})"
            for shares, *_ in results[-1]
        )
        names = ", ".join(ontology.name for ontology, _ in chosen)
        print(f"{names:60}", *(f"{cell:>21}" for cell in cells), flush=True)
    summaries = {
        "mean share": lambda result: mean(result.shares),
        "share of the worst-served topic": lambda result: min(result.shares),
        "repeated requests": lambda result: result.repeated,
        "excluded agents": lambda result: result.excluded,
        "CPU seconds": lambda result: result.seconds,
    }
    for name, figure in summaries.items():
        columns = zip(*results, strict=True)
        print(f"{name:60}", *(f"{mean(map(figure, column)):21.1f}" for column in columns))


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument(
        "sets", nargs="*", type=int, default=range(SETS), help="sets of three topics, 0 to 5"
    )
    main(command.parse_args().sets)
