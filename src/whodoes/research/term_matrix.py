"""The term matrix: for each document, the share that each Lovins stem has of its terms."""

from collections import Counter
from functools import lru_cache

from whodoes.research.lovins import lovins_stem
from whodoes.text.terms import terms

CUTOFF = 0.1
"""A stem is kept if it is at least this frequent, as a share of the document's most frequent."""

stem = lru_cache(maxsize=100_000)(lovins_stem)


def stems_of(text: str) -> list[str]:
    return list(map(stem, terms(text)))


def term_row(text: str, cutoff: float = CUTOFF) -> dict[str, float]:
    counts = Counter(stems_of(text))
    total, most = counts.total(), max(counts.values(), default=0)
    return {term: count / total for term, count in counts.items() if count / most >= cutoff}
