"""Embed the common trades, for `whodoes/text/weights/`.

Run it as `python -m training.vectors`, after changing any of their texts or an encoder.
"""

from collections.abc import Sequence

import numpy as np

from whodoes.classify.comparison import Comparer
from whodoes.classify.semantic import MULTILINGUAL, SEMANTIC
from whodoes.classify.trades import common_trades
from whodoes.ontology import topic_ontology
from whodoes.text.cache import text_key
from whodoes.text.encoder import SentenceEncoder
from whodoes.text.model_hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, HubModel, model_folder
from whodoes.text.precomputed import write_precomputed
from whodoes.text.vectors import Matrix


class _Recorder:
    """An encoder that keeps every vector that it is asked for."""

    def __init__(self, model: HubModel) -> None:
        self._encoder = SentenceEncoder(model_folder(model))
        self.vectors: dict[str, Matrix] = {}

    def embed(self, texts: Sequence[str]) -> Matrix:
        new = list(set(texts) - self.vectors.keys())
        self.vectors.update(zip(new, self._encoder.embed(new), strict=True))
        return np.array([self.vectors[text] for text in texts])


def main() -> None:
    for model, method in ((ENGLISH_MODEL, SEMANTIC), (MULTILINGUAL_MODEL, MULTILINGUAL)):
        recorder = _Recorder(model)
        Comparer(topic_ontology([common_trades()[0].concept.label]), method.mix, recorder)
        texts = list(recorder.vectors)
        write_precomputed(model, list(map(text_key, texts)), recorder.embed(texts))
        print(f"{model.name}: {len(texts):,} texts")


if __name__ == "__main__":
    main()
