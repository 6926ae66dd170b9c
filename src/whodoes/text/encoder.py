"""Sentence encoders, run in ONNX Runtime: the built-in ones, and those that users bring."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Protocol

import numpy as np

from whodoes.errors import NOT_BAD_INPUT, FileError, UnavailableError
from whodoes.text.bert import Bert
from whodoes.text.bert_weights import EnglishWeights, SafetensorsWeights
from whodoes.text.model_hub import (
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    ONNX_WEIGHTS,
    SAFETENSORS,
    HubModel,
    cached_folder,
)
from whodoes.text.model_settings import ModelSettings
from whodoes.text.vectors import Matrix, unit

_VERSION = 1
"""Raise this if a change alters the vectors, or what is cached of a graph or a tokenizer."""
_THREADS, _BATCH_TOKENS = 8, 256


class Encoder(Hashable, Protocol):
    """Turns texts into vectors."""

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Return a row of length 1 for each text."""


class SentenceEncoder:
    """A transformer, read from a folder that holds its weights and `tokenizer.json`."""

    def __init__(self, folder: Path) -> None:
        onnxruntime, weights = runtime(), _find_weights(folder)
        try:
            self._load(onnxruntime, folder, weights)
            self.dimensions = len(self._run(self._ids(["test"]))[0])
        except (*NOT_BAD_INPUT, FileError):
            raise
        except Exception as error:  # none of the libraries has a narrower type
            raise FileError(
                f"Cannot run the model in {folder}: {' '.join(str(error).split())[:200]}. "
                "Give a folder with a sentence encoder and its tokenizer.json. "
                "If a download is damaged, delete the model's folder."
            ) from error

    def _load(self, onnxruntime: ModuleType, folder: Path, weights: Path) -> None:
        from whodoes.text.tokenizing import PartialTokenizer, WholeTokenizer

        self._settings = settings = ModelSettings(folder)
        model, key = built_in_model(folder), fingerprint_of(folder)
        reader = EnglishWeights if model is ENGLISH_MODEL else SafetensorsWeights
        is_bert = model is ENGLISH_MODEL or weights.name == SAFETENSORS
        self._bert = bert = Bert(reader(weights), key) if is_bert else None
        limit = min(settings.max_tokens, bert.max_tokens) if bert else settings.max_tokens
        path = folder / "tokenizer.json"
        self._tokenizer = (
            PartialTokenizer(path, limit, key)
            if model is MULTILINGUAL_MODEL
            else WholeTokenizer(path, limit)
        )
        is_skipped = settings.prompt and not settings.pools_prompt
        self._skipped = len(self._ids([""])[0]) - 1 if is_skipped else 0
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # on short texts, more threads mostly spin
        options.log_severity_level = 4
        if bert:  # the higher levels bring in SkipLayerNormalization, which is much slower
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(
            bert.graph() if bert else weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = [given.name for given in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Return a row of length 1 for each text, which does not depend on the other texts."""
        ids = self._ids(texts)
        batches, rows = list(self._batches(ids)), np.empty((len(ids), self.dimensions), np.float32)

        def run(batch: list[int]) -> None:
            rows[batch] = self._run([ids[at] for at in batch])

        threads = min(os.cpu_count() or 1, _THREADS, sum(map(len, ids)) // _BATCH_TOKENS)
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        return unit(rows)

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        texts = [self._settings.prompt + text.encode(errors="replace").decode() for text in texts]
        if self._settings.lower_case:
            texts = [text.lower() for text in texts]
        return self._tokenizer.ids(texts)

    def _batches(self, ids: Sequence[Sequence[int]]) -> Iterator[list[int]]:
        """Yield the positions of texts of one length."""
        by_length = defaultdict(list)
        for at, tokens in enumerate(ids):
            by_length[len(tokens)].append(at)
        for length, positions in by_length.items():
            # A user's own graph may scale its numbers by the whole batch, so it gets one text.
            size = max(1, _BATCH_TOKENS // max(length, 1)) if self._bert else 1
            yield from (positions[at : at + size] for at in range(0, len(positions), size))

    def _run(self, batch: Sequence[Sequence[int]]) -> list[Matrix]:
        ids = np.array(batch, np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "embedded": self._bert and self._bert.embedded(ids),
        }
        feed = {name: known[name] for name in self._inputs}
        outputs: Matrix = self._session.run([self._output], feed)[0]
        if outputs.ndim == 2:  # the graph has pooled its tokens
            return list(outputs)
        return [self._settings.pooled(tokens[self._skipped :]) for tokens in outputs]


def fingerprint_of(folder: Path) -> str:
    """Return a text that changes when a model's weights or settings do, or how it is run."""
    patterns = ("*.json", "*.onnx", "onnx/*.onnx", SAFETENSORS, "[0-9]_*/*")
    files = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    stamps = sorted((str(x.resolve()), x.stat().st_size, x.stat().st_mtime_ns) for x in files)
    return hashlib.sha256(ascii((_VERSION, stamps)).encode()).hexdigest()[:24]


def built_in_model(folder: Path) -> HubModel | None:
    """Return the built-in model whose very files a folder holds or links to."""
    for model in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
        if (kept := cached_folder(model)) and fingerprint_of(kept) == fingerprint_of(folder):
            return model
    return None


def runtime() -> ModuleType:
    """Import ONNX Runtime, which reports its use to Microsoft unless it is told not to."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise UnavailableError(
            f"Cannot load onnxruntime ({error}). On Windows, install the Visual C++ runtime."
        ) from error
    onnxruntime.disable_telemetry_events()  # for the builds that do not read the variable
    module: ModuleType = onnxruntime
    return module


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
