"""The fitted models of extraction. `python -m training.extraction` writes their weights."""

import json
import math
import zlib
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files

from whodoes.extract.lexicon import UNSPACED, words
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import is_a_kind, is_personal
from whodoes.text.memo import Memo

Features = Mapping[str, float]
"""Named values, most of them from 0 to 1. A missing one is 0."""

POSSIBLE = 0.1
"""Below this probability, a reading of a page gives no record at all."""
BASE = "base"
"""The name of the intercept."""
NAME_BUCKETS = 2**16
NAME_WEIGHT_UNIT = 1 / 32
"""The name model's weights are stored as signed bytes, in this unit."""

_MAX_WORDS = 16


def probability(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -30)))


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


@dataclass(frozen=True, slots=True)
class Linear:
    """A logistic regression, or a ranking by the same sum."""

    weights: Mapping[str, float] = field(default_factory=dict)

    def score(self, features: Features) -> float:
        weight = self.weights.get
        return weight(BASE, 0) + sum([weight(name, 0) * value for name, value in features.items()])

    def terms(self, features: Features) -> dict[str, float]:
        """Return what each feature adds to the score."""
        values = {BASE: 1, **features}
        return {name: weight * values.get(name, 0) for name, weight in self.weights.items()}


class NameModel:
    """Whether a text is a business's name. Its features are hashed, so it holds no text."""

    def __init__(self, weights: Sequence[int]) -> None:
        self._weights = weights
        self._of_word = Memo(lambda word: self._sum(word_buckets(word)), 30_000).__getitem__
        self.probability = Memo(self._probability, 10_000).__getitem__

    def _sum(self, buckets: Iterable[int]) -> int:
        return sum(map(self._weights.__getitem__, buckets))

    def _probability(self, text: str) -> float:
        tokens, share, buckets = name_parts(text)
        total = share * sum(map(self._of_word, tokens)) + self._sum(buckets)
        return probability(total * NAME_WEIGHT_UNIT)


def name_parts(text: str) -> tuple[list[str], float, list[int]]:
    """Return a text's words, the weight of each, and the buckets of its shape."""
    tokens = words(text)[:_MAX_WORDS] or [""]
    initials = [word[0] for word in text.split() if len(word) > 3] or [text[:1]]
    case = text.isupper(), initials[0].isupper(), not any(map(str.islower, initials))
    shape = [
        BASE,
        *(f"first {tokens[0]}", f"last {tokens[-1]}", f"ending {tokens[-1][-2:]}"),
        *(f"words {min(len(tokens), 9)}", f"case {case} {min(len(tokens), 3)}"),
        *(f"mark {mark}" for mark in "&,:(/?!.'-|" if mark in text),
        *(f"cue {cue}" for cue in cues_of(text)),
        f"closes {text[-1:].isalpha()} {text[-1:].isdigit()} opens {text[:1].isdigit()}",
        f"person {is_personal(text)} place {is_a_place(text)} kind {is_a_kind(text)}",
    ]
    return tokens, len(tokens) ** -0.5, list(map(_bucket, shape))


def word_buckets(word: str) -> list[int]:
    if UNSPACED.search(word):
        pieces = [word[at : at + 2] for at in range(min(len(word), 20))]
    else:
        pieces = [f"<{word[:4]}", f"<{word[:6]}", f"{word[-3:]}>", f"{word[-5:]}>"]
    return [_bucket(piece) for piece in (f"word {word}", *pieces)]


def _bucket(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % NAME_BUCKETS


@dataclass(frozen=True, slots=True)
class Models:
    """In the order in which they are applied and fitted: each may use the scores before it."""

    name: NameModel
    owner: Linear = Linear()
    """Ranks the names that may be that of a site's owner."""
    column: Linear = Linear()
    """Ranks the columns that may hold the names of a listing."""
    listing: Linear = Linear()
    """Whether a column's cards are businesses."""
    screen: Linear = Linear()
    """Whether the listing model could make anything of a column, going by a first look."""
    record: Linear = Linear()
    """Whether one entry of a listing is a business."""
    profile: Linear = Linear()
    """Whether a page is a directory's profile of the business that heads it."""
    company_page: Linear = Linear()
    """Whether a business speaks for itself on a page."""
    contact: Linear = Linear()
    """Whether a phone or an email address is the owner's."""
    address: Linear = Linear()
    """Ranks the addresses that may be the owner's head office."""
    company_site: Linear = Linear()
    """Whether a site is a business's own."""
    listed_on_site: Linear = Linear()
    """What a site as a whole adds to the scores of the businesses that it seems to list."""


LINEAR_MODELS = [each.name for each in fields(Models)][1:]


@cache
def fitted_models() -> Models:
    folder = files(__package__) / "weights"
    linear = json.loads((folder / "linear.json").read_text("utf-8"))
    names = NameModel(array("b", (folder / "names.bin").read_bytes()))
    return Models(names, **{name: Linear(linear[name]) for name in LINEAR_MODELS})
