"""Proposing an ontology from what businesses say of themselves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whodoes.errors import Setting, WhodoesError
from whodoes.model import Concept
from whodoes.ontology.hierarchy import Ontology
from whodoes.registry import Registry


@dataclass(frozen=True, slots=True)
class Inducer:
    concepts: Callable[[Sequence[str], float], list[Concept]]
    """From the texts and a support to the concepts."""
    support: float
    """Its default."""


INDUCERS = Registry(
    "method", "whodoes.inducers", Inducer, {"phrases": f"{__name__}.grouping:INDUCER"}
)


def induce_ontology(
    texts: Sequence[str], method: str = "phrases", support: float | None = None
) -> Ontology:
    """Propose concepts for some texts, one a business.

    `support` is the least share of them that a concept must stand for.
    """
    inducer = INDUCERS[method]
    if not (concepts := inducer.concepts(texts, inducer.support if support is None else support)):
        raise WhodoesError(
            "The %s descriptions have too little in common to make a concept. "
            "Crawl more pages, or lower %s.",
            *(f"{len(texts):,}", Setting("support")),
        )
    return Ontology("induced", concepts)
