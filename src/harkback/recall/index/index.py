"""All that ranking knows about the live memories, as arrays. It holds hashes of terms, and no text.

Rows are numbered in the order of arrival, which differs from one machine to the next. Nothing that is
derived from the index may depend on that order.
"""

import hashlib
import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

from harkback.language import rule_likeness
from harkback.learning.repetition import is_misjudged
from harkback.recall.index.postings import Postings
from harkback.recall.index.table import Array, Table, ranges
from harkback.recall.index.threads import Threads
from harkback.recall.index.traits import read
from harkback.recall.index.vectors import Vectors
from harkback.recall.rules import RuleBook
from harkback.records.memory import Memory
from harkback.text.terms import RESERVED_IDS

T = TypeVar("T")

_KEY = "S10"
# A key stands for one text, so these never change.
_OF_TEXT: dict[str, DTypeLike] = {
    "key": _KEY,
    "start": np.int64,
    "size": np.int32,
    "length": np.int32,
}
_OF_RECORD: dict[str, DTypeLike] = {
    "user": bool,  # a note becomes the user's when they confirm it
    "session": np.int64,
    "position": np.int64,
    "part": np.int32,
    "created_at": float,
    "last_session": np.int64,
    "last_position": np.int64,
    "said_at": float,
    "importance": float,
    "decay_clock": float,
    "decay_rate": float,
    "confidence": float,
    "dismissals": np.int32,
    "period": float,
    "amplitude": float,
    "phase": float,
    "unlinked": bool,
    "pinned": bool,
    "superseded_by": _KEY,
    "amended_by": _KEY,
    "author": np.int64,
    "branch": np.int64,
    "tool_calls": np.int32,
    "note": bool,
    "lesson": bool,
    "has_rules": bool,
    "sessions": np.int32,  # in which it was said
    "characters": np.int32,
    "in_session": bool,  # it was said in a conversation
    "rule_likeness": np.float32,
}


class Index:
    """A `Mirror` of the store. Not thread-safe."""

    def __init__(self) -> None:
        self.changes = self.note_changes = 0  # they only grow
        self._derived: dict[object, Any] = {}
        self.clear()

    def __len__(self) -> int:
        return len(self.row_of)

    def derived(self, make: Callable[["Index"], T]) -> T:
        """Return what `make` gives, which is kept until the rows change. Nobody may change it."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])

    def clear(self) -> None:
        self._changed(of_notes=True)
        self.rows = Table(alive=bool, traits=np.uint32, **_OF_TEXT, **_OF_RECORD)
        self.row_of: dict[str, int] = {}  # the live ones
        self.postings = Postings()
        self.threads = Threads()
        self.vectors = Vectors()
        self.rules = RuleBook()
        self.unsaved = 0  # changes since the snapshot
        self.erasures = 0  # hard forgets since the snapshot
        self._sequences = Table(term=np.uint32)

    def apply(self, live: list[Memory], gone: Collection[str], vectors: Mapping[str, bytes]) -> None:
        self._changed(of_notes=bool(gone) or any(map(self._is_or_was_note, live)))
        self.unsaved += len(live) + len(gone)
        self.rules.apply(live, gone)
        if dropped := [self.row_of.pop(key) for key in gone if key in self.row_of]:
            self.rows["alive"][dropped] = False
            self.vectors.drop(dropped)
        if new := {memory.key: memory for memory in live if memory.key not in self.row_of}:
            self._append(list(new.values()))
        if live:
            rows = np.array([self.row_of[memory.key] for memory in live])
            columns = zip(*map(_of_record, live), strict=True)
            self.rows.set(rows, dict(zip(_OF_RECORD, columns, strict=True)))
            self.threads.place(rows, self.rows["session"][rows], self.rows["position"][rows])
        self.add_vectors(vectors)

    def erased(self, keys: Collection[str]) -> None:
        self.erasures += len(keys)

    def add_vectors(self, vectors: Mapping[str, bytes]) -> None:
        if vectors and not self.vectors.dimensions:
            self.reset_vectors(len(next(iter(vectors.values()))))
        embedded = self.vectors.table["embedded"]
        wanted = {
            row: vector
            for key, vector in vectors.items()
            if (row := self.row_of.get(key)) is not None and not embedded[row]
            if len(vector) == self.vectors.dimensions
        }
        if wanted:
            self.vectors.put(list(wanted), list(wanted.values()))
            self.unsaved += len(wanted)

    def vectors_of(self, keys: Collection[str]) -> dict[str, bytes]:
        embedded, vectors = self.vectors.table["embedded"], self.vectors.table["vector"]
        rows = ((key, self.row_of.get(key)) for key in keys)
        return {key: vectors[row].tobytes() for key, row in rows if row is not None and embedded[row]}

    def reset_vectors(self, dimensions: int) -> None:
        self.vectors = Vectors(dimensions, len(self.rows))

    def unembedded(self, limit: int) -> list[str]:
        """The keys of the newest rows that have no vector."""
        if self.vectors.count == len(self):
            return []
        rows = np.flatnonzero(self.rows["alive"] & ~self.vectors.table["embedded"])
        return self.keys(rows[::-1][:limit])

    def unlinked(self) -> Array:
        """The rows that have yet to be compared with the others, the last said last."""
        rows = np.flatnonzero(self.rows["alive"] & self.rows["unlinked"])
        return rows[np.argsort(self.rows["said_at"][rows], kind="stable")]

    def keys(self, rows: Array | list[int]) -> list[str]:
        return [key.decode() for key in self.rows["key"][rows].tolist()]

    def sequences(self, rows: Array) -> Array:
        """The terms and sentence marks of these rows, one row after another."""
        return self._sequences["term"][ranges(self.rows["start"][rows], self.rows["size"][rows])]

    def terms_of(self, row: int) -> list[int]:
        start = self.rows["start"][row]
        sequence = self._sequences["term"][start : start + self.rows["size"][row]]
        return [term for term in sequence.tolist() if term >= RESERVED_IDS]

    def arrays(self) -> dict[str, Array]:
        """They stay as they are while the index goes on changing."""
        changing = {**self.rows.arrays(), "embedded": self.vectors.table["embedded"]}
        return {
            **{name: column.copy() for name, column in changing.items()},
            **self._sequences.arrays(),
            **self.postings.arrays(),
            "vector": self.vectors.table["vector"],
            "rules": np.frombuffer(self.rules.dump(), np.uint8),
        }

    def adopt(self, arrays: dict[str, Array]) -> None:
        """Become the index that gave these arrays."""
        self._changed(of_notes=True)
        self.rows.adopt(arrays)
        self._sequences.adopt(arrays)
        self.vectors = Vectors(arrays["vector"].shape[1])
        self.vectors.adopt(arrays)
        self.postings = Postings(arrays["pairs"], arrays["counts"])
        self.rules = RuleBook.load(arrays["rules"].tobytes())
        live = np.flatnonzero(self.rows["alive"])
        self.row_of = dict(zip(self.keys(live), live.tolist(), strict=True))
        self.threads = Threads()
        self.threads.place(np.arange(len(self.rows)), self.rows["session"], self.rows["position"])

    def compact(self) -> None:
        """Remove every trace of the rows that were dropped."""
        alive = self.rows["alive"]
        if alive.all():
            return
        arrays = self.arrays()
        arrays["term"] = arrays["term"][np.repeat(alive, arrays["size"])]
        arrays |= {name: arrays[name][alive] for name in (*self.rows.arrays(), "vector", "embedded")}
        arrays["start"] = np.cumsum(arrays["size"]) - arrays["size"]
        self.adopt(arrays | self.postings.renumbered(np.where(alive, np.cumsum(alive) - 1, -1)).arrays())

    def _changed(self, *, of_notes: bool) -> None:
        self.changes += 1
        self.note_changes += of_notes
        self._derived.clear()

    def _is_or_was_note(self, memory: Memory) -> bool:
        row = self.row_of.get(memory.key)
        return bool(memory.note or (row is not None and self.rows["note"][row]))

    def _append(self, memories: list[Memory]) -> None:
        first_row, first_term = len(self.rows), len(self._sequences)
        readings = (read(memory.content, by_user=memory.role == "user") for memory in memories)
        sequences, lengths, traits = zip(*readings, strict=True)
        sizes = np.array([len(sequence) for sequence in sequences])
        terms = np.fromiter(chain.from_iterable(sequences), np.uint32)
        self._sequences.grow(len(terms))
        self._sequences["term"][first_term:] = terms
        self.vectors.table.grow(len(memories))
        self.rows.grow(len(memories))
        columns = {
            "alive": True,
            "key": [memory.key for memory in memories],
            "start": first_term + np.cumsum(sizes) - sizes,
            "size": sizes,
            "length": lengths,
            "traits": traits,
        }
        self.rows.set(slice(first_row, None), columns)
        rows = np.arange(first_row, len(self.rows))
        is_term = terms >= RESERVED_IDS
        self.postings.add(terms[is_term], np.repeat(rows, sizes)[is_term])
        self.row_of.update(zip((memory.key for memory in memories), rows.tolist(), strict=True))


@lru_cache(maxsize=256)
def name_hash(name: str) -> int:
    """What stands in the index for a session, an author or a branch."""
    hashed = hashlib.blake2b(name.encode(errors="surrogatepass"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def _of_record(memory: Memory) -> tuple[object, ...]:
    """In the order of `_OF_RECORD`."""
    # A turn that belongs to no session is a session of its own.
    session = memory.session_id or (memory.occurrences[0].receipt if memory.occurrences else memory.key)
    last = memory.occurrences[-1] if memory.occurrences else memory
    cycle = memory.cycle
    return (
        *(memory.role == "user", name_hash(session), memory.position, memory.part, memory.created_at),
        *(name_hash(last.session_id or session), last.position, memory.said_at),
        *(
            memory.importance,
            memory.decay_clock,
            math.nan if memory.decay_rate is None else memory.decay_rate,
        ),
        *(memory.confidence, memory.dismissal_count),
        *((cycle.period, cycle.amplitude, cycle.phase) if cycle else (0, 0, 0)),
        memory.unlinked or is_misjudged(memory),
        *(memory.pinned, memory.superseded_by or "", memory.amended_by or ""),
        *(name_hash(memory.author), name_hash(memory.branch or ""), memory.tool_calls),
        *(memory.note is not None, memory.lesson is not None, bool(memory.rules)),
        *(len({turn.session_id for turn in memory.occurrences}) or 1, len(memory.content)),
        *(memory.session_id is not None, rule_likeness(memory.own_words) if memory.role == "user" else 0),
    )
