"""Sentence encoders in ONNX form: the default one, and those that users bring."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from whodoes.errors import FileError, UnavailableError
from whodoes.files import read_bytes
from whodoes.text.vectors import Matrix, unit

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

_WEIGHTS = ("model_quantized.onnx", "model.onnx")
_THREADS, _TEXTS_A_THREAD = 8, 16

log = logging.getLogger(__name__)


class Encoder(Protocol):
    """Turns texts into vectors."""

    def embed(self, texts: Sequence[str]) -> Matrix:
        """Return a row of length 1 for each text."""


class SentenceEncoder:
    """A transformer, read from a folder that holds its `.onnx` file and `tokenizer.json`."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        weights, vocabulary = _find_weights(folder), folder / "tokenizer.json"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # on short texts, more threads mostly spin
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(
                weights, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [given.name for given in self._session.get_inputs()]
            outputs = [given.name for given in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self._first_token = _pools_first_token(folder)
            self.dimensions = len(self._embed("test"))
        except Exception as error:  # neither library has a narrower type
            raise FileError(
                f"Cannot run the model in {folder}: {' '.join(str(error).split())[:200]}. "
                "Give a folder with an ONNX sentence encoder and its tokenizer.json."
            ) from error
        digest = hashlib.sha256(read_bytes(vocabulary) + bytes([self._first_token]))
        with weights.open("rb") as file:
            self.fingerprint = hashlib.file_digest(file, lambda: digest).hexdigest()[:24]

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
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        feed = {name: known[name] for name in self._inputs}
        output: Matrix = self._session.run([self._output], feed)[0][0]
        if output.ndim == 2:  # a row for each token
            output = output[0] if self._first_token else output.mean(axis=0)
        return output


def default_model_folder() -> Path:
    """Return where the default model is kept. Only its first use touches the network."""
    from huggingface_hub import (
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )

    names = ("tokenizer.json", "onnx/model_quantized.onnx")
    kept = [try_to_load_from_cache(DEFAULT_MODEL, name) for name in names]
    if all(isinstance(path, str) for path in kept):
        return Path(str(kept[0])).parent
    # The client logs each retry, and asks for a token that a public model does not need.
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    try:
        # Ask once first: with no network, a download would spend half a minute on retries.
        get_hf_file_metadata(hf_hub_url(DEFAULT_MODEL, names[0]), token=False, timeout=20)
        log.info("Downloading the model %s (23 MB). This happens once.", DEFAULT_MODEL)
        paths = [hf_hub_download(DEFAULT_MODEL, name, token=False) for name in names]
    except Exception as error:  # the client's own errors, those of its HTTP library, and OSError
        raise UnavailableError(
            f"Cannot download the model {DEFAULT_MODEL} ({type(error).__name__}). "
            "Check the network, or give a copy with --model FOLDER."
        ) from error
    return Path(paths[0]).parent


def _find_weights(folder: Path) -> Path:
    if not folder.is_dir():
        raise FileError(f"The model folder {folder} does not exist. Check the path.")
    found = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    usual = [path for name in _WEIGHTS for path in found if path.name == name]
    if not found or not (folder / "tokenizer.json").is_file():
        missing = "tokenizer.json" if found else ".onnx file"
        raise FileError(
            f"{folder} holds no {missing}. Give the folder of an ONNX sentence encoder."
        )
    if not usual and len(found) > 1:
        raise FileError(f"{folder} holds several models. Name the one to use model.onnx.")
    return (usual or found)[0]


def _pools_first_token(folder: Path) -> bool:
    """Read the pooling that sentence-transformers saves beside a model. The mean is the norm."""
    path = folder / "1_Pooling" / "config.json"
    return path.is_file() and bool(json.loads(read_bytes(path)).get("pooling_mode_cls_token"))
