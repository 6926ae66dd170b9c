"""Parsing the teams' topics, and joining them into one ontology."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from whodoes.errors import UsageError
from whodoes.model import Concept
from whodoes.ontology import Ontology, built_in_names, load_ontology, topic_ontology

log = logging.getLogger(__name__)

MAX_KEYWORDS = 64

_SEPARATORS = re.compile(r"[,;，；、\n]")
_FILE = re.compile(r".*\.(?:txt|[ct]sv|xlsx?|ods|ttl|owl|rdf|obo|xml|json(?:ld)?)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TeamTopic:
    """A built-in ontology with the branches that are wanted of it, or else keywords."""

    built_in: str | None = None
    roots: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    def ontology(self) -> Ontology:
        if self.built_in:
            return load_ontology(self.built_in, roots=self.roots)
        return topic_ontology(self.keywords)


def parse_topic(text: str) -> TeamTopic:
    """Read "mining", "transport:rail" or "coal, ore". No file is ever opened."""
    name, colon, root = (part.strip() for part in text.partition(":"))
    if name.casefold() in built_in_names():
        return TeamTopic(name.casefold(), (root,) if root else ())
    parts = (" ".join(part.split()) for part in _SEPARATORS.split(text))
    keywords = tuple({part.casefold(): part for part in parts if re.search(r"\w", part)}.values())
    if colon or not keywords or _FILE.fullmatch(name):
        raise UsageError(
            f"{text!r} is no topic for a team. Give a built-in ontology "
            f"({', '.join(built_in_names())}), a branch of one as NAME:ID, "
            "or keywords with commas between them."
        )
    if len(keywords) > MAX_KEYWORDS:
        raise UsageError(f"A team has {len(keywords)} keywords. Give at most {MAX_KEYWORDS}.")
    return TeamTopic(keywords=keywords)


def joined_ontology(texts: Sequence[str]) -> Ontology:
    """Return the ontology that covers every team's topic. Raises `UsageError` for a wrong one."""
    topics = [parse_topic(text) for text in texts]
    for text, topic in zip(texts, topics, strict=True):
        if not topic.built_in and (near := get_close_matches(text, built_in_names(), 1, 0.85)):
            log.warning("%r is taken as a keyword. The built-in ontology is %r.", text, near[0])
    parts = [topic.ontology() for topic in _merged(topics)]
    if len(parts) == 1:
        return parts[0]
    wanted = _concepts(parts)
    others = _concepts(part.background for part in parts if part.background)
    name = " + ".join(part.name for part in parts)
    return Ontology(name, wanted, Ontology(name, others) if others else None)


def _merged(topics: Sequence[TeamTopic]) -> list[TeamTopic]:
    """Cut each built-in ontology only once, or one team's branch would be another's background."""
    merged = []
    for name in dict.fromkeys(topic.built_in for topic in topics if topic.built_in):
        roots = [topic.roots for topic in topics if topic.built_in == name]
        merged.append(TeamTopic(name, sum(roots, ()) if all(roots) else ()))
    keywords = {word.casefold(): word for topic in topics for word in topic.keywords}
    return merged + ([TeamTopic(keywords=tuple(keywords.values()))] if keywords else [])


def _concepts(parts: Iterable[Ontology]) -> list[Concept]:
    """An id that an earlier part has taken gets a number."""
    found: dict[str, Concept] = {}
    for number, part in enumerate(parts, 1):
        ids = {c.id: f"{c.id}-{number}" if c.id in found else c.id for c in part}
        for concept in part:
            parents = tuple(ids[parent] for parent in concept.parents)
            found[ids[concept.id]] = replace(concept, id=ids[concept.id], parents=parents)
    return list(found.values())
