"""From a ranking to the few memories that are worth a model's attention."""

import math
from collections.abc import Collection, Mapping
from itertools import islice

from harkback.learning.strength import NEUTRAL_CONFIDENCE
from harkback.recall import tuning
from harkback.recall.index import Index
from harkback.recall.query import Query
from harkback.recall.ranking import Ranked
from harkback.recall.repeats import Gist, gist_of, repeats
from harkback.recall.traits import ENDS_ASKING, ONLY_ASKS
from harkback.recall.versions import versions_among
from harkback.recall.vocabulary import ROUTINE


def gate_value(ranked: list[Ranked], skipped: Collection[str] = ()) -> float:
    """How sure it is that something among the best bears on the query."""
    best = islice((item for item in ranked if item.key not in skipped), tuning.GATE_LOOKS_AT)
    return max((item.relevance for item in best), default=0.0)


def close_to_best(ranked: list[Ranked], store_size: int, slack: float = 0.0) -> list[Ranked]:
    """Without what is there only for want of anything better.

    A large store is likely to hold more on the same subject, so there a weaker match may follow the best.
    """
    best = max((item.fit for item in ranked if item.touches), default=0.0)
    margin = tuning.MARGIN + tuning.MARGIN_BY_SIZE * math.log10(store_size) + slack
    least = (
        0 if slack else tuning.FOLLOWING * gate_value(ranked) / (1 + store_size / tuning.FOLLOWING_HALVES_AT)
    )
    return [
        item
        for item in ranked
        if item.touches
        and item.relevance >= least
        and best - item.fit <= margin + tuning.RELEVANT_SLACK * (item.relevance >= tuning.GATE)
    ]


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


def without_echoes(index: Index, ranked: list[Ranked], query: Query) -> list[Ranked]:
    """A past prompt that only asks what this one asks tells the model nothing."""

    def echoes(item: Ranked) -> bool:
        if not (index.rows["user"][item.row] and index.rows["traits"][item.row] & ONLY_ASKS):
            return False
        return len(set(index.terms_of(item.row)) - query.weights.keys() - ROUTINE) <= tuning.ECHO_TERMS

    return [item for item in ranked if not echoes(item)]


def without_promises(index: Index, ranked: list[Ranked], rules: Collection[str]) -> list[Ranked]:
    """Beside a rule, the assistant's short "I will do that" only says it again."""
    turn_of, columns = index.threads.rows["turn"], index.rows
    longest_promise = {
        index.threads.turns["next"][turn_of[row]]: columns["length"][row] + tuning.PROMISE_TERMS
        for row in map(index.row_of.__getitem__, rules)
    }
    return [
        item
        for item in ranked
        if columns["user"][item.row]
        or columns["length"][item.row] > longest_promise.get(turn_of[item.row], -1)
    ]


def latest_figure_first(
    index: Index, ranked: list[Ranked], query: Query, worth: Mapping[int, float]
) -> list[Ranked]:
    """The versions of the figure that is asked for go first, the newest at the head."""
    named = query.identifiers.intersection(index.terms_of(ranked[0].row) if ranked else ())
    versions = {
        item.key: _in_place_of(item, ranked[0])
        for item in versions_among(index, ranked, query, worth)
        if named.issubset(index.terms_of(item.row))
    }
    return [*versions.values(), *(item for item in ranked if item.key not in versions)]


def current_first(index: Index, ranked: list[Ranked], *, keep_superseded: bool) -> list[Ranked]:
    """Whatever has changed a memory goes before it, even if it does not match the query itself."""
    known = {item.key: item for item in ranked}
    result: dict[str, Ranked] = {}
    for item in ranked:
        newest = _newest_change(index, item.row)
        if newest != item.row:
            (key,) = index.keys([newest])
            result.setdefault(key, _in_place_of(known.get(key, Ranked(key, newest, 0.0, {}, item.fit)), item))
        if keep_superseded or newest == item.row or not index.rows["superseded_by"][item.row]:
            result.setdefault(item.key, item)
    return list(result.values())


def newest_first(
    index: Index, ranked: list[Ranked], query: Query, worth: Mapping[int, float]
) -> list[Ranked]:
    """Of two memories that answer the query about equally, the later one is likelier to be true now."""
    if query.period or query.about_past or not worth:
        return ranked
    columns = index.rows
    held = {item.key: set(index.terms_of(item.row)) for item in ranked[: tuning.REORDERED]}
    matched = {key: terms & worth.keys() for key, terms in held.items()}

    def tells_of_another(later: str, earlier: str) -> bool:
        """It reads like the earlier one but for a name in the query: queue 2, where queue 1 was asked for."""
        lacking = matched[earlier] - matched[later] - ROUTINE - query.fragments
        alike = len(held[earlier] & held[later]) >= tuning.LOOK_ALIKE * len(held[earlier] | held[later])
        return bool(lacking) and (alike or not lacking.isdisjoint(query.identifiers))

    def outdates(later: Ranked, earlier: Ranked) -> bool:
        shared = sum(worth[term] for term in sorted(matched[earlier.key] & matched[later.key]))
        return (
            _time_of(index, later.row) > _time_of(index, earlier.row)
            and columns["user"][later.row] >= columns["user"][earlier.row]
            and not columns["traits"][later.row] & ONLY_ASKS
            and earlier.fit - later.fit <= tuning.SAME_ANSWER_MARGIN
            and _standing(later) >= _standing(earlier) - tuning.SAME_STANDING
            and shared > tuning.SAME_ANSWER_SHARE * sum(worth[term] for term in sorted(matched[earlier.key]))
            and not tells_of_another(later.key, earlier.key)
        )

    result: list[Ranked] = []
    for item in ranked[: tuning.REORDERED]:
        place = next((at for at, earlier in enumerate(result) if outdates(item, earlier)), len(result))
        result.insert(place, _in_place_of(item, result[place]) if place < len(result) else item)
    return result + ranked[tuning.REORDERED :]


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


def _newest_change(index: Index, row: int) -> int:
    """The end of the chain of memories that superseded or amended this one."""
    columns, seen = index.rows, set()
    while row not in seen:
        seen.add(row)
        if key := columns["superseded_by"][row]:
            row = index.row_of.get(key.decode(), row)
        elif key := columns["amended_by"][row]:
            later = index.row_of.get(key.decode(), row)
            # An amendment is only a guess, which feedback overrules.
            trusted = columns["confidence"][later] >= min(columns["confidence"][row], NEUTRAL_CONFIDENCE)
            row = later if trusted and columns["dismissals"][later] <= columns["dismissals"][row] else row
    return row


def _time_of(index: Index, row: int) -> tuple[float, int]:
    return index.rows["said_at"][row], index.rows["last_position"][row]


def _standing(item: Ranked) -> float:
    return item.signals.get("confidence", 0.0) + item.signals.get("strength", 0.0)


def _in_place_of(item: Ranked, other: Ranked) -> Ranked:
    """With the other's points, the difference being booked as context."""
    lift = max(other.points - item.points, 0.0)
    signals = item.signals | {"context": round(item.signals.get("context", 0.0) + lift, 4)}
    return item._replace(
        points=item.points + lift, signals=signals, relevance=max(item.relevance, other.relevance)
    )
