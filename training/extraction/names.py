"""Fitting the model that tells a business's name from the other short texts of a page."""

import csv
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from training.extraction.corpus import FOLDS, Site, has_name, names_of
from whodoes.extract.models import NAME_BUCKETS, NAME_WEIGHT_UNIT, name_parts, word_buckets
from whodoes.extract.values.names import may_be_name, tidy

_STRENGTH = 1.0
_TEXTS_OF_A_SITE = 150
"""A site with more texts of one kind weighs as much as this many."""
_PHRASES = 4_000


class Text(NamedTuple):
    text: str
    is_name: bool
    weight: float
    fold: int


def labelled_texts(sites: Sequence[Site], data: Path) -> list[Text]:
    texts = [
        text for site in sites if site.fold >= 0 and site.kind != "pager" for text in _of_site(site)
    ]
    for path in sorted((data / "files").glob("*.truth.json")):
        records = json.loads(path.read_text("utf-8"))["records"]
        texts += [Text(record["name"], True, 1, -1) for record in records]
    # The names of trades and services are what a company's own headings look like.
    phrases = sorted(set(_trades(data / "labels")))
    chance = random.Random(0)
    for phrase in chance.sample(phrases, min(_PHRASES, len(phrases))):
        texts.append(Text(chance.choice([str.title, str.capitalize])(phrase), False, 0.5, -1))
    return texts


def _of_site(site: Site) -> Iterator[Text]:
    names = {name for each in (*site.listed, site.owner) if each for name in names_of(each)}
    seen = {tidy(line.lead or line.text[:300]) for page in site.pages for line in page.lines}
    others = [
        text
        for text in sorted(seen)
        if len(text) < 80 and may_be_name(text) and site.is_listed(text) is False
        if not (site.owner and has_name(site.owner, text))
    ]
    others = random.Random(0).sample(others, min(len(others), 3 * _TEXTS_OF_A_SITE))
    for is_name, texts in ((True, sorted(names)), (False, others)):
        weight = min(1, _TEXTS_OF_A_SITE / max(len(texts), 1))
        yield from (Text(text, is_name, weight, site.fold) for text in texts)


def _trades(folder: Path) -> Iterator[str]:
    for name in ("naics2022-index", "anzsic-bic", "osm-trades"):
        with (folder / name / "concepts.csv").open(encoding="utf-8-sig") as file:
            yield from (row["label"] for row in csv.DictReader(file) if len(row["label"]) < 50)
        lines = (folder / name / "examples.jsonl").read_text("utf-8").splitlines()[:3_000]
        parts = (part for line in lines for part in json.loads(line)["text"].split(",")[:2])
        yield from (part.strip() for part in parts if 3 < len(part) < 50)


def fit_names(texts: Sequence[Text]) -> list[np.ndarray]:
    """Return the weights without each fold in turn, and last those with all."""
    rows, columns, values = [], [], []
    for row, text in enumerate(texts):
        tokens, share, shape = name_parts(text.text)
        of_words = [bucket for token in tokens for bucket in word_buckets(token)]
        rows += [row] * (len(of_words) + len(shape))
        columns += of_words + shape
        values += [share] * len(of_words) + [1] * len(shape)
    x = csr_array((values, (rows, columns)), shape=(len(texts), NAME_BUCKETS))
    y, weight, folds = np.array([text[1:] for text in texts], dtype=float).T
    weight[y == 1] *= weight[y == 0].sum() / weight[y == 1].sum() / 2

    def loss(w, weight):
        score = x @ w
        value = weight @ (np.logaddexp(0, score) - y * score) + _STRENGTH * w @ w
        return value, x.T @ (weight * (expit(score) - y)) + 2 * _STRENGTH * w

    fitted = []
    for fold in range(FOLDS + 1):
        start, kept = np.zeros(NAME_BUCKETS), weight * (folds != fold)
        w = minimize(loss, start, (kept,), "L-BFGS-B", jac=True, options={"maxiter": 60}).x
        fitted.append(np.clip(np.round(w / NAME_WEIGHT_UNIT), -127, 127).astype(np.int8))
    return fitted
