"""Storing past conversations, each in its own project."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from harkback import project
from harkback.errors import HarkbackError
from harkback.learning.repetition import is_news
from harkback.records.memory import Entry, Occurrence, key_of
from harkback.records.turns import Turn
from harkback.service import review_backlog
from harkback.service.capture import store_turns
from harkback.service.engine import Engine
from harkback.service.importing import held_by
from harkback.service.importing_index import Indexer, catch_up
from harkback.service.memory_service import MemoryService
from harkback.service.preparing import prepare
from harkback.service.projects import ready, require_enabled
from harkback.service.tick import evict
from harkback.settings import text
from harkback.transfer.past import PastTurn, Place, is_folder
from harkback.transfer.receiving import WRITE_SIZE
from harkback.transfer.report import KNOWN, Report

OVERSHOOT = 20_000  # memories by which an import under way may exceed `max_records`


def import_turns(
    service: MemoryService, turns: Iterable[PastTurn], report: Report, *, dry_run: bool = False
) -> None:
    """Turns of one conversation come together and in order. Stopping at any point loses nothing stored."""
    require_enabled(service._engine)
    with closing(Indexer()) as indexer:
        importer = _Importer(service._engine, report, dry_run, indexer)
        for turn in turns:
            importer.add(turn)
        importer.flush()
    engines = [] if dry_run else [service._engine.sibling(agent_id) for agent_id in report.projects]
    for engine in engines:
        evict(engine)
        catch_up(engine)  # which a hook has no time for
    review_backlog.finish_if_short(engines)


@dataclass(slots=True)
class _Importer:
    here: Engine
    report: Report
    dry_run: bool
    indexer: Indexer
    destinations: dict[Place, tuple[Engine, str]] = field(default_factory=dict)  # with the author there
    seen: set[int] = field(default_factory=set)
    waiting: dict[Engine, list[Turn]] = field(default_factory=dict)
    waiting_passages: int = 0
    session_id: str | None = None
    turn_id: str | None = None
    position: int = 0
    muted: bool = False

    def add(self, past: PastTurn) -> None:
        if past.session_id != self.session_id:
            self.session_id, self.position, self.muted = past.session_id, 0, False
        if past.place not in self.destinations:
            self.destinations[past.place] = self._destination(past.place)
        engine, author = self.destinations[past.place]
        try:
            turn = self._prepare(engine, past)
        except HarkbackError as error:
            self.report.error(f"session {past.session_id}", error)
            return
        if past.role == "user":
            # A prompt that joins a turn under way gets the same reply.
            self.muted = turn.mutes_reply or (
                self.muted and past.turn_id is not None and past.turn_id == self.turn_id
            )
            self.turn_id = past.turn_id
        identity = hash((engine.config.agent_id, past.role, past.text, past.mark))
        if self.muted or turn.dropped or identity in self.seen:
            self.report.reasons[turn.dropped or ("off_the_record" if self.muted else KNOWN)] += 1
        else:
            self.waiting.setdefault(engine, []).append(
                turn if author == turn.author else replace(turn, author=author)
            )
            self.waiting_passages += len(turn.passages)
            self.position += 1
        # Also when it was dropped: a fork may hold a reply without the prompt that put it off the record.
        self.seen.add(identity)
        if self.waiting_passages >= WRITE_SIZE:
            self.flush()

    def flush(self) -> None:
        for engine, turns in self.waiting.items():
            results = _would_store(engine, turns) if self.dry_run else _store(engine, turns)
            if any(results) and not self.dry_run:
                self.indexer.note_write(engine.config, results.count(True))
            for is_new in results:
                if is_new:
                    self.report.projects[engine.config.agent_id] += 1
                else:
                    self.report.reasons[KNOWN] += 1
        self.waiting, self.waiting_passages = {}, 0

    def _prepare(self, engine: Engine, past: PastTurn) -> Turn:
        return prepare(
            engine,
            past.text,
            role=past.role,
            source="import",
            session_id=past.session_id,
            turn_id=past.turn_id,
            at=past.at,
            position=self.position,
        )

    def _destination(self, place: Place) -> tuple[Engine, str]:
        """The project and the author that a hook would have found there."""
        engine, author, settings = self.here, self.here.config.author, self.here.config._settings
        if not settings.get("agent_id", text, "") and (found := _project_of(place)):
            engine = engine.sibling(found.id)
            engine.former_agent_id = found.former_id
        if not settings.get("author", text, "") and place.folder and is_folder(place.folder):
            author = project.author(Path(place.folder), os.environ)
        return engine if self.dry_run else ready(engine), author


def _project_of(place: Place) -> project.Project | None:
    if place.project and not (place.folder and is_folder(place.folder)):
        return project.Project(place.project)
    if place.folder is None:
        return None
    folder = Path(place.folder.encode(errors="backslashreplace").decode())
    return project.identify(folder) if folder.is_absolute() else project.Project(str(folder))


def _store(engine: Engine, turns: list[Turn]) -> list[bool]:
    results = store_turns(engine, turns)
    review_backlog.postpone(engine, list(dict.fromkeys(key for stored in results for key in stored.changed)))
    # Each eviction reads the whole project, so the cap is enforced at the end, and before only from afar.
    if engine.ledger.tally().live > engine.config.max_records + OVERSHOOT:
        evict(engine)
    return [bool(stored.changed) for stored in results]


def _would_store(engine: Engine, turns: list[Turn]) -> list[bool]:
    keys = [[key_of(turn.role, passage) for passage in turn.passages] for turn in turns]
    held = held_by(engine, {key for of_turn in keys for key in of_turn})
    results = []
    for turn, of_turn in zip(turns, keys, strict=True):
        said = Occurrence(turn.receipt, turn.at, turn.session_id, turn.turn_id, imported=True)
        results.append(any(is_news(held.get(key) or Entry(key), said) for key in of_turn))
    return results
