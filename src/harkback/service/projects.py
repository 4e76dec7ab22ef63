"""The projects in a store, and merging one into another."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from harkback.errors import ConflictError, HarkbackError
from harkback.service import review_backlog
from harkback.service.burial import in_writes
from harkback.service.engine import Engine
from harkback.service.settling import settle
from harkback.service.tick import evict
from harkback.store.ledger import Ledger
from harkback.store.protocol import Batch
from harkback.transfer.combining import keeping
from harkback.transfer.receiving import copy_vectors, pages, receive

if TYPE_CHECKING:
    from harkback.service.memory_service import MemoryService


def list_projects(service: MemoryService) -> list[dict[str, object]]:
    engine = service._engine

    def work() -> list[dict[str, object]]:
        store = engine.ledger.store
        tallies = {agent_id: store.tally(agent_id) for agent_id in store.agents()}
        return [
            {"agent_id": agent_id, "memories": tally.live, "buried": tally.buried}
            for agent_id, tally in tallies.items()
        ]

    return engine.guarded("projects", [], work)


def merge_projects(service: MemoryService, source_id: str, target_id: str) -> int:
    engines = {engine.config.agent_id: engine for engine in every_project(service._engine)}
    if source_id not in engines:
        raise HarkbackError(f"there is no project {source_id!r}", fix="`harkback projects` lists them.")
    if not target_id.strip():
        raise HarkbackError("the project to merge into needs a name")
    source, target = engines[source_id], service._engine.sibling(target_id.strip())
    # Which of two statements is the later was never asked while they lay apart.
    strangers = _live_keys(source.ledger) if target.ledger.tally().live else []
    moved = merge(source.ledger, target.ledger)
    source.retriever.scrub()
    for keys in in_writes(strangers):
        review_backlog.postpone(target, keys)
    review_backlog.finish_if_short([target])
    evict(target)
    return moved


def ready(engine: Engine) -> Engine:
    """For a command that moves data: with nothing left waiting in the spool."""
    require_enabled(engine)
    settle(engine)
    return engine


def require_enabled(engine: Engine) -> None:
    if not engine.enabled:
        raise HarkbackError("memory is switched off", fix="Check the `enabled` setting (HARKBACK_ENABLED).")


def every_project(engine: Engine) -> list[Engine]:
    return [ready(engine.sibling(agent_id)) for agent_id in ready(engine).ledger.store.agents()]


def merge(source: Ledger, target: Ledger) -> int:
    """Move every entry, and return how many memories, live or buried, were among them.

    An entry leaves the source only once the target has it, so an interrupted merge loses nothing.
    """
    if source.agent_id == target.agent_id:
        raise HarkbackError("a project cannot be merged into itself")
    moved: set[str] = set()
    unsettled = True
    while unsettled:  # until a pass finds nothing: the source may be in use
        unsettled = False
        for entries in pages(source):
            unsettled = True
            receive(target, entries, keeping)
            keys = [entry.key for entry in entries]
            copy_vectors(source, target, keys, source.store.models(source.agent_id))
            with suppress(ConflictError):
                source.store.write(source.agent_id, Batch(source.clock(), removals=entries))
            moved.update(entry.key for entry in entries if entry.memory)
    return len(moved)


def _live_keys(ledger: Ledger) -> list[str]:
    """In the order in which they were said."""
    said = {(entry.live.said_at, entry.key) for page in ledger.pages() for entry in page if entry.live}
    return [key for _, key in sorted(said)]
