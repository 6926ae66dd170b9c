"""Sentence encoders in ONNX form: the default one, and those that users bring."""

import hashlib
import json
import logging
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Protocol

import numpy as np

from whodoes.errors import NOT_BAD_INPUT, FileError, Setting, UnavailableError
from whodoes.files import read_bytes
from whodoes.text.vectors import Matrix, unit

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
"""The scores were calibrated on this commit of the model."""
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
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
        from tokenizers import Tokenizer

        onnxruntime = _runtime()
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
        except NOT_BAD_INPUT:
            raise
        except Exception as error:  # neither library has a narrower type
            raise FileError(
                f"Cannot run the model in {folder}: {' '.join(str(error).split())[:200]}. "
                "Give a folder with an ONNX sentence encoder and its tokenizer.json. "
                "If a download is damaged, delete the model's folder."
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
        ids = np.array(
            [self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64
        )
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


def default_model_folder() -> Path:
    """Return where the default model is kept. Only its first use touches the network."""
    from huggingface_hub import constants, try_to_load_from_cache

    try:
        kept = [try_to_load_from_cache(DEFAULT_MODEL, name, revision=_REVISION) for name in _FILES]
        return Path(str(kept[0] if all(isinstance(x, str) for x in kept) else _download())).parent
    except NOT_BAD_INPUT:
        raise
    except Exception as error:  # the client's own errors, those of its HTTP library, and OSError
        if constants.HF_HUB_OFFLINE:
            cause, advice = "HF_HUB_OFFLINE is set", "Unset it"
        elif isinstance(error, OSError) and error.strerror:
            cause, advice = f"{constants.HF_HUB_CACHE}: {error.strerror}", "Set HF_HUB_CACHE"
        else:
            cause, advice = type(error).__name__, "Check the network"
        raise UnavailableError(
            "Cannot download the model %s (%s). %s, or give %s a folder with a copy.",
            DEFAULT_MODEL,
            cause,
            advice,
            Setting("model"),
        ) from error


def _download() -> str:
    """Return the first file's path. The client locks each file, and names it once it is whole."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # It logs each retry, asks for a token that is not needed, and warns of links on Windows.
    client = logging.getLogger("huggingface_hub")
    level = client.level
    client.setLevel(logging.CRITICAL)
    try:
        # Ask once first: with no network, a download would spend half a minute on retries.
        url = hf_hub_url(DEFAULT_MODEL, _FILES[0], revision=_REVISION)
        get_hf_file_metadata(url, token=False, timeout=10)
        log.info("Downloading the model %s (23 MB). This happens once.", DEFAULT_MODEL)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            paths = [
                hf_hub_download(DEFAULT_MODEL, name, revision=_REVISION, token=False)
                for name in _FILES
            ]
    finally:
        client.setLevel(level)
    return paths[0]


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
    """Read the pooling that sentence-transformers saves beside a model. The default is the mean."""
    path = folder / "1_Pooling" / "config.json"
    return path.is_file() and bool(json.loads(read_bytes(path)).get("pooling_mode_cls_token"))
