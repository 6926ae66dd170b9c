"""Searching across languages: through the glossary, or else the multilingual encoder."""

import logging
from collections.abc import Sequence

import numpy as np

from whodoes.classify.languages import phrase_language, text_language
from whodoes.errors import UnavailableError
from whodoes.ontology import Ontology
from whodoes.text.cache import shared_encoder
from whodoes.text.glossary import translate
from whodoes.text.language import ENGLISH
from whodoes.text.model_hub import MULTILINGUAL_MODEL, model_folder

_SAMPLE, _TRANSLATED = 300, 10_000
"""The characters of a record that tell its language, and those that are translated."""
_MAX_NEAR = 3
_NEAR, _MARGIN = 0.5, 0.03
"""A leaf is near a query from this cosine on, if it is also within this margin of the best."""

log = logging.getLogger(__name__)


def with_english(name: str, about: str) -> str:
    """Put the English for a record's terms of trade before its text, if that is not English."""
    language = text_language(about[:_SAMPLE])
    terms = translate(f"{name} | {about[:_TRANSLATED]}", language) if language != ENGLISH else ()
    return " | ".join((*dict.fromkeys(terms), about))


def in_english(query: str) -> Sequence[str]:
    """Return the English for a query's terms of trade, if it is in another language."""
    return list(dict.fromkeys(translate(query, phrase_language(query))))


def near_leaves(query: str, ontology: Ontology) -> dict[str, float]:
    """Return the cosines of the leaves that mean the same as a query, in whatever languages."""
    try:
        encoder = shared_encoder(model_folder(MULTILINGUAL_MODEL))
    except UnavailableError as error:
        log.warning("%s The search is not translated.", error)
        return {}
    cosines = encoder.embed([leaf.label for leaf in ontology.leaves]) @ encoder.embed([query])[0]
    least = max(_NEAR, cosines.max() - _MARGIN)
    best = np.argsort(-cosines, kind="stable")[:_MAX_NEAR]
    return {ontology.leaves[at].id: float(cosines[at]) for at in best if cosines[at] >= least}
