"""The immutable values that every package shares, and the table of a record's fields."""

from whodoes.model.concept import Concept, Match, main_first
from whodoes.model.fields import FieldSpec, fullest, is_empty
from whodoes.model.link import Link, without_folders
from whodoes.model.position import Distance, Position
from whodoes.model.record import FIELDS, LIKELY, QUALIFYING, Record, RecordKind
from whodoes.model.values import ADDRESS_PARTS, Address, Office, Operation

__all__ = [
    "ADDRESS_PARTS",
    "FIELDS",
    "LIKELY",
    "QUALIFYING",
    "Address",
    "Concept",
    "Distance",
    "FieldSpec",
    "Link",
    "Match",
    "Office",
    "Operation",
    "Position",
    "Record",
    "RecordKind",
    "fullest",
    "is_empty",
    "main_first",
    "without_folders",
]
