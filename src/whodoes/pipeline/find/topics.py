"""The ontology for a search. A new topic joins the catalog's own, so that no match is lost."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from whodoes.catalog.database import open_existing
from whodoes.catalog.properties import stored_ontology
from whodoes.catalog.schema import runs
from whodoes.classify.categories import TopicWords, is_listed, key_of
from whodoes.classify.places import is_topic, topic_words
from whodoes.errors import Setting, UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology, load_ontology, topic_ontology
from whodoes.pipeline.matching import OntologyChoice

MAX_TOPIC = 200


class Wanted(NamedTuple):
    """What one search looks for."""

    ontology: Ontology
    """The catalog's next."""
    label: str
    concepts: Sequence[str] = ()
    """The ids of the branches that count. With none, all do."""
    topic: str | None = None
    """The id of the concept that the typed words stand for."""


def wanted_in(db: str | Path, what: str | None, given: OntologyChoice) -> Wanted:
    """An ontology that is given replaces the catalog's, but for the topics of earlier searches."""
    ontology, earlier = _stored(db)
    given = load_ontology(given) if isinstance(given, str | Path) else given
    if given:
        ontology = given
        for topic in earlier:
            ontology, _ = _with_topic(ontology, topic)
    if what is not None:
        if len(what) > MAX_TOPIC or not key_of(what):
            raise UsageError('Say what to look for in a few words, such as "cold storage".')
        alone = topic_ontology([what])
        ontology, concept = _with_topic(ontology or alone, alone.leaves[0])
        return Wanted(ontology, concept.label, [concept.id], concept.id)
    if not ontology:
        raise UsageError(
            'Say what to look for, such as "cold storage", or give %s.', Setting("ontology")
        )
    if given and given is not ontology:
        return Wanted(ontology, given.name, [root.id for root in given.roots])
    return Wanted(ontology, ontology.name)


def _stored(db: str | Path) -> tuple[Ontology | None, list[Concept]]:
    """Return the catalog's ontology, and those of its topics that were searched for."""
    if not (catalog := open_existing(db)):
        return None, []
    with catalog, catalog.reading() as connection:
        ontology = stored_ontology(connection)
        jobs = connection.scalars(select(runs.c.settings).where(runs.c.command == "import"))
        asked = {job["find"]["concept"] for job in jobs if "find" in job}
    leaves = (leaf for leaf in ontology.leaves if is_topic(leaf, ontology)) if ontology else ()
    return ontology, [leaf for leaf in leaves if leaf.id in asked]


def _with_topic(ontology: Ontology, topic: Concept) -> tuple[Ontology, Concept]:
    if known := _same_concept(ontology, topic):
        return ontology, known
    ids = (topic.id + f"-{number}" * (number > 1) for number in count(1))
    rest = ontology.background or ()
    topic = replace(topic, id=next(key for key in ids if key not in ontology and key not in rest))
    name = f"{ontology.name}, {topic.label}"
    return Ontology(name, [*ontology, topic], ontology.background), topic


def _same_concept(ontology: Ontology, topic: Concept) -> Concept | None:
    """Return the concept with the topic's words, or with another name of the same trade."""
    key, identity = key_of(topic.label), topic_words(topic).identity

    def names(concept: Concept) -> Iterable[str]:
        return concept.label, *concept.alt_labels

    def is_same_trade(concept: Concept) -> bool:
        if is_topic(concept, ontology):
            return topic_words(concept).identity == identity
        return any(is_listed(x) and TopicWords(x).identity == identity for x in names(concept))

    worded = (c for c in ontology if c.id == topic.label or key in map(key_of, names(c)))
    return next(worded, None) or next(filter(is_same_trade, ontology), None)
