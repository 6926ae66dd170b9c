"""The share of each topic's articles that 200 requests find, replayed on a real link graph.

The graph is Wikispeedia's (West, Pineau & Precup), in the folder that WHODOES_TEST_DATA names.
"""

from itertools import islice
from statistics import mean
from urllib.parse import quote

from focus_topics import read_articles, topics

from whodoes.crawl.strategies import Visited
from whodoes.crawl.strategies.protocol import STRATEGY_NAMES
from whodoes.crawl.strategies.registry import load_strategy
from whodoes.crawl.topic import Topic
from whodoes.evaluate.replay import Replay, Snapshot
from whodoes.extract import Extraction
from whodoes.model import Link

BUDGET, START = 200, "United_Kingdom"


def url_of(title):
    return f"http://wiki.example/wiki/{quote(title, safe='')}"


class Wiki(dict):
    """Articles by URL, each classified when it is first asked for."""

    def __init__(self, articles, ontology, categories):
        self.topic = Topic(ontology)
        self._articles = {url_of(title): article for title, article in articles.items()}
        reachable, stack = {START}, [START]
        while stack:
            stack += (new := set(articles[stack.pop()]["links"]) - reachable)
            reachable |= new
        self._wanted = {
            url_of(title)
            for title in reachable
            if any(name.startswith(categories) for name in articles[title]["categories"])
        }

    def __contains__(self, url):
        return url in self._articles

    def __missing__(self, url):
        article = self._articles[url]
        title = article["title"].replace("_", " ")
        links = [Link(url_of(to), to.replace("_", " ")) for to in article["links"]]
        text = Extraction(title, "", (), (), opening=f"{title} {article['text']}"[:1200])
        score, _, vector = self.topic.page(text, [])
        page = Visited(url, 0, 0, topic=score, link_count=len(links), vector=vector)
        return self.setdefault(url, Snapshot(page, links))

    def harvest(self, name):
        visits = Replay(self, load_strategy(name, self.topic)).visits([url_of(START)])
        found = sum(page.url in self._wanted for page in islice(visits, BUDGET))
        return 100 * found / len(self._wanted)


def main():
    articles, rows = read_articles(), []
    print(f"{'':24}", *(f"{name:>9}" for name in STRATEGY_NAMES))
    for ontology, categories in topics():
        wiki = Wiki(articles, ontology, categories)
        rows.append([wiki.harvest(name) for name in STRATEGY_NAMES])
        print(f"{ontology.name:24}", *(f"{share:9.1f}" for share in rows[-1]))
    print(f"{'mean':24}", *(f"{mean(column):9.1f}" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
