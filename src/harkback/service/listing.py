"""Looking through a project without a query."""

import heapq
from collections.abc import Callable

from harkback.records.memory import Memory
from harkback.service.memory_service import MemoryService


def newest(service: MemoryService, limit: int | None, wanted: Callable[[Memory], bool]) -> list[Memory]:
    """Live memories, the last said first. With a limit, only that many are held at a time."""
    engine = service._engine

    def order(memory: Memory) -> tuple[float, int, int]:
        return memory.said_at, memory.position, -memory.part

    def work() -> list[Memory]:
        live = (entry.live for page in engine.ledger.pages() for entry in page if entry.live)
        kept = filter(wanted, live)
        found = sorted(kept, key=order, reverse=True) if limit is None else heapq.nlargest(limit, kept, order)
        return list({memory.key: memory for memory in found}.values())  # a scan may meet an entry twice

    return engine.guarded("list", [], work)
