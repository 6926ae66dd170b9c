from functools import cache

import pytest

from tests.support.directory import TRADES
from whodoes import load_matcher
from whodoes.crawl import rate_limit, recorder, worker
from whodoes.pipeline import matching


@cache
def _matcher():
    return load_matcher(TRADES, "fast")


@pytest.fixture
def quick_jobs(monkeypatch):
    """For many small crawls: no retries, short waits, and one matcher that never learns."""
    monkeypatch.setattr(recorder, "MAX_ATTEMPTS", 1)
    monkeypatch.setattr(rate_limit.RateLimiter, "pause", 0)
    monkeypatch.setattr(worker, "_TICK_SECONDS", 0.01)
    monkeypatch.setattr(matching, "load_matcher", lambda *_: _matcher())
