"""The published method: a hierarchy from association rules between stems.

If nearly every document with x also has y, then x is a kind of y. Stems that imply each other are
one concept.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from whodoes.model import Concept
from whodoes.ontology.induction import Inducer
from whodoes.research.term_matrix import stem, term_row
from whodoes.text.terms import terms

SUPPORT, CONFIDENCE = 0.1, 0.85


def association_rules(
    texts: Sequence[str], support: float = SUPPORT, confidence: float = CONFIDENCE
) -> list[tuple[str, str]]:
    """Return the rules x → y. `support` is the least share of the documents that have both."""
    transactions = list(map(term_row, texts))
    least = max(2, round(support * len(texts), 9))
    frequency = Counter(term for row in transactions for term in row)
    stems = sorted(term for term, count in frequency.items() if count >= least)
    if not stems:
        return []
    column = {term: n for n, term in enumerate(stems)}
    cells = np.array(
        [(n, column[term]) for n, row in enumerate(transactions) for term in row if term in column]
    )
    has = csr_array((np.ones(len(cells), np.int32), (cells[:, 0], cells[:, 1])))
    together = (has.T @ has).tocoo()
    return sorted(
        (stems[x], stems[y])
        for x, y, count in zip(together.row, together.col, together.data, strict=True)
        if x != y and count >= least and count / frequency[stems[x]] >= confidence
    )


def concepts_by_rules(texts: Sequence[str], support: float = SUPPORT) -> list[Concept]:
    if not (rules := association_rules(texts, support)):
        return []
    stems = sorted({term for rule in rules for term in rule})
    number = {term: n for n, term in enumerate(stems)}
    starts, ends = np.array([(number[x], number[y]) for x, y in rules]).T
    graph = csr_array((np.ones(len(rules)), (starts, ends)), shape=(len(stems), len(stems)))
    component = connected_components(graph, connection="strong")[1].tolist()

    # Each stem is shown as the word that it most often stands for.
    used = Counter(word for text in texts for word in terms(text))
    spelling = {stem(word): word for word, _ in reversed(used.most_common())}
    words: dict[int, list[str]] = defaultdict(list)
    for term, group in zip(stems, component, strict=True):
        words[group].append(spelling[term])
    above: dict[int, set[int]] = {group: set() for group in words}
    for start, end in zip(starts, ends, strict=True):
        above[component[start]] |= {component[end]} - {component[start]}

    ids = {group: "-".join(names) for group, names in words.items()}
    return [
        Concept(
            ids[group],
            ", ".join(names).capitalize(),
            tuple(sorted(ids[parent] for parent in _direct_parents(group, above))),
            alt_labels=tuple(names) if len(names) > 1 else (),
        )
        for group, names in words.items()
    ]


def _direct_parents(group: int, above: dict[int, set[int]]) -> set[int]:
    """Leave out a parent that another parent leads to."""
    further: set[int] = set()
    waiting = list(above[group])
    while waiting:
        new = above[waiting.pop()] - further
        further |= new
        waiting += new
    return above[group] - further


INDUCER = Inducer(concepts_by_rules, SUPPORT)
