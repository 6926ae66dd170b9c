"""Keeping sentence vectors on disk, so that no text is embedded twice."""

import hashlib
import logging
import os
import sqlite3
import threading
import weakref
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from whodoes.files import cache_folder
from whodoes.text.encoder import SentenceEncoder, fingerprint_of
from whodoes.text.vectors import Matrix

MAX_VECTORS = 500_000

_CHUNK = 256
_MANY = 1_000
_IN_MEMORY = 20_000

_loading = threading.Lock()

log = logging.getLogger(__name__)


class CachedEncoder:
    """An encoder with a cache that threads and processes share. It evicts the oldest vectors."""

    def __init__(self, encoder: SentenceEncoder, folder: Path, limit: int = MAX_VECTORS) -> None:
        self._encoder = encoder
        self._limit = limit
        self._lock = threading.Lock()
        self._path = folder / f"vectors-{encoder.fingerprint}.sqlite"
        self.embedded = 0
        """How many texts have gone through the model."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._open(str(self._path))
        except (OSError, sqlite3.Error) as error:
            self._use_memory_only(error)

    def embed(self, texts: Sequence[str]) -> Matrix:
        rows = np.empty((len(texts), self._encoder.dimensions), np.float32)
        # In chunks, so that an interrupted run keeps its work.
        before, told = self.embedded, False
        for start in range(0, len(texts), _CHUNK):
            if not told and self.embedded - before > _CHUNK // 2 and len(texts) - start > _MANY:
                log.info("Embedding %s phrases. They are kept for next time.", f"{len(texts):,}")
                told = True
            chunk = texts[start : start + _CHUNK]
            with self._lock:
                try:
                    rows[start : start + _CHUNK] = self._cached_vectors(chunk)
                except sqlite3.Error as error:
                    self._use_memory_only(error)
                    rows[start : start + _CHUNK] = self._cached_vectors(chunk)
        return rows

    def _cached_vectors(self, texts: Sequence[str]) -> Matrix:
        keys = {text: _key(text) for text in texts}
        query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
        kept = dict(self._db.execute(query, list(keys.values())))
        if missing := [text for text, key in keys.items() if key not in kept]:
            # Fresh vectors are rounded like stored ones, so that both give the same score.
            fresh = self._encoder.embed(missing).astype("<f2")
            rows = [(keys[text], row.tobytes()) for text, row in zip(missing, fresh, strict=True)]
            self.embedded += len(rows)
            kept.update(rows)
            with self._db:
                self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
                self._db.execute(
                    "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                    [self._limit],
                )
        packed = b"".join(kept[keys[text]] for text in texts)
        return np.frombuffer(packed, "<f2").reshape(len(texts), -1).astype(np.float32)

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
    """Return the process's encoder for a model's folder, since loading one takes seconds."""
    with _loading:  # or each thread of a server would load its own copy
        return _shared(model, fingerprint_of(model), cache_folder(), os.getpid())


@lru_cache(maxsize=2)
def _shared(model: Path, _fingerprint: str, cache: Path, _process: int) -> CachedEncoder:
    return CachedEncoder(SentenceEncoder(model), cache)


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
