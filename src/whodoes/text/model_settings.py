"""What sentence-transformers saves beside a model: its prompt, length, pooling and dense layers."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from whodoes.errors import FileError
from whodoes.files import read_bytes
from whodoes.text.model_hub import SAFETENSORS
from whodoes.text.vectors import Matrix, unit

MAX_TOKENS = 256
"""How much of a text is read, unless the model gives a length of its own."""

_Step = Callable[[Matrix], Matrix]

_POOLINGS: Mapping[str, _Step] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(len(tokens)) + 1),
    "lasttoken": lambda tokens: tokens[-1],
}
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_ACTIVATIONS: Mapping[str, _Step] = {"Tanh": np.tanh, "Identity": lambda vector: vector}


class ModelSettings:
    """The steps around a transformer. One that cannot be followed is refused."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        transformer = self._read("sentence_bert_config.json")
        self.max_tokens: int = transformer.get("max_seq_length") or MAX_TOKENS
        self.lower_case = bool(transformer.get("do_lower_case"))
        general = self._read("config_sentence_transformers.json")
        prompts = general.get("prompts") or {}
        # Texts and categories are compared as equals, for which such models use their query prompt.
        chosen = general.get("default_prompt_name")
        self.prompt: str = prompts[chosen] if chosen else prompts.get("query", "")
        self.pools_prompt = True
        self._width: int | None = general.get("truncate_dim")
        self._poolings = [_POOLINGS["mean"]]
        self._layers: list[_Step] = []
        for kind, path in self._modules():
            if kind == "Pooling":
                self._read_pooling(self._read(f"{path}/config.json"))
            elif kind == "Dense":
                self._layers.append(self._dense(path))
            elif kind == "Normalize":
                self._layers.append(lambda vector: unit(vector[None])[0])
            elif kind != "Transformer":
                raise self._unsupported(f"a {kind} module")

    def pooled(self, tokens: Matrix) -> Matrix:
        """Return a text's vector, given a row for each of its tokens."""
        vector = np.concatenate([pool(tokens) for pool in self._poolings])
        for layer in self._layers:
            vector = layer(vector)
        return vector[: self._width]

    def _modules(self) -> list[tuple[str, str]]:
        if listed := self._read("modules.json"):
            return [(module["type"].rpartition(".")[2], module["path"]) for module in listed]
        return [(path.name[2:], path.name) for path in sorted(self._folder.glob("[0-9]_*"))]

    def _read_pooling(self, config: Mapping[str, Any]) -> None:
        modes = config.get("pooling_mode") or [
            mode for flag, mode in _POOLING_FLAGS.items() if config.get(flag)
        ]
        modes = [modes] if isinstance(modes, str) else modes or ["mean"]
        if unknown := [mode for mode in modes if mode not in _POOLINGS]:
            raise self._unsupported(f"the pooling {unknown[0]!r}")
        self._poolings = [_POOLINGS[mode] for mode in modes]
        self.pools_prompt = config.get("include_prompt", True)

    def _dense(self, path: str) -> _Step:
        config, file = self._read(f"{path}/config.json"), self._folder / path / SAFETENSORS
        activation = config.get("activation_function", "Tanh").rpartition(".")[2]
        if activation not in _ACTIVATIONS:
            raise self._unsupported(f"a dense layer with the activation {activation}")
        if not file.is_file():
            raise self._unsupported(f"a dense layer with no {path}/{SAFETENSORS}")
        tensors = load_file(file)
        weight, bias = tensors["linear.weight"], tensors.get("linear.bias", 0)
        return lambda vector: _ACTIVATIONS[activation](weight @ vector + bias)

    def _read(self, name: str) -> Any:
        if not (path := self._folder / name).is_file():
            return {}
        return json.loads(read_bytes(path))

    def _unsupported(self, what: str) -> FileError:
        return FileError(
            f"The model in {self._folder} needs {what}, which whodoes cannot run. Choose another, "
            "or export it to ONNX with a sentence_embedding output and delete its modules."
        )
