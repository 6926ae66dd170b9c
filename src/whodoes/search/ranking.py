"""The default ranking of records, which combines keywords, concepts and embeddings.

Every record gets an approximate score from the snapshot's arrays. The best are then read from the
catalog and scored exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from whodoes.catalog.schema import pages, records, sightings
from whodoes.classify.languages import text_language
from whodoes.classify.trades import is_trade_word
from whodoes.search.embeddings import embed, embedded_terms, estimate_cosines
from whodoes.search.expansion import RELATIVE, SYNONYM, ConceptLabels, Expansion, LabelMatch
from whodoes.search.fulltext import Ids
from whodoes.search.index import text_of
from whodoes.search.languages import in_english, near_leaves
from whodoes.search.shards import name_digest
from whodoes.search.snapshot import Mask, Snapshot
from whodoes.search.spelling import corrections, other_form, respaced
from whodoes.search.words import MAX_QUERY, is_unspaced, key_words, stem
from whodoes.text.language import ENGLISH
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix

TIES = 1000
"""PageRank breaks ties only among this many of the best records."""

DEPTH = 200
"""How many records are scored exactly."""

# A word's score in a record, by where it was found. 1 is for the text of an average record.
_IN_NAME, _AS_WORD, _BY_SYNONYM, _BY_CONCEPT = 0.2, 0.3, 0.8, 0.6
_LENGTH_EFFECT = 0.2

# The weights of the other signals, relative to 1 for the words.
_CONCEPT, _EMBEDDING, _RELATIVE, _PHRASE, _RARE, _NAME = 0.8, 1.5, 0.1, 0.15, 1.0, 10.0

_Keys = Matrix | NDArray[np.float64]

_RARE_COUNT = 3
"""A word is rare if no more records than this have it."""
_HIT_COSINE, _HIT_COSINE_WITH_WORD = 0.45, 0.35
"""The cosine that makes a record a hit: with no query word, and with at least one."""
_MIN_SHARE_OF_BEST = 0.35
"""A hit has at least this share of the best score."""


@dataclass(frozen=True, slots=True)
class Ranked:
    """The scored hits of a query, not yet sorted."""

    ids: Ids
    """The ids of all hits, ascending."""
    scores: Matrix
    """Indexed by record id."""
    expansion: Expansion
    order: NDArray[np.float64] | None = None
    """By record id, what sorts the hits in place of their scores, the highest first."""

    def first(self, connection: Connection, number: int) -> list[int]:
        keys = self.scores if self.order is None else self.order
        return top_with_pagerank(connection, self.ids, keys, number)


def top(ids: Ids, scores: _Keys, number: int) -> Ids:
    """Return the best `number` of these ascending ids by a partial sort. Ties keep the id order."""
    values = scores[ids].round(4)
    if 0 < number < len(ids):
        kept = values >= np.partition(values, -number)[-number]
        ids, values = ids[kept], values[kept]
    return ids[np.argsort(-values, kind="stable")[:number]]


def top_with_pagerank(connection: Connection, ids: Ids, scores: _Keys, number: int) -> list[int]:
    """Return the best `number` ids, breaking ties by the highest PageRank of a record's pages."""
    best = top(ids, scores, max(number, TIES))
    values = scores[best[:TIES]].round(4)
    if 0 < number < len(values):
        values = values[values >= values[number - 1]]
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    head = best[: len(values)]
    query = (
        select(sightings.c.record_id, func.max(pages.c.pagerank))
        .join_from(sightings, pages)
        .where(sightings.c.record_id.in_(head[sizes[groups] > 1].tolist()), ~sightings.c.gone)
        .group_by(sightings.c.record_id)
    )
    ranks = dict(connection.execute(query).all())
    order = np.lexsort(([-ranks.get(key, 0) for key in head.tolist()], -values))
    return [*head[order].tolist(), *best[len(head) : number].tolist()][:number]


def rank_by_mention(
    connection: Connection, snapshot: Snapshot, query: str, allowed: Mask
) -> Ranked:
    """Return the records that mention a contact in their text, or are named like it."""
    scores = np.zeros(snapshot.size, np.float32)
    scores[snapshot.records_with(connection, [query[:MAX_QUERY]])] = 1
    scores[snapshot.names == name_digest(query)] = _NAME
    return Ranked(np.flatnonzero(allowed & (scores > 0)), scores, Expansion())


def led_by(ranked: Ranked, ids: Ids) -> Ranked:
    """Return the hits with these records added before all others."""
    scores = ranked.scores.copy()
    scores[ids] = scores[ids].clip(0) + 2 * _NAME
    return Ranked(np.union1d(ranked.ids, ids), scores, ranked.expansion)


class Query:
    """One query, spell-corrected and expanded, to be ranked against a snapshot."""

    def __init__(
        self, connection: Connection, snapshot: Snapshot, concept_labels: ConceptLabels, text: str
    ) -> None:
        self._connection, self._snapshot = connection, snapshot
        self._concept_labels = concept_labels
        self._text = text[:MAX_QUERY]
        self._with_phrases = partial(snapshot.records_with, connection)
        self._as_respaced = cache(self._find_respaced)
        self._with_word = cache(self._find_word)
        typed = key_words(text)
        may_be_foreign = not any(map(self._is_english_or_name, typed))
        self._english = in_english(self._text) if may_be_foreign else ()
        is_foreign = may_be_foreign and text_language(self._text) != ENGLISH
        misspelt = [] if self._english or is_foreign else typed
        fixed = corrections(
            misspelt, lambda: [*snapshot.words, *concept_labels.words], self._frequency
        )
        self._words = list(dict.fromkeys(fixed.get(word, word) for word in typed))
        self._vector = embed([terms(" ".join(self._english or self._words))])[0]
        self._label_matches = concept_labels.named(self._words)
        self._weights = self._word_weights()
        self._concepts = concept_labels.near(self._vector)
        for label_match in self._label_matches:
            share = sum(self._weights[word] for word in self._words_of(label_match))
            key = label_match.concept.id
            self._concepts[key] = max(share, self._concepts.get(key, 0))
        for term in self._english:
            self._concepts |= {each.concept.id: 1 for each in concept_labels.named(key_words(term))}
        is_unknown = bool(typed) and not (self._concepts or any(map(self._frequency, self._words)))
        if is_unknown and concept_labels.ontology and (is_foreign or concept_labels.is_foreign):
            self._concepts = near_leaves(self._text, concept_labels.ontology)
        nearest = sorted(self._concepts.items(), key=lambda item: -item[1])
        self.expansion = Expansion(
            corrections=fixed,
            missing=tuple(w for w in self._words if not (self._english or self._frequency(w))),
            concepts=tuple((concept_labels.ontology[key], weight) for key, weight in nearest),
            phrases=concept_labels.phrases(self._label_matches)
            | dict.fromkeys(self._english, SYNONYM),
        )

    def rank(self, scope: Mask, allowed: Mask) -> Ranked:
        """Decide what is a hit among the records in `scope`, and return those that are `allowed`.

        If the facets' filters had a say in what is a hit, their counts would not hold.
        """
        snapshot = self._snapshot
        words = self._word_scores()
        concepts = snapshot.spread(self._concept_labels.with_descendants(self._concepts))
        rough = estimate_cosines(snapshot.codes, self._vector) * np.float32(self._vector.any())
        scores = words + _CONCEPT * concepts + _EMBEDDING * rough
        if relatives := self.expansion.weighing(RELATIVE):
            scores[self._with_phrases(relatives)] += _RELATIVE
        if len(self._words) > 1:
            scores[self._with_phrases([" ".join(self._words)])] += _PHRASE

        # If half or more of the query's words are unknown, matching the rest does not make a hit.
        is_known = 2 * len(self.expansion.missing) < len(self._words)
        hits = (concepts > 0) | (words > 0) if is_known else concepts > 0
        named = np.flatnonzero(snapshot.names == name_digest(self._text))
        scores[named] += _NAME
        hits[named] = True

        ids = np.flatnonzero(scope)
        head = top_with_pagerank(self._connection, ids, scores, DEPTH)
        head = list(dict.fromkeys([*head, *top(ids, rough, DEPTH // 4).tolist()]))
        cosines = self._cosines(head)
        scores[head] += _EMBEDDING * (cosines - rough[head])
        hits[head] |= cosines >= np.where(words[head] > 0, _HIT_COSINE_WITH_WORD, _HIT_COSINE)

        hits &= scope
        best = scores[head].max(initial=0, where=hits[head]) % _NAME
        hits &= scores >= _MIN_SHARE_OF_BEST * best
        hits &= allowed
        first = head[:DEPTH]
        if not np.array_equal(scope, allowed):
            first = top(np.flatnonzero(hits), scores, DEPTH).tolist()
            if more := sorted(set(first).difference(head)):
                scores[more] += _EMBEDDING * (self._cosines(more) - rough[more])
                head += more
            scores[first] = scores[first].clip(0)
        # Keep approximate scores below those that were computed exactly.
        approximate = hits.copy()
        approximate[head] = False
        if approximate.any():
            floor = scores[first].min(initial=scores.max(), where=hits[first])
            scores[approximate] -= max(0, scores[approximate].max() - floor)
        return Ranked(np.flatnonzero(hits), scores, self.expansion)

    def _find_word(self, word: str, column: str | None = None) -> Ids:
        ids, more = self._with_phrases([word], column), self._as_respaced(word)
        return np.union1d(ids, more) if more.size else ids

    def _find_respaced(self, word: str) -> Ids:
        """Look in names, and for a word with digits, which may be a postcode, anywhere."""
        forms = respaced(word, self._text)
        column = "name" if word.isalpha() else None
        return self._with_phrases(forms, column) if forms else np.empty(0, np.intp)

    def _is_english_or_name(self, word: str) -> bool:
        """Whether a word needs no translation. Most queries are spared the glossary by this."""
        if self._concept_labels.using(word):
            return True
        found = len(self._with_word(word))
        is_only_in_names = found > 0 and len(self._find_word(word, "name")) == found
        return is_only_in_names or is_trade_word(word)

    def _frequency(self, word: str) -> int:
        return len(self._with_word(word)) or int(bool(self._concept_labels.using(word)))

    def _words_of(self, label_match: LabelMatch) -> list[str]:
        return [word for word in self._words if stem(word) in label_match.stems]

    def _word_weights(self) -> dict[str, float]:
        """Return IDF weights that add up to 1. A word that no record has gets the average."""
        count = self._snapshot.count
        found = {word: n for word in self._words if (n := len(self._with_word(word)))}
        rarity = {word: float(np.log(1 + (count + 1) / n)) for word, n in found.items()}
        average = sum(rarity.values()) / len(rarity) if rarity else 1
        total = average * len(self._words)
        return {word: rarity.get(word, average) / total for word in self._words}

    def _word_scores(self) -> Matrix:
        """Score each record by the query words that it has, or has a synonym or a concept of."""
        snapshot = self._snapshot
        synonyms: dict[str, Ids] = {}
        for stems in {each.stems for each in self._label_matches}:
            alike = [each for each in self._label_matches if each.stems == stems]
            weights = self._concept_labels.phrases(alike)
            if phrases := [phrase for phrase, weight in weights.items() if weight == SYNONYM]:
                synonyms |= dict.fromkeys(self._words_of(alike[0]), self._with_phrases(phrases))
        if self._english:
            synonyms |= dict.fromkeys(self._words, self._with_phrases(self._english))
        scores = np.zeros(snapshot.size, np.float32)
        for word, weight in self._weights.items():
            presence = snapshot.spread(self._concept_labels.using(word)) * _BY_CONCEPT
            if other := other_form(word):
                presence[self._with_phrases([other])] = _BY_SYNONYM
            if word in synonyms:
                presence[synonyms[word]] = _BY_SYNONYM
            if (ids := self._with_word(word)).size:
                own = 1 / (1 + _LENGTH_EFFECT * (snapshot.lengths[ids].clip(max=3) - 1))
                presence[ids] = np.maximum(presence[ids], own)
                presence[self._find_word(word, "name")] += _IN_NAME
                if is_unspaced(word):
                    presence[self._with_phrases([word], "words")] += _AS_WORD
                if len(ids) <= _RARE_COUNT and not self._concept_labels.using(word):
                    presence[ids] += _RARE
            scores += weight * presence
        return scores

    def _cosines(self, ids: Sequence[int]) -> Matrix:
        query = select(records.c.id, records.c.fields).where(records.c.id.in_(ids))
        record_terms = {
            key: embedded_terms(text_of(f)) for key, f in self._connection.execute(query)
        }
        cosines: Matrix = embed([record_terms.get(key, ()) for key in ids]) @ self._vector
        return cosines
