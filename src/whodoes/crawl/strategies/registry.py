"""The built-in strategies by name."""

from whodoes.crawl.strategies.classic import BreadthFirst, DepthFirst, PageRank
from whodoes.crawl.strategies.focused import Focused
from whodoes.crawl.strategies.protocol import Strategy
from whodoes.crawl.topic import Topic


def load_strategy(choice: str | Strategy, topic: Topic) -> Strategy:
    """Return the strategy with this (already validated) name, or the user's own object."""
    if not isinstance(choice, str):
        return choice
    known: list[Strategy] = [Focused(topic), BreadthFirst(), DepthFirst(), PageRank()]
    return {strategy.name: strategy for strategy in known}[choice]
