"""Sentence encoders, run in ONNX Runtime: the built-in ones, and those that users bring."""

import hashlib
import os
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Protocol

import numpy as np

from whodoes.errors import NOT_BAD_INPUT, FileError, UnavailableError
from whodoes.text.bert import Bert
from whodoes.text.model_hub import ONNX_WEIGHTS, SAFETENSORS
from whodoes.text.model_settings import ModelSettings
from whodoes.text.vectors import Matrix, unit

_THREADS, _TEXTS_A_THREAD = 8, 16


class Encoder(Hashable, Protocol):
    """Turns texts into vectors."""

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Return a row of length 1 for each text."""


class SentenceEncoder:
    """A transformer, read from a folder that holds its weights and `tokenizer.json`."""

    def __init__(self, folder: Path) -> None:
        onnxruntime, weights = _runtime(), _find_weights(folder)
        try:
            self._load(onnxruntime, folder, weights)
            self.dimensions = len(self._embed("test"))
        except (*NOT_BAD_INPUT, FileError):
            raise
        except Exception as error:  # none of the libraries has a narrower type
            raise FileError(
                f"Cannot run the model in {folder}: {' '.join(str(error).split())[:200]}. "
                "Give a folder with a sentence encoder and its tokenizer.json. "
                "If a download is damaged, delete the model's folder."
            ) from error
        self.fingerprint = fingerprint_of(folder)

    def _load(self, onnxruntime: ModuleType, folder: Path, weights: Path) -> None:
        from tokenizers import Tokenizer

        self._settings = settings = ModelSettings(folder)
        self._bert = bert = Bert(weights) if weights.name == SAFETENSORS else None
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        limit = min(settings.max_tokens, bert.max_tokens) if bert else settings.max_tokens
        self._tokenizer.enable_truncation(limit)
        is_skipped = settings.prompt and not settings.pools_prompt
        self._skipped = len(self._tokenizer.encode(settings.prompt).ids) - 1 if is_skipped else 0
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # on short texts, more threads mostly spin
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            bert.graph() if bert else weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = [given.name for given in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def embed(self, texts: Sequence[str]) -> Matrix:
        # One at a time, because a quantized model scales its numbers by the whole batch.
        threads = min(os.cpu_count() or 1, _THREADS, len(texts) // _TEXTS_A_THREAD)
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                rows = list(pool.map(self._embed, texts))
        else:
            rows = [self._embed(text) for text in texts]
        return unit(np.array(rows, np.float32).reshape(len(rows), self.dimensions))

    def _embed(self, text: str) -> Matrix:
        text = self._settings.prompt + text.encode(errors="replace").decode()
        tokens = self._tokenizer.encode(text.lower() if self._settings.lower_case else text)
        ids = np.array([tokens.ids], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "embedded": self._bert and self._bert.embedded(ids[0]),
        }
        feed = {name: known[name] for name in self._inputs}
        output: Matrix = self._session.run([self._output], feed)[0][0]
        has_tokens = output.ndim == 2
        return self._settings.pooled(output[self._skipped :]) if has_tokens else output


def fingerprint_of(folder: Path) -> str:
    """Return a text that changes when a model's weights or settings do."""
    patterns = ("*.json", "*.onnx", "onnx/*.onnx", SAFETENSORS, "[0-9]_*/*")
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    stamps = sorted((str(x.resolve()), x.stat().st_size, x.stat().st_mtime_ns) for x in files)
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:24]


def _runtime() -> ModuleType:
    """Import ONNX Runtime, which reports its use to Microsoft unless it is told not to."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise UnavailableError(
            f"Cannot load onnxruntime ({error}). On Windows, install the Visual C++ runtime."
        ) from error
    onnxruntime.disable_telemetry_events()  # for the builds that do not read the variable
    runtime: ModuleType = onnxruntime
    return runtime


def _find_weights(folder: Path) -> Path:
    found = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    found = found or list(folder.glob(SAFETENSORS))
    usual = [path for name in ONNX_WEIGHTS for path in found if path.name == name]
    if not found or not (folder / "tokenizer.json").is_file():
        missing = "tokenizer.json" if found else f".onnx file or {SAFETENSORS}"
        raise FileError(f"{folder} holds no {missing}. Give the folder of a sentence encoder.")
    if not usual and len(found) > 1:
        raise FileError(f"{folder} holds several models. Name the one to use model.onnx.")
    return (usual or found)[0]
