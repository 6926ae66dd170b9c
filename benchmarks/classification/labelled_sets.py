"""The labelled sets that the classification benchmarks share."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from benchmarks.common import data_folder
from whodoes.classify import Classification, Example
from whodoes.model import Record
from whodoes.ontology import Ontology, load_ontology

SCORED = ("boston-naics", "charities-icnptso", "anzsic-bic")
ALL = (*SCORED, "naics2022-index")


@dataclass(frozen=True)
class LabelledSet:
    ontology: Ontology
    examples: list[Example]
    """In a fixed random order."""

    def within(self, concept_id: str, wider: Sequence[str]) -> bool:
        """Tell whether a concept is one of `wider`, or lies below one."""
        line = [concept_id, *(concept.id for concept in self.ontology.ancestors(concept_id))]
        return not set(line).isdisjoint(wider)

    def accuracy(
        self, examples: Sequence[Example], answers: Sequence[Classification], top: int = 1
    ) -> float:
        right = [
            any(self.within(match.concept_id, example.concepts) for match in answer.ranked[:top])
            for example, answer in zip(examples, answers, strict=True)
        ]
        return 100 * sum(right) / len(right)


@cache
def labelled(name: str) -> LabelledSet:
    folder = data_folder("labels") / name
    with (folder / "examples.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    random.Random(0).shuffle(rows)
    examples = [Example(Record("", descriptions=(r["text"],)), tuple(r["concepts"])) for r in rows]
    return LabelledSet(load_ontology(folder / "concepts.csv"), examples)


def records(examples: Sequence[Example]) -> list[Record]:
    return [example.record for example in examples]
