"""Reading the weights of a BERT model, from safetensors or from a quantized ONNX export."""

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from whodoes.errors import FileError
from whodoes.files import read_bytes
from whodoes.text.array_cache import Arrays
from whodoes.text.vectors import Matrix

_LEVELS = 63
"""Weights get 7 bits: with 8, the sums overflow on processors that have AVX2 and no VNNI."""
_WORDS = "embeddings.word_embeddings.weight"


class Weights(Protocol):
    """A model's tensors, by their names in the transformers library."""

    @property
    def config(self) -> Mapping[str, Any]: ...

    def tensor(self, name: str) -> Matrix: ...

    def quantized(self, layer: str) -> tuple[NDArray[np.int8], Matrix]:
        """Return a linear layer's weights, a column for each output, and each column's scale."""

    def word_arrays(self) -> Arrays:
        """Return what should be cached for `word_rows`."""

    def word_rows(self, ids: NDArray[np.int64], cached: Arrays) -> Matrix:
        """Return the embedding of each token."""


class SafetensorsWeights:
    """A BERT or RoBERTa model as it was trained."""

    def __init__(self, path: Path) -> None:
        self.config = config = json.loads(read_bytes(path.with_name("config.json")))
        kind = config.get("model_type")
        if (
            kind not in ("bert", "roberta", "xlm-roberta")
            or config.get("hidden_act", "gelu") != "gelu"
            or config.get("position_embedding_type", "absolute") != "absolute"
        ):
            raise FileError(
                f"The {kind} model in {path.parent} has no .onnx file, and only plain BERT and "
                "RoBERTa models run without one. Export it to ONNX, or choose another."
            )
        self._path = path
        names = self._open().keys()
        self._prefix = next(name for name in names if name.endswith(_WORDS)).removesuffix(_WORDS)

    def tensor(self, name: str) -> Matrix:
        return np.array(self._open().get_tensor(self._prefix + name), np.float32)

    def quantized(self, layer: str) -> tuple[NDArray[np.int8], Matrix]:
        weight = self.tensor(f"{layer}.weight")
        scales = np.abs(weight).max(axis=1, initial=1e-12) / _LEVELS
        return np.rint(weight / scales[:, None]).astype(np.int8).T, scales

    def word_arrays(self) -> Arrays:
        return {}

    def word_rows(self, ids: NDArray[np.int64], cached: Arrays) -> Matrix:
        # Most of a multilingual model is this table, so only the rows in use are read.
        table = self._open().get_slice(self._prefix + _WORDS)
        distinct, places = np.unique(ids, return_inverse=True)
        rows = np.concatenate([table[at : at + 1] for at in distinct.tolist()], dtype=np.float32)
        return rows[places.reshape(ids.shape)]

    def _open(self) -> Any:
        """Map the file anew for each use. A lasting map would end with most of it in memory."""
        return safe_open(self._path, "numpy")


class EnglishWeights:
    """The built-in English model. Its own graph scales a whole batch alike, so it is not used."""

    def __init__(self, path: Path) -> None:
        self.config = {"model_type": "bert", "num_hidden_layers": 6, "num_attention_heads": 12}
        self._path = path

    def tensor(self, name: str) -> Matrix:
        if name in self._tensors:
            return self._tensors[name]
        return _dequantized(self._tensors[f"{name}_quantized"], self._tensors, name)

    def quantized(self, layer: str) -> tuple[NDArray[np.int8], Matrix]:
        return self._tensors[f"{layer}_quantized"], self._tensors[f"{layer}_scale"]

    def word_arrays(self) -> Arrays:
        return {name: tensor for name, tensor in self._tensors.items() if name.startswith(_WORDS)}

    def word_rows(self, ids: NDArray[np.int64], cached: Arrays) -> Matrix:
        return _dequantized(cached[f"{_WORDS}_quantized"][ids], cached, _WORDS)

    @cached_property
    def _tensors(self) -> Arrays:
        import onnx

        graph = onnx.load(self._path).graph
        found = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
        # The export numbers the linear layers' weights, but names their nodes.
        for node in (node for node in graph.node if node.op_type == "MatMulInteger"):
            layer, stored = ".".join(node.name.split("/")[1:-1]), node.input[1]
            found[f"{layer}_quantized"] = found[stored]
            found[f"{layer}_scale"] = found[stored.replace("quantized", "scale")]
        return found


def _dequantized(rows: NDArray[np.uint8], tensors: Arrays, name: str) -> Matrix:
    centred = rows.astype(np.float32) - tensors[f"{name}_zero_point"]
    return np.asarray(centred * tensors[f"{name}_scale"], np.float32)
