"""Proposing an ontology from what businesses say of themselves."""

from collections.abc import Sequence
from typing import Literal

from whodoes.errors import WhodoesError
from whodoes.ontology.hierarchy import Ontology

Method = Literal["phrases", "rules"]


def induce_ontology(
    texts: Sequence[str], method: Method = "phrases", support: float | None = None
) -> Ontology:
    """Propose concepts for some texts, one a business.

    `support` is the least share of them that a concept must stand for.
    """
    # Search uses the term matrix, and should not wait for these.
    from whodoes.ontology.induction import grouping, rules

    if method == "rules":
        concepts = rules.concepts_by_rules(texts, rules.SUPPORT if support is None else support)
    else:
        share = grouping.SUPPORT if support is None else support
        concepts = grouping.concepts_by_phrases(texts, share)
    if not concepts:
        raise WhodoesError(
            f"The {len(texts):,} descriptions have too little in common to make a concept. "
            "Crawl more pages, or lower --support."
        )
    return Ontology("induced", concepts)
