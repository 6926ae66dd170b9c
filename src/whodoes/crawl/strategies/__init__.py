"""Link strategies: which URL of a host to fetch next."""

from whodoes.crawl.strategies.protocol import Candidate, Learner, Strategy, Visited

__all__ = ["Candidate", "Learner", "Strategy", "Visited"]
