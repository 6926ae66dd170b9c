"""What every reader produces: concepts as the file states them, not yet checked."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from whodoes.model import Concept


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    """The arguments of `load_ontology`, to be handed on as one."""

    language: str | None = None
    sheet: str | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    roots: Sequence[str] = ()


@dataclass(slots=True, eq=False)
class ConceptEntry:
    """One mention of a concept, and where it is."""

    id: str
    label: str
    place: str
    parents: list[str] = field(default_factory=list)
    alt_labels: list[str] = field(default_factory=list)
    definition: str = ""
    descriptions: list[str] = field(default_factory=list)
    learned_descriptions: list[str] = field(default_factory=list)
    imports: bool = False
    """Whether its parents may be defined in another file, as in OWL and OBO."""
    code: str = ""
    """Its notation, where the id is something else."""

    def take_texts(self, other: "ConceptEntry") -> None:
        """Add what another mention of the same concept says about it."""
        self.definition = self.definition or other.definition
        self.alt_labels += other.alt_labels
        self.descriptions += other.descriptions
        self.learned_descriptions += other.learned_descriptions

    def concept(self) -> Concept:
        return Concept(
            self.id,
            self.label,
            _distinct(self.parents),
            alt_labels=_distinct(self.alt_labels),
            definition=self.definition or None,
            descriptions=_distinct(self.descriptions),
            learned_descriptions=_distinct(self.learned_descriptions),
        )


def link(tree: Sequence[tuple[ConceptEntry, ConceptEntry | None]]) -> list[ConceptEntry]:
    """Link each entry to its parent, which comes earlier, and generate the missing ids.

    An id is made from the label. A label that stands under several parents, such as "Other",
    gets its parent's id in front, so that moving lines about never swaps two ids.
    """
    given = {entry.id for entry, _ in tree}
    slugs = {entry: slug(entry.label) for entry, _ in tree if not entry.id}
    uses = Counter(name for name, _ in {(slugs[e], above) for e, above in tree if e in slugs})
    made: dict[tuple[str, str], str] = {}
    numbers: Counter[str] = Counter()
    taken = set(given)
    for entry, above in tree:
        if not entry.id:
            name = slugs[entry]
            if above and (uses[name] > 1 or name in given):
                name = f"{above.id}/{name}"
            key = name, entry.label.casefold()
            while key not in made:
                numbers[name] += 1
                if (free := name if numbers[name] == 1 else f"{name}-{numbers[name]}") not in taken:
                    made[key] = free
                    taken.add(free)
            entry.id = made[key]
        if above:
            entry.parents.insert(0, above.id)
    return [entry for entry, _ in tree]


def slug(label: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", label.casefold())) or label


def one_line(text: str) -> str:
    return normalize("NFC", " ".join(text.replace("\0", " ").split()))


def _distinct(values: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, values))) if values else ()
