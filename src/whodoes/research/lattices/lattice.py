"""Formal contexts and their concept lattices. A set of objects or attributes is a bit mask."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from whodoes.errors import FileError, Setting, WhodoesError

MAX_CONCEPTS = 100_000
MAX_SIDE = 20_000
MAX_CELLS = 10_000_000


def members(mask: int) -> Iterator[int]:
    """Yield the positions of the bits that are set, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(positions: Iterable[int]) -> int:
    return sum(1 << position for position in set(positions))


@dataclass(frozen=True)
class Context:
    """Which objects have which attributes. Two objects, or two attributes, may share a name."""

    objects: tuple[str, ...]
    attributes: tuple[str, ...]
    rows: tuple[int, ...]
    """For each object, its attributes."""

    @classmethod
    def of(cls, rows: Sequence[tuple[str, Collection[str]]], attributes: Sequence[str]) -> Self:
        """Make a context from objects with their attributes. Only the listed ones count."""
        masks = (mask_of(n for n, name in enumerate(attributes) if name in its) for _, its in rows)
        return cls(tuple(name for name, _ in rows), tuple(attributes), tuple(masks))

    @cached_property
    def columns(self) -> tuple[int, ...]:
        """For each attribute, its objects."""
        width = len(self.attributes)
        # Through text, because setting the bits of long numbers one by one takes quadratic time.
        marks = "".join(f"{row:0{width}b}" for row in reversed(self.rows))
        return tuple(int(marks[width - 1 - n :: width] or "0", 2) for n in range(width))

    def within(self, max_concepts: int) -> "Context":
        """Keep as many of the first attributes as give at most this many concepts."""
        _, count = _intersections(self.columns, len(self.objects), max_concepts)
        rows = tuple(row & (1 << count) - 1 for row in self.rows)
        return Context(self.objects, self.attributes[:count], rows)


class FormalConcept(NamedTuple):
    extent: int
    intent: int


@dataclass(frozen=True)
class Lattice:
    """The concepts of a context, by falling extent: the top comes first and the bottom last."""

    context: Context
    concepts: tuple[FormalConcept, ...]
    parents: tuple[tuple[int, ...], ...]
    """For each concept, the positions of its upper covers."""

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def edges(self) -> list[tuple[int, int]]:
        """The cover relation, as (upper, lower)."""
        return sorted((upper, lower) for lower, above in enumerate(self.parents) for upper in above)

    @cached_property
    def levels(self) -> list[int]:
        """Each concept's longest distance from the top."""
        levels: list[int] = []
        for above in self.parents:
            levels.append(max((levels[parent] + 1 for parent in above), default=0))
        return levels

    def objects(self, extent: int) -> list[str]:
        return [self.context.objects[position] for position in members(extent)]

    def attributes(self, intent: int) -> list[str]:
        return [self.context.attributes[position] for position in members(intent)]

    def reduced(self) -> list[FormalConcept]:
        """Return the reduced labelling: each object and attribute at the concept that adds it."""
        extents = [concept.extent for concept in self.concepts]
        intents = [concept.intent for concept in self.concepts]
        for upper, lower in self.edges:
            extents[upper] &= ~self.concepts[lower].extent
            intents[lower] &= ~self.concepts[upper].intent
        return list(map(FormalConcept, extents, intents))

    def to_json(self) -> dict[str, Any]:
        concepts = [
            {"objects": self.objects(extent), "attributes": self.attributes(intent), "level": level}
            for (extent, intent), level in zip(self.concepts, self.levels, strict=True)
        ]
        return {"concepts": concepts, "edges": list(map(list, self.edges))}


def build_lattice(context: Context, max_concepts: int = MAX_CONCEPTS) -> Lattice:
    """Find every concept and every cover. The time grows with the table's shorter side."""
    by_columns = len(context.attributes) <= len(context.objects)
    sets = context.columns if by_columns else context.rows
    size = len(context.objects if by_columns else context.attributes)
    closed, used = _intersections(sets, size, max_concepts)
    if used < len(sets):
        raise WhodoesError(
            "This context has over %s concepts. Leave out some attributes, or raise %s.",
            f"{max_concepts:,}",
            Setting("max_concepts"),
        )
    holders = {
        part: sum(1 << n for n, whole in enumerate(sets) if part & whole == part) for part in closed
    }
    pairs = holders.items() if by_columns else ((extent, part) for part, extent in holders.items())
    concepts = sorted(map(FormalConcept._make, pairs), key=_rank)
    positions = {c.extent if by_columns else c.intent: n for n, c in enumerate(concepts)}
    parents: list[list[int]] = [[] for _ in concepts]
    for larger, smaller in _covers(holders, sets):
        upper, lower = sorted((positions[larger], positions[smaller]))
        parents[lower].append(upper)
    return Lattice(context, tuple(concepts), tuple(tuple(sorted(above)) for above in parents))


def _rank(concept: FormalConcept) -> tuple[int, int]:
    return -concept.extent.bit_count(), concept.intent


def _intersections(sets: Sequence[int], size: int, most: int) -> tuple[set[int], int]:
    """Return all intersections of the first sets, and how many sets it took to pass `most`."""
    closed = {(1 << size) - 1}
    for used, new in enumerate(sets):
        if new not in closed:
            more = {new & old for old in closed} - closed
            if len(closed) + len(more) > most:
                return closed, used
            closed |= more
    return closed, len(sets)


def _covers(holders: dict[int, int], sets: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield each intersection with those directly below it.

    One is directly below if every further set that holds it cuts the larger one down to exactly
    it (Nourine & Raynaud, 1999).
    """
    for larger, held_by in holders.items():
        for smaller, count in Counter(larger & other for other in sets).items():
            if count == (holders[smaller] & ~held_by).bit_count():
                yield larger, smaller


def check_size(objects: int, attributes: int, path: Path) -> None:
    """Refuse a context that is too large. Each reader calls this before it builds one."""
    if max(objects, attributes) > MAX_SIDE or objects * attributes > MAX_CELLS:
        raise FileError(
            f"{path} has {objects:,} objects and {attributes:,} attributes. The limits are "
            f"{MAX_SIDE:,} of each and {MAX_CELLS:,} cells: leave some out."
        )
