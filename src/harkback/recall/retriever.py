"""One project's index, kept in step with its store."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from harkback.budget import STEP, Budget
from harkback.config import MemoryConfig, uses_model
from harkback.recall.encoder import Encoder, load_encoder, model_problem
from harkback.recall.index.index import Index
from harkback.recall.index.snapshot import Snapshot
from harkback.recall.model_files import vector_tag
from harkback.recall.query.query import prior_weight, read_query
from harkback.recall.rank.matching import KeywordMatch, rarity
from harkback.recall.select import Reading
from harkback.records.memory import Entry
from harkback.records.session import Session
from harkback.store.follower import Follower
from harkback.store.ledger import Ledger
from harkback.text.terms import term_id, terms

UNSAVED = 50  # changes that are quicker to replay than to save
ROWS_PER_MEMORY = 1.2  # beyond this the rows of forgotten memories are cleared away


class Retriever:
    """Thread-safe, and cheap to make."""

    def __init__(self, ledger: Ledger, config: MemoryConfig) -> None:
        self._ledger, self._config = ledger, config
        self._model = config.model if uses_model(config) else None
        self._tag = vector_tag(self._model) if self._model else None
        self._snapshot = Snapshot(config.index_folder, config.agent_id, self._tag)
        self._index = Index()
        self._notes: list[Entry] | None = None
        self._loaded: Encoder | None = None
        self._follower: Follower | None = None  # until the snapshot has been read
        self._lock = threading.RLock()
        self._saving = threading.Lock()  # taken before `_lock`

    def mode(self, budget: Budget) -> str:
        if self._model is None:
            return self._config.retrieval_mode
        return "hybrid" if self._encoder(budget) else "lexical"

    @contextlib.contextmanager
    def reading(self, prompt: str, budget: Budget, session_id: str | None = None) -> Iterator[Reading]:
        """The index does not change until the reader is done."""
        query = read_query(prompt, self._ledger.clock())
        with self._lock:
            session = self._catch_up(budget.seconds, session_id)
        encoded = None
        if encoder := self._encoder(budget):
            if not budget.has_helper or len(self._index) - self._index.vectors.count <= budget.passages:
                self._embed_backlog(encoder, budget.passages, budget.seconds)
            encoded = None if query.is_small_talk or not len(self._index) else encoder.read(query.text)
        with self._lock:
            vectors = self._index.vectors
            usable = (
                encoder and vectors.dimensions == encoder.dimensions and 2 * vectors.count > len(self._index)
            )
            mode = "hybrid" if encoder else "lexical" if self._model else self._config.retrieval_mode
            yield Reading(self._index, mode, query, encoded if usable else None, session)

    def holding(self) -> contextlib.AbstractContextManager[object]:
        """Keeps the index from changing, for a second look at a reading."""
        return self._lock

    def prepare(self, work: Callable[[Index], object]) -> None:
        with self._lock:
            work(self._index)

    @property
    def has_notes(self) -> bool:
        """As of the last reading. It may also be true of a project that only had some."""
        with self._lock:
            return bool(self._index.rows["note"].any() or (self._follower and self._follower.behind))

    def notes(self) -> list[Entry]:
        """The project's notes as of the last reading, ended ones too. They are kept until one changes."""
        with self._lock:
            if self._follower and self._follower.behind:
                return self._ledger.of_kind("note")
            if self._notes is None:
                self._notes = self._ledger.of_kind("note")
            return self._notes

    def embed(self, keys: Collection[str], budget: Budget) -> None:
        """Put vectors for these memories into the store, where they lack one."""
        if keys and (encoder := self._encoder(budget)):
            self._vectors_of(encoder, list(keys), math.inf)

    def vectors(self, keys: Collection[str], budget: Budget) -> dict[str, bytes]:
        """The vectors of these memories, as far as the budget lets missing ones be made."""
        if not (keys and (encoder := self._encoder(budget))):
            return {}
        with self._lock:
            known = (
                self._index.vectors_of(keys) if self._index.vectors.dimensions == encoder.dimensions else {}
            )
        missing = [key for key in keys if key not in known]
        return known | (self._vectors_of(encoder, missing, budget.seconds) if missing else {})

    def catch_up(self, budget: Budget) -> bool:
        """Follow the store. Returns whether the index is complete."""
        with self._lock:
            self._catch_up(budget.seconds)
            return not (self._follower and self._follower.behind)

    def work(self, budget: Budget) -> bool:
        """Do one step of catching up, embedding or saving. True if there is more to do."""
        if not self.catch_up(budget):
            return True
        encoder = self._encoder(budget)
        if encoder and self._embed_backlog(encoder, STEP.passages, budget.seconds):
            return True
        self._save_if(self._index.unsaved > max(UNSAVED, len(self._index) // 20))
        return False

    def unlinked(self, limit: int) -> list[str]:
        """The keys of the newest memories that have yet to be compared with the others, oldest first."""
        with self._lock:
            return self._index.keys(self._index.unlinked()[-limit:])

    def unverified(self) -> list[str]:
        """The keys of the unlinked memories that have a rule or a link already."""
        with self._lock:
            rows, columns = self._index.unlinked(), self._index.rows
            is_linked = (columns["superseded_by"][rows] != b"") | (columns["amended_by"][rows] != b"")
            return self._index.keys(rows[is_linked | columns["has_rules"][rows]])

    def matching(self, text: str, limit: int) -> list[str]:
        """The keys that best match by keywords alone, however weakly."""
        weights = dict.fromkeys(map(term_id, terms(text)), 1.0)
        with self._lock:
            self._catch_up_a_step()
            if not (weights and len(self._index)):
                return []
            return self._index.keys(KeywordMatch(self._index, weights).best(limit))

    def rarity(self, terms: Iterable[str]) -> dict[str, float]:
        """How telling each term is. One that no memory holds is the rarest, unless it is an everyday word."""
        ids = {term: term_id(term) for term in terms}
        with self._lock:
            self._catch_up_a_step()
            hits = self._index.postings.find(np.fromiter(ids.values(), np.uint32), self._index.rows["alive"])
            values = rarity(np.bincount(hits.term, minlength=len(ids)), len(self._index)).tolist()
        return {term: value * prior_weight(ids[term]) for term, value in zip(ids, values, strict=True)}

    def reindex(self) -> None:
        """Build the index anew from the store. `work` then embeds whatever has no vector."""
        with self._saving, self._lock:
            self._snapshot.remove_all()
            self._follower = Follower()
            self._catch_up(math.inf)
        self._save_if(True)

    def scrub(self) -> None:
        """Leave nothing of a hard-forgotten memory on disk."""
        with self._lock:
            self._catch_up(math.inf)
            self._index.erasures += 1
        self._save_if(True)

    def describe(self, budget: Budget) -> dict[str, Any]:
        encoder = self._encoder(budget)
        with self._lock:
            self._catch_up(budget.seconds)
        if encoder:
            self._embed_backlog(encoder, budget.passages, 0)  # takes up those that the store has
        return {
            "unlinked": len(self._index.unlinked()),
            "model_problem": model_problem(self._model) if self._model and not encoder else None,
            "unembedded": len(self._index) - self._index.vectors.count if self._model else 0,
        }

    def close(self) -> None:
        self._save_if(self._index.unsaved > UNSAVED)

    def _encoder(self, budget: Budget) -> Encoder | None:
        if self._model and not self._loaded:
            self._loaded = load_encoder(self._model, download=budget.may_download)
        return self._loaded

    def _catch_up(self, seconds: float, session_id: str | None = None) -> Session | None:
        if self._follower is None:
            self._follower = self._snapshot.load(self._index)
        erasures, note_changes = self._index.erasures, self._index.note_changes
        session = self._follower.follow(
            self._ledger, self._index, model=self._tag, session_id=session_id, seconds=seconds
        )
        if self._index.note_changes > note_changes:
            self._notes = None
        if self._index.erasures > erasures:
            self._snapshot.remove_all()
        return session

    def _catch_up_a_step(self) -> None:
        """A long way is left to `work`, however many look-ups are made."""
        if not (self._follower and self._follower.behind):
            self._catch_up(0)

    def _embed_backlog(self, encoder: Encoder, limit: int, seconds: float) -> bool:
        """The newest first. True if any was missing. No lock is held while the model runs."""
        with self._lock:
            if self._index.vectors.dimensions != encoder.dimensions:
                self._index.reset_vectors(encoder.dimensions)
            keys = self._index.unembedded(limit)
        if keys:
            vectors = self._vectors_of(encoder, keys, seconds)
            with self._lock:
                self._index.add_vectors(vectors)
        return bool(keys)

    def _vectors_of(self, encoder: Encoder, keys: list[str], seconds: float) -> dict[str, bytes]:
        deadline = time.monotonic() + seconds
        store, agent_id = self._ledger.store, self._ledger.agent_id
        stored = store.vectors(agent_id, encoder.tag, keys)
        missing = [key for key in keys if len(stored.get(key, b"")) != encoder.dimensions]
        memories = self._ledger.memories(missing) if seconds else {}
        made = {}
        for key in filter(memories.__contains__, missing):
            made[key] = encoder.encode(memories[key].content)
            if time.monotonic() > deadline:
                break
        if made:
            store.put_vectors(agent_id, encoder.tag, made)
        return stored | made

    def _save_if(self, worthwhile: bool) -> None:
        with self._saving:
            with self._lock:
                index, follower = self._index, self._follower
                if not (follower and follower.cursor is not None and (worthwhile or index.erasures)):
                    return
                if index.erasures:
                    self._snapshot.remove_all()
                if index.erasures or len(index.rows) > ROWS_PER_MEMORY * len(index):
                    index.compact()
                arrays, follower = index.arrays(), replace(follower)
                index.unsaved, index.erasures = 0, 0
            # It is only a cache: a full or read-only disk must not fail the caller.
            with contextlib.suppress(OSError):
                self._snapshot.save(follower, arrays)
