"""The other trades that a record is compared with, so that a plumber matches no carrier."""

from functools import cache
from pathlib import Path

import numpy as np

from whodoes.classify.index import ConceptIndex, Mix
from whodoes.classify.profile import Profile, profiles
from whodoes.ontology import Ontology, load_ontology
from whodoes.text.encoder import Encoder

_NO_SERVICE = "no-service"


def background(ontology: Ontology, mix: Mix, encoder: Encoder | None) -> list[Profile]:
    """Return the rest of the ontology's taxonomy, and the common trades that neither covers."""
    rest = profiles(ontology.background) if ontology.background else []
    known, common = [*profiles(ontology), *rest], _common_trades()
    index = ConceptIndex([*known, *common], mix, encoder)
    likeness = index.vectors[len(known) :] @ index.vectors.T
    np.fill_diagonal(likeness[:, len(known) :], -1)
    covered = likeness.argmax(axis=1) < len(known)
    return rest + [
        trade
        for trade, dropped in zip(common, covered, strict=True)
        if trade.sector[1] == _NO_SERVICE or not dropped
    ]


@cache
def _common_trades() -> list[Profile]:
    return profiles(load_ontology(Path(__file__).with_name("background.txt")))
