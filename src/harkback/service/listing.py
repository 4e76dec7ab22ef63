"""Looking through a project in one pass, for a caller that keeps no catalog."""

import heapq
from collections.abc import Iterator
from operator import itemgetter

from harkback.records.memory import Memory
from harkback.service.catalog import Card, Catalog
from harkback.service.catalog_filter import Filter
from harkback.service.engine import Engine


def newest(engine: Engine, wanted: Filter, limit: int | None) -> list[Memory]:
    """The last said first. With a limit, only that many are held at a time."""

    def matches() -> Iterator[tuple[Card, Memory]]:
        for page in _live_pages(engine):
            for card in wanted.keep([Card.of(memory) for memory in page.values()]):
                yield card, page[card.key]

    def work() -> list[Memory]:
        by_card = itemgetter(0)
        if limit is None:
            found = sorted(matches(), key=by_card, reverse=True)
        else:
            found = heapq.nlargest(limit, matches(), by_card)
        return list({card.key: memory for card, memory in found}.values())  # a scan may meet an entry twice

    return engine.guarded("list", [], work)


def conversation(engine: Engine, key: str) -> list[Memory]:
    """A live memory, among what was said just before and after it."""

    def work() -> list[Memory]:
        if not (memory := engine.ledger.memories([key]).get(key)):
            return []
        said = {key: memory} | {
            other.key: other
            for page in (_live_pages(engine) if memory.session_id else ())
            for other in page.values()
            if any(occurrence.session_id == memory.session_id for occurrence in other.occurrences)
        }
        catalog = Catalog()
        catalog.apply(list(said.values()), (), {})
        return [said[key] for key in catalog.around(memory)]

    return engine.guarded("list", [], work)


def _live_pages(engine: Engine) -> Iterator[dict[str, Memory]]:
    return ({entry.key: entry.live for entry in page if entry.live} for page in engine.ledger.pages())
