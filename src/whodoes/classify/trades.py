"""The built-in list of common trades: their phrases, their frequency and their official names."""

import csv
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from whodoes.classify.concept_texts import Profile, profiles
from whodoes.ontology import Ontology, load_ontology
from whodoes.text.keywords import stem
from whodoes.text.memo import Memo
from whodoes.text.terms import terms

NO_SERVICE = "no-service"
"""The root of the entries that are no trade, such as cookie notices. They come last."""

_SCHEMES = ("north_american", "international", "other")


class Filing(NamedTuple):
    """Where official classifications file a trade."""

    frequency: int
    """From 1, for a handful of businesses in a country, to 5, for several in every town."""
    titles: Sequence[Sequence[str]]
    """For each scheme, the titles of its categories for this trade, the commonest first."""


@cache
def trade_ontology() -> Ontology:
    return load_ontology(Path(__file__).with_name("background.txt"))


@cache
def common_trades() -> Sequence[Profile]:
    """Return all common trades, then kinds of text that offer no service."""
    return profiles(trade_ontology())


@cache
def filings() -> Mapping[str, Filing]:
    """Return each trade's filing by its id, in the order of `common_trades`."""
    path = Path(__file__).with_name("background_filing.tsv")
    with path.open(encoding="utf-8", newline="") as file:
        return {
            row["id"]: Filing(
                int(row["frequency"]), [row[name].split(" | ") for name in _SCHEMES if row[name]]
            )
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        }


@cache
def _stems() -> frozenset[str]:
    texts = (text for c in trade_ontology() for text in (c.label, *c.alt_labels, *c.descriptions))
    return frozenset(map(stem, set(terms(" ".join(texts)))))


is_trade_word = Memo(lambda word: stem(word) in _stems()).__getitem__
"""Whether the list of trades has this English word, in any form."""
