"""Vectors of passages, kept on disk by the hash of their text: embedding is most of a benchmark's cost.

Queries are never cached, and neither is anything that is timed.
"""

import functools
import hashlib
import os
import threading

import apsw

from benchmarks.places import cache_folder
from harkback.recall.encoder import Encoder

# Longer than any encoder reads. Its vector names the file, so a change of model, truncation or format
# cannot be answered from an old cache.
_PROBE = " ".join(f"Line {number} of the probe." for number in range(200))
_LOCK_WAIT_MS = 60_000

_encode = Encoder.encode


class VectorCache:
    """Safe between threads and between processes."""

    def __init__(self, encoder: Encoder) -> None:
        self.name = hashlib.sha256(_encode(encoder, _PROBE)).hexdigest()[:16]
        self._encoder = encoder
        self._lock = threading.Lock()
        self._file = apsw.Connection(str(cache_folder("vectors") / f"{self.name}.db"))
        self._file.set_busy_timeout(_LOCK_WAIT_MS)
        self._file.pragma("journal_mode", "wal")
        self._file.pragma("synchronous", "normal")
        self._file.execute("create table if not exists vectors (hash blob primary key, vector blob not null)")

    def lookup(self, text: str) -> bytes | None:
        with self._lock:
            rows = self._file.execute("select vector from vectors where hash = ?", (_hash(text),))
            vector: bytes | None = rows.get
        return vector

    def encode(self, text: str) -> bytes:
        if (vector := self.lookup(text)) is None:
            vector = _encode(self._encoder, text)
            with self._lock:
                self._file.execute("insert or ignore into vectors values (?, ?)", (_hash(text), vector))
        return vector


def install() -> None:
    """From now on, in this process, every encoder looks in the cache first."""
    Encoder.encode = lambda self, text: cache_of(self).encode(text)  # type: ignore[method-assign]


def cache_of(encoder: Encoder) -> VectorCache:
    return _open(encoder, os.getpid())


@functools.cache
def _open(encoder: Encoder, _process: int) -> VectorCache:
    """A SQLite connection must not cross a fork."""
    return VectorCache(encoder)


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
