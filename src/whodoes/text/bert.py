"""Turning a BERT model's safetensors file into an ONNX graph, so that it runs without PyTorch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from whodoes.errors import FileError
from whodoes.files import read_bytes
from whodoes.text.vectors import Matrix

_LEVELS = 63
"""Weights get 7 bits: with 8, the sums overflow on processors that have AVX2 and no VNNI."""
_LAYER = """
    #qkv = com.microsoft.DynamicQuantizeMatMul(INPUT, #qkv_w, #qkv_s, , #qkv_b)
    #q, #k, #v = Split<axis=-1>(#qkv)
    #heads = com.microsoft.MultiHeadAttention<num_heads=HEADS>(#q, #k, #v)
    #mixed = com.microsoft.DynamicQuantizeMatMul(#heads, #mix_w, #mix_s, , #mix_b)
    #mid = com.microsoft.SkipLayerNormalization<epsilon=EPSILON>(#mixed, INPUT, #mid_g, #mid_b)
    #wide = com.microsoft.DynamicQuantizeMatMul(#mid, #up_w, #up_s, , #up_b)
    #active = com.microsoft.Gelu(#wide)
    #narrow = com.microsoft.DynamicQuantizeMatMul(#active, #down_w, #down_s, , #down_b)
    #out = com.microsoft.SkipLayerNormalization<epsilon=EPSILON>(#narrow, #mid, #out_g, #out_b)
"""
_LINEAR = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
}
_NORMS = {"mid": "attention.output.LayerNorm", "out": "output.LayerNorm"}


class Bert:
    """The weights of a BERT or RoBERTa encoder."""

    def __init__(self, weights: Path) -> None:
        self._config = config = json.loads(read_bytes(weights.with_name("config.json")))
        kind = config.get("model_type")
        if (
            kind not in ("bert", "roberta", "xlm-roberta")
            or config.get("hidden_act", "gelu") != "gelu"
            or config.get("position_embedding_type", "absolute") != "absolute"
        ):
            raise FileError(
                f"The {kind} model in {weights.parent} has no .onnx file, and only plain BERT and "
                "RoBERTa models run without one. Export it to ONNX, or choose another."
            )
        self._file = safe_open(weights, "numpy")
        words = "embeddings.word_embeddings.weight"
        names = self._file.keys()
        self._prefix = next(name for name in names if name.endswith(words)).removesuffix(words)
        # Most of a multilingual model is this table, so only the rows in use are read.
        self._words = self._file.get_slice(self._prefix + words)
        first = 0 if kind == "bert" else config.get("pad_token_id", 1) + 1
        self._positions = self._tensor("embeddings.position_embeddings.weight")[first:]
        self._positions += self._tensor("embeddings.token_type_embeddings.weight")[0]
        self.max_tokens = len(self._positions)

    def embedded(self, ids: NDArray[np.int64]) -> Matrix:
        """Return the graph's input for the tokens of one text."""
        rows = np.concatenate([self._words[at : at + 1] for at in ids.tolist()], dtype=np.float32)
        embedded: Matrix = (rows + self._positions[: len(rows)])[None]
        return embedded

    def graph(self) -> bytes:
        """Return the layers as a quantized ONNX model, whose one input is `embedded`."""
        from onnx import numpy_helper, parser

        config, tensors = self._config, self._norm("first", "embeddings.LayerNorm")
        lines = ["l0_out = LayerNormalization<epsilon=EPSILON>(embedded, first_g, first_b)"]
        for number in range(config["num_hidden_layers"]):
            source, prefix = f"encoder.layer.{number}.", f"l{number + 1}_"
            lines.append(_LAYER.replace("#", prefix).replace("INPUT", f"l{number}_out"))
            for name, parts in _LINEAR.items():
                tensors |= self._linear(prefix + name, [source + part for part in parts])
            for name, part in _NORMS.items():
                tensors |= self._norm(prefix + name, source + part)
        body = "".join(lines).replace("HEADS", str(config["num_attention_heads"]))
        body = body.replace("EPSILON", f"{config.get('layer_norm_eps', 1e-12):.3e}")
        shape = f"float[1, tokens, {config['hidden_size']}]"
        model = parser.parse_model(
            '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'
            f"bert ({shape} embedded) => ({shape} l{len(lines) - 1}_out) {{ {body} }}"
        )
        model.graph.initializer.extend(numpy_helper.from_array(x, n) for n, x in tensors.items())
        serialized: bytes = model.SerializeToString()
        return serialized

    def _linear(self, name: str, parts: list[str]) -> dict[str, NDArray[Any]]:
        """Return the weights, scales and biases of some linear layers, side by side."""
        weight = np.concatenate([self._tensor(f"{part}.weight") for part in parts])
        scales = np.abs(weight).max(axis=1, initial=1e-12) / _LEVELS
        return {
            f"{name}_w": np.rint(weight / scales[:, None]).astype(np.int8).T,
            f"{name}_s": scales,
            f"{name}_b": np.concatenate([self._tensor(f"{part}.bias") for part in parts]),
        }

    def _norm(self, name: str, part: str) -> dict[str, NDArray[Any]]:
        gain, bias = self._tensor(f"{part}.weight"), self._tensor(f"{part}.bias")
        return {f"{name}_g": gain, f"{name}_b": bias}

    def _tensor(self, name: str) -> Matrix:
        return np.array(self._file.get_tensor(self._prefix + name), np.float32)
