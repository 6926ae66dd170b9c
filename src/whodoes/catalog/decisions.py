"""People's decisions: an append-only log that overrides extracted and classified values."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, insert, select

from whodoes.catalog.schema import decisions
from whodoes.catalog.sql import Now, among_given, listed

Verdict = Literal["accept", "reject", "confirm", "correct", "group", "note", "shortlist"]
"""To confirm a doubtful record is to call it a business. The last three are about its provider."""
NO_CONCEPT = ""
"""The subject of a decision that rejects the record itself."""

_ALL = select(decisions).order_by(decisions.c.id)
_SOME = _ALL.where(among_given(decisions.c.record_id, "ids"))


@dataclass(slots=True)
class RecordDecisions:
    """The net effect of the decisions about one record."""

    concepts: dict[str, bool] = field(default_factory=dict)
    """Whether each concept was accepted."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Corrected values, in their stored form."""
    is_confirmed: bool = False
    """Whether a person has treated it as a business: by any decision but a rejection."""
    is_denied: bool = False
    """Whether a person's last word is that it is not a business."""


def add_decision(
    connection: Connection, record_id: int, verdict: Verdict, subject: str, value: Any = None
) -> None:
    connection.execute(
        insert(decisions).values(
            made_at=Now(), record_id=record_id, verdict=verdict, subject=subject, value=value
        )
    )


def read_decisions(
    connection: Connection, record_ids: Collection[int] | None = None
) -> dict[int, RecordDecisions]:
    """Return the net decisions about these records, or about all."""
    decided: dict[int, RecordDecisions] = defaultdict(RecordDecisions)
    query = _ALL if record_ids is None else _SOME
    for row in connection.execute(query, {"ids": listed(record_ids or ())}):
        own = decided[row.record_id]
        if (row.verdict, row.subject) == ("reject", NO_CONCEPT):
            own.is_confirmed, own.is_denied = False, True
            continue
        if row.verdict != "reject" and (row.verdict, row.subject) != ("shortlist", "no"):
            own.is_confirmed, own.is_denied = True, False
        if row.verdict == "correct":
            own.fields[row.subject] = row.value
        elif row.verdict in ("accept", "reject"):
            own.concepts[row.subject] = row.verdict == "accept"
    return dict(decided)
