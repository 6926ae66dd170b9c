"""A text index in PostgreSQL.

Text is tokenised and stemmed here, so that results match SQLite's whatever the server's locale and
dictionaries. A lexeme's weight, A to D, identifies its column.

A tsvector keeps few positions. Where one is lost, the word and its neighbour are also stored as one
lexeme, and a phrase is found by its pairs of words.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from sqlalchemy import (
    REAL,
    ColumnElement,
    Connection,
    Integer,
    TableClause,
    cast,
    column,
    func,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY, TSVECTOR

from whodoes.search.fulltext.protocol import IndexRow, Phrase
from whodoes.search.words import split_words, stem

_K1, _B, _LEAST_IDF = 1.2, 0.75, 1e-6  # as in FTS5

# A tsvector ends at 1 MB, a lexeme at 2 KB, and positions at 16,383.
_MAX_BYTES, _MAX_WORD, _LAST_POSITION = 700_000, 200, 16_383
_MAX_USES = 255  # positions of one lexeme

_TERMS, _LENGTH = column("terms", TSVECTOR), column("length", Integer)


class Tsvector:
    def __init__(self, connection: Connection, table: TableClause) -> None:
        self._connection = connection
        self._table = table
        self._weights = dict(zip(table.c.keys()[1:], "ABCD", strict=False))

    def add(self, rows: Sequence[IndexRow]) -> None:
        self._connection.exec_driver_sql(
            f"INSERT INTO {self._table.name} VALUES (%s, %s, %s::tsvector)",
            [(key, *_vector(texts)) for key, *texts in rows],
        )

    def has_any(self, phrases: Sequence[Phrase]) -> ColumnElement[bool]:
        return _TERMS.bool_op("@@")(self._query(phrases, " | "))

    def has_all(self, phrases: Sequence[Phrase]) -> ColumnElement[bool]:
        return _TERMS.bool_op("@@")(self._query(phrases, " & "))

    def bm25(self, phrases: Sequence[Phrase], first_weight: float) -> dict[int, float]:
        sizes = select(func.count(), func.sum(_LENGTH)).select_from(self._table)
        count, words = self._connection.execute(sizes).one()
        # For one phrase, cover density adds up the weights (D to A, at most 1) of its occurrences.
        weights = cast([1 / first_weight] * 3 + [1.0], ARRAY(REAL))
        scores: dict[int, float] = defaultdict(float)
        for phrase in phrases:
            density = func.ts_rank_cd(weights, _TERMS, cast(self._exact(phrase), TSQUERY))
            found = select(self._table.c.rowid, _LENGTH, density).where(self.has_any([phrase]))
            rows = self._connection.execute(found).all()
            idf = max(math.log((count - len(rows) + 0.5) / (len(rows) + 0.5)), _LEAST_IDF)
            for key, length, share in rows:
                frequency = round(share * first_weight, 2) or 1  # none if found by its pairs
                length_norm = _K1 * (1 - _B + _B * length * count / words)
                scores[key] += idf * frequency * (_K1 + 1) / (frequency + length_norm)
        return dict(scores)

    def _query(self, phrases: Sequence[Phrase], operator: str = "") -> ColumnElement[str]:
        parts = []
        for phrase in phrases:
            part, label = self._exact(phrase), self._label(phrase)
            if pairs := list(pairwise(_lexemes(phrase.text))):
                joined = [f"'{one} {other}'{label}" for one, other in pairs]
                each = " & ".join(
                    f"({whole} | '{one}'{label} <-> '{other}'{label})"
                    for whole, (one, other) in zip(joined, pairs, strict=True)
                )
                part = f"({part} | ({' | '.join(joined)}) & {each})"
            parts.append(part)
        return cast(operator.join(parts), TSQUERY)

    def _exact(self, phrase: Phrase) -> str:
        # No text has a lexeme that is a space, so a phrase without words finds nothing.
        words = _lexemes(phrase.text) or [" "]
        return " <-> ".join(f"'{word}'{self._label(phrase)}" for word in words)

    def _label(self, phrase: Phrase) -> str:
        return f":{self._weights[phrase.column]}" if phrase.column else ""


def _lexemes(text: str) -> list[str]:
    """Return the stemmed words.

    They hold only letters, digits and marks, so they need no escaping.
    """
    return [stem(word[:_MAX_WORD]) if len(word) > 2 else word for word in split_words(text)]


def _vector(texts: Sequence[str]) -> tuple[int, str]:
    """Return the number of words, and their tsvector as text."""
    positions: dict[str, list[str]] = defaultdict(list)
    pairs: dict[tuple[str, str], None] = {}
    length, room = 0, _MAX_BYTES
    for gaps, (weight, text) in enumerate(zip("ABCD", texts, strict=False)):
        before, was_lost = "", False
        for lexeme in _lexemes(text):
            length += 1
            position = length + gaps  # the gap between columns keeps a phrase within one
            is_lost = position >= _LAST_POSITION or len(positions.get(lexeme, ())) >= _MAX_USES
            if before and (is_lost or was_lost):
                pairs[f"{before} {lexeme}", weight] = None
            before, was_lost = lexeme, is_lost
            if lexeme not in positions:
                if (room := room - len(lexeme.encode()) - 8) < 0:
                    continue
            elif is_lost:
                continue
            positions[lexeme].append(f"{min(position, _LAST_POSITION)}{weight}")
    for pair, weight in pairs:
        if (room := room - len(pair.encode()) - 8) < 0:
            break
        positions[pair].append(f"{len(positions[pair]) + 1}{weight}")
    return length, " ".join(f"'{lexeme}':{','.join(at)}" for lexeme, at in positions.items())
