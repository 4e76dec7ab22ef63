"""The index on disk. It is only a cache: a file that is missing, old or damaged is rebuilt from the store."""

import contextlib
import json
import os
import time
import zlib
from pathlib import Path

import numpy as np

from harkback import language
from harkback.files import make_private_folder
from harkback.recall.index.index import Index
from harkback.recall.index.table import Array
from harkback.records.memory import digest
from harkback.store.follower import Follower
from harkback.store.protocol import Cursor

VERSION = 12  # raise it whenever terms, traits or columns change
ABANDONED_SECONDS = 600
_LONGEST_HEADER = 1 << 16


class Snapshot:
    """A line of JSON that describes the arrays, then their bytes, then a checksum of both.

    Every cold hook reads it, and numpy's `.npz` takes twice as long to load.
    """

    def __init__(self, folder: Path, agent_id: str, model: str | None) -> None:
        self._agent = digest(agent_id)
        self.path = folder / f"{self._agent}-{digest(VERSION, language.VERSION, model, length=8)}.index"

    def load(self, index: Index) -> Follower:
        """Fills an empty index, if the file allows, and says how far it has come."""
        try:
            follower, arrays = self._read()
            index.adopt(arrays)
        except (OSError, ValueError, TypeError, KeyError, MemoryError):
            index.clear()
            return Follower()
        return follower

    def save(self, follower: Follower, arrays: dict[str, Array]) -> None:
        layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
        header = json.dumps([follower.cursor, follower.scan_from, layout]).encode() + b"\n"
        make_private_folder(self.path.parent)
        draft = self.path.with_suffix(f".{os.urandom(6).hex()}.draft")
        try:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(header)
                checksum = zlib.crc32(header)
                for array in arrays.values():
                    file.write(_bytes_of(array).data)
                    checksum = zlib.crc32(_bytes_of(array).data, checksum)
                file.write(checksum.to_bytes(4))
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
        self._remove_abandoned()

    def remove_all(self) -> None:
        """This agent's snapshots, of any model."""
        for path in self.path.parent.glob(f"{self._agent}-*"):
            with contextlib.suppress(OSError):
                path.unlink()

    def _read(self) -> tuple[Follower, dict[str, Array]]:
        with self.path.open("rb") as file:
            header = file.readline(_LONGEST_HEADER)
            cursor, scan_from, layout = json.loads(header)
            checksum = zlib.crc32(header)
            arrays = {name: np.empty(shape, kind) for name, kind, shape in layout}
            if sum(array.nbytes for array in arrays.values()) > os.fstat(file.fileno()).st_size:
                raise ValueError("the snapshot is cut short")
            for array in arrays.values():
                file.readinto(_bytes_of(array).data)
                checksum = zlib.crc32(_bytes_of(array).data, checksum)
            if file.read() != checksum.to_bytes(4):
                raise ValueError("the snapshot is damaged")
        return Follower(Cursor(*cursor), scan_from), arrays

    def _remove_abandoned(self) -> None:
        """Drafts of processes that were killed while they wrote."""
        for path in self.path.parent.glob(f"{self._agent}-*.draft"):
            with contextlib.suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    path.unlink()


def _bytes_of(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)
