"""The default method: similar phrases are clustered into leaves, and leaves into branches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from whodoes.model import Concept
from whodoes.ontology.induction import Inducer
from whodoes.ontology.induction.offers import Offer, find_offers
from whodoes.text.keywords import stem
from whodoes.text.vectors import unit
from whodoes.text.wordvectors import word_vectors

SUPPORT = 0.004
MAX_LEAVES = 150

_SAME = 0.4
"""The mean cosine distance up to which phrases name one service."""
_LEAVES_A_BRANCH, _MAX_DESCRIPTIONS = 6, 12

Leaf = list[Offer]


def concepts_by_phrases(texts: Sequence[str], support: float = SUPPORT) -> list[Concept]:
    """`support` is the least share of the texts that a leaf must stand for."""
    if not (offers := find_offers(texts, least=2)):
        return []
    vectors = word_vectors().embed([offer.content_words for offer in offers])
    groups = [[0]]
    if len(offers) > 1:
        groups = _groups(fcluster(linkage(vectors, "average", "cosine"), _SAME, "distance"))
    sizes = [len(_users([offers[n] for n in group])) for group in groups]
    largest = sorted(range(len(groups)), key=lambda n: -sizes[n])[:MAX_LEAVES]
    groups = [groups[n] for n in largest if sizes[n] >= max(2, support * len(texts))]
    leaves = [[offers[n] for n in group] for group in groups]
    if len(leaves) < 2 * _LEAVES_A_BRANCH:
        return [_leaf(leaf, ()) for leaf in leaves]

    # Services belong together if they mean much the same, or the same businesses offer them.
    meanings = unit(np.array([vectors[group].mean(axis=0) for group in groups]))
    users = list(map(_users, leaves))
    shared = np.array([[len(a & b) / (len(a) * len(b)) ** 0.5 for b in users] for a in users])
    features = unit((np.eye(len(leaves)) + shared).astype(np.float32) @ meanings)
    concepts = []
    branches = fcluster(linkage(features, "ward"), len(leaves) // _LEAVES_A_BRANCH, "maxclust")
    for group in _groups(branches):
        members = [leaves[n] for n in group]
        parents: tuple[str, ...] = ()
        if len(members) > 1:
            parents = (f"{_id(members[0])}.branch",)
            concepts.append(Concept(parents[0], _branch_label(members)))
        concepts += (_leaf(leaf, parents) for leaf in members)
    return concepts


def _groups(clusters: Iterable[int]) -> list[list[int]]:
    """Gather the rows of each cluster, and keep their order within and among the clusters."""
    groups = defaultdict(list)
    for row, cluster in enumerate(clusters):
        groups[cluster].append(row)
    return list(groups.values())


def _users(leaf: Leaf) -> set[int]:
    return set().union(*(offer.users for offer in leaf))


def _id(leaf: Leaf) -> str:
    return leaf[0].text.replace(" ", "-")


def _leaf(leaf: Leaf, parents: tuple[str, ...]) -> Concept:
    others = tuple(offer.text for offer in leaf[1 : 1 + _MAX_DESCRIPTIONS])
    return Concept(_id(leaf), leaf[0].text.capitalize(), parents, descriptions=others)


def _branch_label(leaves: Sequence[Leaf]) -> str:
    """Name a branch by its two largest leaves that share no word."""
    first, *others = (leaf[0] for leaf in leaves)
    taken = set(map(stem, first.content_words))
    second = next((o for o in others if taken.isdisjoint(map(stem, o.content_words))), others[0])
    rest = " and more" if len(leaves) > 2 else ""
    return f"{first.text}{',' if rest else ' and'} {second.text}{rest}".capitalize()


INDUCER = Inducer(concepts_by_phrases, SUPPORT)
