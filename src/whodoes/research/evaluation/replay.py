"""A crawl over pages that are already in memory, to compare link strategies on equal terms."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from whodoes.crawl.link_scoring import BATCH, MIN_SURPRISE
from whodoes.crawl.strategies import Candidate, Learner, Strategy, Visited
from whodoes.crawl.topic import ON_TOPIC
from whodoes.model import Link


@dataclass(frozen=True, slots=True)
class PageGraph:
    """A stored page with its links and records."""

    page: Visited
    """Without the fields that depend on the crawl order."""
    links: Sequence[Link]
    records: Mapping[int, bool] = field(default_factory=dict)
    """Whether each record matched, by its id."""


class Replay:
    """One queue for all hosts. Links to pages that are not among `site` are left out."""

    def __init__(self, site: Mapping[str, PageGraph], strategy: Strategy) -> None:
        self._site = site
        self._strategy = strategy
        self._learner = strategy if isinstance(strategy, Learner) else None
        self._queue: dict[str, Candidate] = {}
        self._numbers: dict[str, int] = {}
        self._barren: dict[str, int] = {}
        self._heap: list[tuple[float, int, str]] = []
        self._sweep: list[str] = []
        self._records: set[int] = set()

    def visits(self, seeds: Sequence[str]) -> Iterator[Visited]:
        """Yield the pages in the order in which the strategy fetches them."""
        if self._learner:
            self._learner.recall(None)
        first = [Candidate(Link(seed), 0) for seed in reversed(seeds)]
        self._numbers = {seed: number for number, seed in enumerate(seeds)}
        step, surprise = 0, 0.0
        while first or self._queue:
            page = self._visit(first.pop() if first else self._queue.pop(self._best(1)[0]), step)
            yield page
            step += 1
            if self._learner:
                surprise += max(self._learner.learn(page), MIN_SURPRISE)
            self._follow(page)
            if surprise >= 1:
                surprise = 0
                self._rescore_queue()

    def _visit(self, candidate: Candidate, step: int) -> Visited:
        url = candidate.link.url
        stored = self._site[url]
        new = [matched for key, matched in stored.records.items() if key not in self._records]
        self._records.update(stored.records)
        is_profile = len(stored.records) == 1 and not new
        good = new or is_profile or stored.page.topic >= ON_TOPIC
        return replace(
            stored.page,
            depth=candidate.depth,
            step=step,
            score=candidate.score or 0,
            notes=candidate.notes,
            barren=0 if good else self._barren.get(url, 0) + 1,
            new_records=len(new),
            new_matched=sum(new),
            completed=stored.page.matched if is_profile else 0,
        )

    def _follow(self, page: Visited) -> None:
        candidates = []
        for link in self._site[page.url].links:
            if link.url not in self._numbers and link.url in self._site:
                self._numbers[link.url] = len(self._numbers)
                self._queue[link.url] = Candidate(link, page.depth + 1)
            if not (candidate := self._queue.get(link.url)):
                continue
            self._barren[link.url] = min(page.barren, self._barren.get(link.url, page.barren))
            if (
                not candidate.settled
                or page.depth + 1 < candidate.depth
                or link.url == page.next_url
            ):
                candidate.link, candidate.depth = link, min(candidate.depth, page.depth + 1)
                candidates.append(candidate)
        self._score(candidates, page)

    def _rescore_queue(self) -> None:
        self._sweep = self._sweep or self._best(len(self._queue))
        turn, self._sweep = self._sweep[:BATCH], self._sweep[BATCH:]
        chosen = dict.fromkeys([*self._best(BATCH), *turn])
        self._score([self._queue[url] for url in chosen if url in self._queue], None)

    def _score(self, candidates: Sequence[Candidate], page: Visited | None) -> None:
        scores = self._strategy.score(candidates, page) if candidates else []
        for candidate, score in zip(candidates, scores, strict=True):
            candidate.score = score if self._learner else max(score, candidate.score or 0)
            url = candidate.link.url
            heapq.heappush(self._heap, (-candidate.score, self._numbers[url], url))

    def _best(self, count: int) -> list[str]:
        """Return the top of the queue. The heap also holds outdated scores, which are dropped."""
        found: dict[str, tuple[float, int, str]] = {}
        while self._heap and len(found) < count:
            negated, _, url = entry = heapq.heappop(self._heap)
            if url in self._queue and self._queue[url].score == -negated:
                found[url] = entry
        for entry in found.values():
            heapq.heappush(self._heap, entry)
        return list(found)
