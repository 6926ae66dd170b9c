"""The immutable values that every package shares, and the table of a record's fields."""

from whodoes.model.concept import Concept, Match
from whodoes.model.fields import FieldSpec, is_empty
from whodoes.model.link import Link
from whodoes.model.record import FIELDS, Record, RecordKind
from whodoes.model.values import ADDRESS_PARTS, Address, Operation

__all__ = [
    "ADDRESS_PARTS",
    "FIELDS",
    "Address",
    "Concept",
    "FieldSpec",
    "Link",
    "Match",
    "Operation",
    "Record",
    "RecordKind",
    "is_empty",
]
