"""The share of each topic's articles that 200 requests find, replayed on a real link graph.

The graph is Wikispeedia's (West, Pineau & Precup), in the folder that WHODOES_TEST_DATA names.
The column `fast` is `focused` without the sentence encoder.
"""

from itertools import islice
from statistics import mean
from urllib.parse import quote

from benchmarks.common import parser
from benchmarks.focus.wikispeedia import UNSEEN, read_articles, topics
from whodoes.crawl.strategies import Visited
from whodoes.crawl.strategies.protocol import STRATEGY_NAMES
from whodoes.crawl.strategies.registry import load_strategy
from whodoes.crawl.topic import Topic
from whodoes.extract import Extraction
from whodoes.files import cache_folder
from whodoes.model import Link
from whodoes.research.evaluation.replay import PageGraph, Replay
from whodoes.text.cache import CachedEncoder
from whodoes.text.model_hub import ENGLISH_MODEL, model_folder

BUDGET, START = 200, "United_Kingdom"


def url_of(title):
    return f"http://wiki.example/wiki/{quote(title, safe='')}"


class Wiki(dict):
    """Articles by URL, each classified when it is first asked for."""

    def __init__(self, articles, ontology, categories, encoder=None):
        self.topic = Topic(ontology, encoder)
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
        sizes = {"link_count": len(links), "prose": len(text.opening)}
        page = Visited(url, 0, 0, topic=score, vector=vector, **sizes)
        return self.setdefault(url, PageGraph(page, links))

    def harvest(self, name):
        visits = Replay(self, load_strategy(name, self.topic)).visits([url_of(START)])
        found = sum(page.url in self._wanted for page in islice(visits, BUDGET))
        return 100 * found / len(self._wanted)


def main():
    articles, columns = read_articles(), ["focused", "fast", *STRATEGY_NAMES[1:]]
    encoder = CachedEncoder(model_folder(ENGLISH_MODEL), cache_folder())
    for title, chosen in (("tuning", topics()), ("unseen", topics(UNSEEN))):
        print(f"{title:28}", *(f"{name:>9}" for name in columns))
        rows = []
        for ontology, categories in chosen:
            fast = Wiki(articles, ontology, categories)
            rows.append([Wiki(articles, ontology, categories, encoder).harvest("focused")])
            rows[-1] += map(fast.harvest, STRATEGY_NAMES)
            print(f"{ontology.name:28}", *(f"{share:9.1f}" for share in rows[-1]), flush=True)
        print(f"{'mean':28}", *(f"{mean(column):9.1f}" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
