"""A text index in PostgreSQL.

Text is tokenised and stemmed here, so that results match SQLite's whatever the server's locale and
dictionaries. A lexeme's weight, A to D, identifies its column.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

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
            density = func.ts_rank_cd(weights, _TERMS, self._query([phrase]))
            found = select(self._table.c.rowid, _LENGTH, density).where(self.has_any([phrase]))
            rows = self._connection.execute(found).all()
            idf = max(math.log((count - len(rows) + 0.5) / (len(rows) + 0.5)), _LEAST_IDF)
            for key, length, share in rows:
                frequency = round(share * first_weight, 2)
                length_norm = _K1 * (1 - _B + _B * length * count / words)
                scores[key] += idf * frequency * (_K1 + 1) / (frequency + length_norm)
        return dict(scores)

    def _query(self, phrases: Sequence[Phrase], operator: str = "") -> ColumnElement[str]:
        parts = []
        for text, name in phrases:
            label = f":{self._weights[name]}" if name else ""
            # No text has a lexeme that is a space, so a phrase without words finds nothing.
            parts.append(" <-> ".join(f"'{word}'{label}" for word in _lexemes(text) or [" "]))
        return cast(operator.join(parts), TSQUERY)


def _lexemes(text: str) -> list[str]:
    """Return the stemmed words.

    They hold only letters, digits and marks, so they need no escaping.
    """
    return [stem(word[:_MAX_WORD]) if len(word) > 2 else word for word in split_words(text)]


def _vector(texts: Sequence[str]) -> tuple[int, str]:
    """Return the number of words, and their tsvector as text."""
    positions: dict[str, list[str]] = defaultdict(list)
    length, room = 0, _MAX_BYTES
    for gaps, (weight, text) in enumerate(zip("ABCD", texts, strict=False)):
        for lexeme in _lexemes(text):
            length += 1
            if lexeme not in positions:
                if (room := room - len(lexeme.encode()) - 8) < 0:
                    continue
            elif length > _LAST_POSITION:
                continue
            # The gap between columns keeps a phrase within one.
            positions[lexeme].append(f"{min(length + gaps, _LAST_POSITION)}{weight}")
    return length, " ".join(f"'{lexeme}':{','.join(at)}" for lexeme, at in positions.items())
