"""A quantized ONNX graph of a BERT model, in which the texts of a batch do not affect each other.

It needs no PyTorch. A batch holds texts of one length, so it needs no padding or mask either.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.text.array_cache import Arrays, cached_arrays
from whodoes.text.bert_weights import Weights
from whodoes.text.vectors import Matrix

# DynamicQuantizeMatMul, but with a scale and a zero point for each text in place of the batch's.
# The product takes only one zero point, so each text's is subtracted afterwards.
_LINEAR = """
    {y}_low = ReduceMin<axes=[1, 2], keepdims=0>({x})
    {y}_high = ReduceMax<axes=[1, 2], keepdims=0>({x})
    {y}_range = Sub({y}_high, {y}_low)
    {y}_step = Div({y}_range, levels)
    {y}_depth = Neg({y}_low)
    {y}_zero = QuantizeLinear<axis=0>({y}_depth, {y}_step)
    {y}_bytes = QuantizeLinear<axis=0>({x}, {y}_step, {y}_zero)
    {y}_product = com.microsoft.MatMulIntegerToFloat({y}_bytes, {y}_weights, one, {y}_scales)
    {y}_steps = Reshape({y}_step, by_text)
    {y}_scaled = Mul({y}_product, {y}_steps)
    {y}_shift = DequantizeLinear<axis=0>({y}_zero, {y}_step)
    {y}_shifts = Reshape({y}_shift, by_text)
    {y}_excess = Mul({y}_shifts, {y}_sums)
    {y}_offset = Sub({y}_bias, {y}_excess)
    {y} = Add({y}_scaled, {y}_offset)
"""
_CONSTANTS: Arrays = {
    "levels": np.array(255, np.float32),
    "one": np.array(1, np.float32),
    "by_text": np.array([-1, 1, 1], np.int64),
}


class Bert:
    """A model's graph, and the embeddings that are its input. Both are cached under `key`."""

    def __init__(self, weights: Weights, key: str) -> None:
        self._weights = weights
        self._arrays = cached_arrays("bert", key, self._prepare)
        self.max_tokens = len(self._arrays["positions"])

    def graph(self) -> bytes:
        """Return the layers as an ONNX model, whose one input is `embedded`."""
        return self._arrays["graph"].tobytes()

    def embedded(self, ids: NDArray[np.int64]) -> Matrix:
        """Return the graph's input, given a row of tokens for each text."""
        rows = self._weights.word_rows(ids, self._arrays)
        rows += self._arrays["positions"][: ids.shape[1]]
        return rows

    def _prepare(self) -> Arrays:
        weights, config = self._weights, self._weights.config
        first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        positions = weights.tensor("embeddings.position_embeddings.weight")[first:]
        return {
            "positions": positions + weights.tensor("embeddings.token_type_embeddings.weight")[0],
            "graph": np.frombuffer(_Graph(weights).serialized(positions.shape[1]), np.uint8),
            **weights.word_arrays(),
        }


class _Graph:
    """Writes the graph in ONNX's text format. Each step returns the name of its output."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._lines: list[str] = []
        self._tensors: dict[str, NDArray[Any]] = dict(_CONSTANTS)

    def serialized(self, width: int) -> bytes:
        from onnx import numpy_helper, parser

        rows = self._norm("embedded", "embeddings.LayerNorm")
        for number in range(self._weights.config["num_hidden_layers"]):
            rows = self._layer(rows, f"encoder.layer.{number}.")
        shape = f"float[texts, tokens, {width}]"
        model = parser.parse_model(
            '<ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>'
            f"bert ({shape} embedded) => ({shape} {rows}) {{ {' '.join(self._lines)} }}"
        )
        tensors = (numpy_helper.from_array(x, name) for name, x in self._tensors.items())
        model.graph.initializer.extend(tensors)
        serialized: bytes = model.SerializeToString()
        return serialized

    def _layer(self, rows: str, at: str) -> str:
        qkv = self._linear(rows, *(f"{at}attention.self.{x}" for x in ("query", "key", "value")))
        parts, heads = f"{qkv}_q, {qkv}_k, {qkv}_v", self._weights.config["num_attention_heads"]
        self._lines.append(f"{parts} = Split<axis=-1>({qkv})")
        attended = self._step(f"com.microsoft.MultiHeadAttention<num_heads={heads}>({parts})")
        mixed = self._linear(attended, f"{at}attention.output.dense")
        rows = self._norm(self._step(f"Add({mixed}, {rows})"), f"{at}attention.output.LayerNorm")
        wide = self._linear(rows, f"{at}intermediate.dense")
        narrow = self._linear(self._step(f"com.microsoft.Gelu({wide})"), f"{at}output.dense")
        return self._norm(self._step(f"Add({narrow}, {rows})"), f"{at}output.LayerNorm")

    def _linear(self, rows: str, *layers: str) -> str:
        """Apply some linear layers side by side."""
        name = f"step{len(self._lines)}"
        weights, scales = map(np.hstack, zip(*map(self._weights.quantized, layers), strict=True))
        self._tensors |= {
            f"{name}_weights": weights,
            f"{name}_scales": scales,
            f"{name}_sums": weights.sum(axis=0, dtype=np.float32) * scales,
            f"{name}_bias": np.hstack([self._weights.tensor(f"{x}.bias") for x in layers]),
        }
        self._lines.append(_LINEAR.format(x=rows, y=name))
        return name

    def _norm(self, rows: str, layer: str) -> str:
        self._tensors[f"{rows}_gain"] = self._weights.tensor(f"{layer}.weight")
        self._tensors[f"{rows}_mean"] = self._weights.tensor(f"{layer}.bias")
        epsilon = f"epsilon={self._weights.config.get('layer_norm_eps', 1e-12):.3e}"
        return self._step(f"LayerNormalization<{epsilon}>({rows}, {rows}_gain, {rows}_mean)")

    def _step(self, operation: str) -> str:
        name = f"step{len(self._lines)}"
        self._lines.append(f"{name} = {operation}")
        return name
