"""Keeping sentence vectors on disk, so that no text is embedded twice."""

import hashlib
import logging
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from whodoes.files import cache_folder
from whodoes.text.array_cache import mark_used
from whodoes.text.embedding_progress import report_embedding
from whodoes.text.encoder import SentenceEncoder, built_in_model, fingerprint_of, runtime
from whodoes.text.precomputed import Precomputed
from whodoes.text.vectors import Matrix

MAX_VECTORS = 500_000
MANY_TEXTS = 600
"""So many new texts at once are embedded with a report of progress, by one process at a time."""

_CHUNK = 300
_IN_MEMORY = 20_000
_TEXTS_A_SECOND = 30
"""Another process that is slower than this may have been suspended, and is not waited for."""

_loading = threading.Lock()

log = logging.getLogger(__name__)


class CachedEncoder:
    """An encoder with a cache that threads and processes share. It evicts the oldest vectors."""

    def __init__(self, model: Path, folder: Path, limit: int = MAX_VECTORS) -> None:
        """A built-in model is loaded when a text first needs it, and any other at once."""
        self._model, self._limit = model, limit
        self._lock = threading.Lock()
        self._path = folder / f"vectors-{fingerprint_of(model)}.sqlite"
        self.embedded = 0
        """How many texts have gone through the model."""
        runtime()  # if that is missing, the caller may still choose another matcher
        built_in = built_in_model(model)
        self._precomputed = built_in and Precomputed(built_in)
        if not built_in:
            self._encoder = SentenceEncoder(model)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._open(str(self._path))
            mark_used(self._path)
        except (OSError, sqlite3.Error) as error:
            self._use_memory_only(error)

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self._model)

    def embed(self, texts: Sequence[str]) -> Matrix:
        if not texts:
            return self._encoder.embed(texts)
        keys = list(map(text_key, texts))
        if not self._precomputed:
            return self._vectors(keys, texts)
        is_given, given = self._precomputed.find(keys)
        if not (rest := np.flatnonzero(~is_given).tolist()):
            return given
        rows = np.empty((len(texts), given.shape[1]), np.float32)
        rows[is_given] = given
        rows[rest] = self._vectors([keys[at] for at in rest], [texts[at] for at in rest])
        return rows

    def _vectors(self, keys: Sequence[bytes], texts: Sequence[str]) -> Matrix:
        kept = self._read(keys)
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in kept}
        if len(missing) >= MANY_TEXTS:
            kept |= self._add_many(missing)
        elif missing:
            kept |= self._add(missing)
        packed = b"".join(map(kept.__getitem__, keys))
        return np.frombuffer(packed, "<f2").reshape(len(keys), -1).astype(np.float32)

    def _add_many(self, texts: Mapping[bytes, str]) -> dict[bytes, bytes]:
        log.info("Embedding %s phrases. They are kept for next time.", f"{len(texts):,}")
        report_embedding(0, len(texts))
        with self._turn(list(texts)):
            kept = self._read(list(texts))
            # Texts of like length fill a batch. In chunks, an interrupted run keeps its work.
            missing = sorted(texts.keys() - kept, key=lambda key: -len(texts[key]))
            for start in range(0, len(missing), _CHUNK):
                report_embedding(len(kept), len(texts))
                kept |= self._add({key: texts[key] for key in missing[start : start + _CHUNK]})
        report_embedding(len(texts), len(texts))
        return kept

    def _turn(self, keys: Sequence[bytes]) -> ExitStack:
        """Wait for any other process that embeds many texts, since they may be the same ones."""
        from filelock import FileLock, Timeout

        stack, lock = ExitStack(), FileLock(self._path.with_suffix(".lock"), timeout=1)
        with suppress(OSError):  # the folder takes no lock
            for _ in range(len(keys) // _TEXTS_A_SECOND):
                with suppress(Timeout):
                    stack.enter_context(lock)
                    break
                report_embedding(len(self._read(keys)), len(keys))
        return stack

    def _read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        kept: dict[bytes, bytes] = {}
        for start in range(0, len(keys), _CHUNK):
            chunk = keys[start : start + _CHUNK]
            query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(chunk))})"
            with self._database() as db:
                kept.update(db.execute(query, chunk))
        return kept

    def _add(self, texts: Mapping[bytes, str]) -> dict[bytes, bytes]:
        with self._lock:
            # Fresh vectors are rounded like stored ones, so that both give the same score.
            fresh = self._encoder.embed(list(texts.values())).astype("<f2")
            self.embedded += len(texts)
        rows = {key: row.tobytes() for key, row in zip(texts, fresh, strict=True)}
        with self._database() as db, db:
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows.items())
            db.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                [self._limit],
            )
        return rows

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """If the file fails, the block is cut short, and later ones use memory."""
        with self._lock:
            try:
                yield self._db
            except sqlite3.Error as error:
                self._use_memory_only(error)

    def _open(self, path: str) -> None:
        self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
        weakref.finalize(self, self._db.close)
        # Waiting for the disk would cost more than embedding, and all of this can be made again.
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")

    def _use_memory_only(self, error: Exception) -> None:
        log.warning(
            "Cannot keep vectors in %s: %s. Delete it, or set WHODOES_CACHE to another folder.",
            self._path,
            error,
        )
        self._limit = min(self._limit, _IN_MEMORY)
        self._open(":memory:")


def shared_encoder(model: Path) -> CachedEncoder:
    """Return the process's encoder for a model's folder."""
    with _loading:  # or each thread of a server would load its own copy
        return _shared(model, fingerprint_of(model), cache_folder(), os.getpid())


@lru_cache(maxsize=2)
def _shared(model: Path, _fingerprint: str, cache: Path, _process: int) -> CachedEncoder:
    return CachedEncoder(model, cache)


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
