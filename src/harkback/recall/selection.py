"""From a ranking to the few memories that are worth a model's attention."""

from collections.abc import Collection, Iterator
from itertools import islice

from harkback.recall import tuning
from harkback.recall.index import Index
from harkback.recall.query import Query
from harkback.recall.ranking import Ranked
from harkback.recall.repeats import Gist, gist_of, repeats
from harkback.recall.traits import ENDS_ASKING, ONLY_ASKS

LONGEST_CHAIN = 50


def gate_value(ranked: list[Ranked], skipped: Collection[str] = ()) -> float:
    """How sure it is that something among the best bears on the query."""
    best = islice((item for item in ranked if item.key not in skipped), tuning.GATE_LOOKS_AT)
    return max((item.relevance for item in best), default=0.0)


def close_to_best(ranked: list[Ranked]) -> list[Ranked]:
    """Without the tail that is there only because the store has nothing better."""
    least = max((item.points for item in ranked), default=0) - tuning.MARGIN
    return [item for item in ranked if item.points >= least]


def with_answers(index: Index, ranked: list[Ranked], everything: list[Ranked], query: Query) -> list[Ranked]:
    """A past prompt that only asks is a pointer: its answer takes its place, and it follows."""
    if query.about_user:
        return ranked
    result: dict[str, Ranked] = {}
    for place, item in enumerate(ranked):
        answer = _answer_to(index, item, everything) if place < tuning.POINTERS else None
        if answer and index.rows["traits"][item.row] & ONLY_ASKS:
            result.setdefault(answer.key, _in_place_of(answer, item))
        result.setdefault(item.key, item)
        if answer and not place:
            result.setdefault(answer.key, _in_place_of(answer, item))
    return list(result.values())


def current_first(index: Index, ranked: list[Ranked], *, keep_superseded: bool) -> list[Ranked]:
    """Whatever has changed a memory goes before it, even if it does not match the query itself."""
    known = {item.key: item for item in ranked}
    result: dict[str, Ranked] = {}
    for item in ranked:
        chain = list(_changes_of(index, item.row))
        for row in chain[-1:]:
            (key,) = index.keys([row])
            result.setdefault(key, _in_place_of(known.get(key, Ranked(key, row, 0.0, {})), item))
        if keep_superseded or not (chain and index.rows["superseded_by"][item.row]):
            result.setdefault(item.key, item)
    return list(result.values())


def distinct(
    index: Index, ranked: list[Ranked], query: Query, skipped: Collection[str], count: int
) -> list[Ranked]:
    """The first `count` that are not skipped, and repeat neither each other nor a skipped one."""
    gists = [gist_of(index, item.row) for item in ranked[: 3 * count]]
    asked = frozenset(query.weights)
    told: list[Gist] = []
    chosen: list[Ranked] = []
    for place, item in enumerate(ranked):
        gist = gists[place] if place < len(gists) else gist_of(index, item.row)
        if item.key in skipped:
            told.append(gist)
        elif not any(repeats(gist, earlier, gists, asked) for earlier in told):
            told.append(gist)
            chosen.append(item)
            if len(chosen) == count:
                break
    return chosen


def _answer_to(index: Index, item: Ranked, everything: list[Ranked]) -> Ranked | None:
    if not (index.rows["user"][item.row] and index.rows["traits"][item.row] & (ONLY_ASKS | ENDS_ASKING)):
        return None
    turn_of, user = index.threads.rows["turn"], index.rows["user"]
    following = index.threads.turns["next"][turn_of[item.row]]
    return next(
        (other for other in everything if turn_of[other.row] == following and not user[other.row]), None
    )


def _changes_of(index: Index, row: int) -> Iterator[int]:
    """The rows that superseded or amended this one, and then each other."""
    seen = {row}
    while len(seen) < LONGEST_CHAIN:
        key = index.rows["superseded_by"][row] or index.rows["amended_by"][row]
        row = index.row_of.get(key.decode(), row)
        if row in seen:
            return
        seen.add(row)
        yield row


def _in_place_of(item: Ranked, other: Ranked) -> Ranked:
    """With the other's points, the difference being booked as context."""
    lift = max(other.points - item.points, 0.0)
    signals = item.signals | {"context": round(item.signals.get("context", 0.0) + lift, 4)}
    return item._replace(
        points=item.points + lift, signals=signals, relevance=max(item.relevance, other.relevance)
    )
