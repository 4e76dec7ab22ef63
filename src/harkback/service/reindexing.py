"""Building a project's index anew."""

from collections.abc import Callable

from harkback.config import uses_model
from harkback.errors import HarkbackError
from harkback.recall.encoder import fetch_model
from harkback.service import review_backlog
from harkback.service.memory_service import MemoryService


def get_model(service: MemoryService) -> str | None:
    """Download the model if it is wanted and absent. Returns what stood in the way, if anything."""
    try:
        if uses_model(service.config):
            fetch_model(service.config.model)
    except HarkbackError as error:
        return str(error)
    return None


def reindex(service: MemoryService, progress: Callable[[], None]) -> int:
    """Also fills in missing vectors, and reviews what an import left. Returns the number of memories."""
    engine = service._engine

    def work() -> int:
        engine.retriever.reindex()
        while engine.retriever.work() or review_backlog.step(engine, review_backlog.AT_ONCE):
            progress()
        return engine.ledger.tally().live

    return engine.guarded("reindex", 0, work)
