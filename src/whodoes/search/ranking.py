"""Ranking records by their words, their concepts and their meaning.

Every record gets a rough score from arrays. The best are then read, and scored exactly.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from sqlalchemy import Connection, select

from whodoes.catalog.schema import records
from whodoes.search.expansion import RELATIVE, SYNONYM, ConceptLabels, Expansion, Naming
from whodoes.search.fulltext import Ids
from whodoes.search.index import text_of
from whodoes.search.meaning import embed, gist, rough_cosines
from whodoes.search.order import Ranked, first, top
from whodoes.search.shards import name_digest
from whodoes.search.snapshot import Mask, Snapshot
from whodoes.search.spelling import corrections
from whodoes.search.words import MAX_QUERY, is_unspaced, key_words, stem
from whodoes.text.terms import terms
from whodoes.text.vectors import Matrix

DEPTH = 200
"""How many records are scored exactly."""

# How present a word is in a record, by where it was found. 1 is the text of an average record.
_IN_NAME, _AS_WORD, _BY_SYNONYM, _BY_CONCEPT = 0.2, 0.3, 0.8, 0.6
_LENGTH_EFFECT = 0.2

# What else adds to a score, beside the words' 1.
_CONCEPT, _MEANING, _RELATIVE, _PHRASE, _RARE, _NAME = 0.8, 1.5, 0.1, 0.15, 1.0, 10.0

_FEW = 3
"""A word is rare if no more records than this have it."""
_ALIKE, _ALIKE_WITH_A_WORD = 0.45, 0.35
"""The cosines from which meaning alone makes a hit."""
_TAIL = 0.35
"""A hit has at least this share of the best score."""


class Query:
    """One query at work on a snapshot."""

    def __init__(
        self, connection: Connection, snapshot: Snapshot, lexicon: ConceptLabels, text: str
    ) -> None:
        self._connection, self._snapshot, self._lexicon = connection, snapshot, lexicon
        self._text = text[:MAX_QUERY]
        self._with = partial(snapshot.records_with, connection)
        self._having = cache(lambda word: self._with([word]))
        typed = key_words(text)
        fixed = corrections(typed, lambda: [*snapshot.words, *lexicon.words], self._uses)
        self._words = list(dict.fromkeys(fixed.get(word, word) for word in typed))
        self._vector = embed([terms(" ".join(self._words))])[0]
        self._namings = lexicon.named(self._words)
        self._weights = self._word_weights()
        self._concepts = lexicon.near(self._vector)
        for naming in self._namings:
            share = sum(self._weights[word] for word in self._words_of(naming))
            key = naming.concept.id
            self._concepts[key] = max(share, self._concepts.get(key, 0))
        nearest = sorted(self._concepts.items(), key=lambda item: -item[1])
        self.expansion = Expansion(
            corrections=fixed,
            missing=tuple(word for word in self._words if not self._uses(word)),
            concepts=tuple((lexicon.ontology[key], weight) for key, weight in nearest),
            phrases=lexicon.phrases(self._namings),
        )

    def rank(self, allowed: Mask) -> Ranked:
        snapshot = self._snapshot
        words = self._word_scores()
        concepts = snapshot.spread(self._lexicon.with_descendants(self._concepts))
        rough = rough_cosines(snapshot.codes, self._vector) * np.float32(self._vector.any())
        scores = words + _CONCEPT * concepts + _MEANING * rough
        if relatives := self.expansion.weighing(RELATIVE):
            scores[self._with(relatives)] += _RELATIVE
        if len(self._words) > 1:
            scores[self._with([" ".join(self._words)])] += _PHRASE

        # A query that is mostly about what the catalog lacks is not answered by its other words.
        is_known = 2 * len(self.expansion.missing) < len(self._words)
        hits = (concepts > 0) | (words > 0) if is_known else concepts > 0
        named = np.flatnonzero(snapshot.names == name_digest(self._text))
        scores[named] += _NAME
        hits[named] = True

        ids = np.flatnonzero(allowed)
        head = first(self._connection, ids, scores, DEPTH)
        head = list(dict.fromkeys([*head, *top(ids, rough, DEPTH // 4).tolist()]))
        cosines = self._cosines(head)
        scores[head] += _MEANING * (cosines - rough[head])
        hits[head] |= cosines >= np.where(words[head] > 0, _ALIKE_WITH_A_WORD, _ALIKE)

        hits &= allowed
        best = scores[head].max(initial=0, where=hits[head]) % _NAME
        hits &= scores >= _TAIL * best
        # A lucky estimate must not pass a record that has been read.
        unread = hits.copy()
        unread[head] = False
        if unread.any():
            floor = scores[head[:DEPTH]].min(initial=scores.max(), where=hits[head[:DEPTH]])
            scores[unread] -= max(0, scores[unread].max() - floor)
        return Ranked(np.flatnonzero(hits), scores, self.expansion)

    def _uses(self, word: str) -> int:
        return len(self._having(word)) or int(bool(self._lexicon.using(word)))

    def _words_of(self, naming: Naming) -> list[str]:
        return [word for word in self._words if stem(word) in naming.stems]

    def _word_weights(self) -> dict[str, float]:
        """Share 1 among the words by their rarity. One that no record has counts as average."""
        count = self._snapshot.count
        found = {word: n for word in self._words if (n := len(self._having(word)))}
        rarity = {word: float(np.log(1 + (count + 1) / n)) for word, n in found.items()}
        average = sum(rarity.values()) / len(rarity) if rarity else 1
        total = average * len(self._words)
        return {word: rarity.get(word, average) / total for word in self._words}

    def _word_scores(self) -> Matrix:
        """Add up the words that each record has: itself, as a synonym or through a concept."""
        snapshot = self._snapshot
        synonyms: dict[str, Ids] = {}
        for stems in {naming.stems for naming in self._namings}:
            alike = [naming for naming in self._namings if naming.stems == stems]
            if phrases := [p for p, w in self._lexicon.phrases(alike).items() if w == SYNONYM]:
                synonyms |= dict.fromkeys(self._words_of(alike[0]), self._with(phrases))
        scores = np.zeros(snapshot.size, np.float32)
        for word, weight in self._weights.items():
            presence = snapshot.spread(self._lexicon.using(word)) * _BY_CONCEPT
            if word in synonyms:
                presence[synonyms[word]] = _BY_SYNONYM
            if (ids := self._having(word)).size:
                own = 1 / (1 + _LENGTH_EFFECT * (snapshot.lengths[ids].clip(max=3) - 1))
                presence[ids] = np.maximum(presence[ids], own)
                presence[self._with([word], "name")] += _IN_NAME
                if is_unspaced(word):
                    presence[self._with([word], "words")] += _AS_WORD
                if len(ids) <= _FEW and not self._lexicon.using(word):
                    presence[ids] += _RARE
            scores += weight * presence
        return scores

    def _cosines(self, ids: Sequence[int]) -> Matrix:
        query = select(records.c.id, records.c.fields).where(records.c.id.in_(ids))
        gists = {key: gist(text_of(f)) for key, f in self._connection.execute(query)}
        cosines: Matrix = embed([gists.get(key, ()) for key in ids]) @ self._vector
        return cosines
