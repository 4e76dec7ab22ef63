"""What is done to the ranked list by hand, where one memory's place depends on another.

Each pass takes the list and returns a new one. `python -m benchmarks recall` shows what each is worth.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from harkback.learning.strength import NEUTRAL_CONFIDENCE
from harkback.recall import exchanges, tuning
from harkback.recall.index.index import Index
from harkback.recall.index.traits import (
    AGREES,
    COMMAND,
    ENDS_ASKING,
    ONLY_ASKS,
    ORDERS,
    POINTS,
    PROBLEM,
    REPORTS,
    REVISES,
    TELLS_OF_DEED,
)
from harkback.recall.query.query import Query
from harkback.recall.rank.ranking import Ranked
from harkback.recall.versions import versions_among
from harkback.recall.vocabulary import FILLERS, ROUTINE

# A memory that takes another's place is given the other's points. The difference is shown under these names.
ANSWER, NEWER = "answer", "newer"


@dataclass(frozen=True, slots=True)
class Setting:
    """What a pass may look at besides the list."""

    index: Index
    query: Query
    candidates: list[Ranked]  # all of them, best first
    worth: Mapping[int, float]  # of the query's terms

    def ranked(self, row: int, beside: Ranked) -> Ranked:
        """The candidate in this row, or one without points of its own."""
        known = (item for item in self.candidates if item.row == row)
        return next(known, Ranked(self.index.keys([row])[0], row, 0.0, {}, beside.fit, beside.relevance))

    def has(self, item: Ranked, traits: int) -> bool:
        return bool(self.index.rows["traits"][item.row] & traits)

    def own_terms(self, row: int) -> set[int]:
        """The terms with which a memory tells more than the prompt does."""
        return set(self.index.terms_of(row)) - self.query.weights.keys() - ROUTINE


Pass = Callable[[Setting, list[Ranked]], list[Ranked]]


def with_answers(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """A past question gives way to its answer, and a past problem is followed by its fix."""
    query, result = setting.query, dict[str, Ranked]()
    for place, item in enumerate(ranked):
        is_same_problem = query.reports_problem and setting.has(item, PROBLEM)
        is_leading = place < tuning.POINTERS and not query.about_user
        answer = (
            _answer_to(setting, item) if is_leading or (is_same_problem and not query.about_past) else None
        )
        if answer and setting.has(item, ONLY_ASKS):
            result.setdefault(answer.key, answer)
        result.setdefault(item.key, item)
        if answer and (is_same_problem or not place):
            result.setdefault(answer.key, answer)
    return list(result.values())


def without_chores(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """Leave out a past prompt that only asks the same, and "committed" unless that is asked about."""

    def is_chore(item: Ranked) -> bool:
        if not setting.index.rows["user"][item.row]:
            return setting.has(item, REPORTS) and not setting.query.is_question
        only_asks = ONLY_ASKS if setting.query.is_question else ONLY_ASKS | ORDERS
        return setting.has(item, only_asks) and len(setting.own_terms(item.row)) <= setting.has(
            item, ONLY_ASKS
        )

    return [item for item in ranked if not is_chore(item)]


def without_old_orders(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """To a prompt that asks nothing, an old order is no help, unless it is meant to last or went wrong.

    To a bare chore, nor is the report on one.
    """
    index, columns = setting.index, setting.index.rows
    is_chore = setting.query.is_chore

    def is_old_order(item: Ranked) -> bool:
        # It leans on what was on the screen, and says nothing or next to nothing of its own.
        little = is_chore and setting.has(item, POINTS)
        leans = setting.has(item, POINTS | AGREES) and len(setting.own_terms(item.row) - FILLERS) <= little
        if leans or columns["length"][item.row] <= 1:
            return True
        is_order = setting.has(item, COMMAND | ORDERS | ONLY_ASKS) and not columns["rule_likeness"][item.row]
        is_one_of_many = is_chore or len(index) >= tuning.CROWDED
        return is_order and is_one_of_many and not exchanges.corrections(index, item.row)

    def is_old_work(item: Ranked) -> bool:
        if columns["user"][item.row]:
            return is_old_order(item)
        return is_chore and (setting.has(item, TELLS_OF_DEED) or exchanges.reports_on_order(index, item.row))

    if setting.query.asks:
        return ranked
    return [item for item in ranked if not is_old_work(item)]


def latest_figure_first(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """The versions of the figure that is asked for go first, the newest at the head."""
    index, query = setting.index, setting.query
    named = query.identifiers.intersection(index.terms_of(ranked[0].row) if ranked else ())
    versions = {
        item.key: _in_place_of(item, ranked[0], NEWER)
        for item in versions_among(index, setting.candidates if ranked else [], query, setting.worth)
        if named.issubset(index.terms_of(item.row))
    }
    return [*versions.values(), *(item for item in ranked if item.key not in versions)]


def current_first(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """Whatever has changed a memory goes before it, even if it does not match the query itself."""
    result: dict[str, Ranked] = {}
    for item in ranked:
        newest = setting.ranked(_newest_change(setting.index, item.row), item)
        if newest.row != item.row:
            result.setdefault(newest.key, _in_place_of(newest, item, NEWER))
        result.setdefault(item.key, item)
    return list(result.values())


def without_superseded(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """A memory that was replaced comes only if the prompt asks how things used to be."""
    index = setting.index

    def is_replaced(row: int) -> bool:
        return bool(index.rows["superseded_by"][row]) and _newest_change(index, row) != row

    return [item for item in ranked if setting.query.about_past or not is_replaced(item.row)]


def newest_first(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """Of two memories that answer the query about equally, the later one is likelier to be true now."""
    index, query, worth = setting.index, setting.query, setting.worth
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
            exchanges.time_of(index, later.row) > exchanges.time_of(index, earlier.row)
            and columns["user"][later.row] >= columns["user"][earlier.row]
            and not setting.has(later, ONLY_ASKS)
            and earlier.fit - later.fit <= tuning.SAME_ANSWER_MARGIN
            and _standing(later) >= _standing(earlier) - tuning.SAME_STANDING
            and shared > tuning.SAME_ANSWER_SHARE * sum(worth[term] for term in sorted(matched[earlier.key]))
            and not tells_of_another(later.key, earlier.key)
        )

    result: list[Ranked] = []
    for item in ranked[: tuning.REORDERED]:
        place = next((at for at, earlier in enumerate(result) if outdates(item, earlier)), len(result))
        result.insert(place, _in_place_of(item, result[place], NEWER) if place < len(result) else item)
    return result + ranked[tuning.REORDERED :]


def with_corrections(setting: Setting, ranked: list[Ranked]) -> list[Ranked]:
    """A value comes after its terse update, and an attempt is followed by the objection to it."""
    result: dict[str, Ranked] = {}
    for item in ranked[: tuning.CORRECTED]:
        later = [setting.ranked(row, item) for row in exchanges.corrections(setting.index, item.row)]
        for update in reversed(later):
            if setting.has(update, REVISES):
                result.setdefault(update.key, _in_place_of(update, item, NEWER))
        result.setdefault(item.key, item._replace(corrections=tuple(each.key for each in later)))
        for objection in later:
            result.setdefault(objection.key, _in_place_of(objection, item, NEWER))
    return [*result.values(), *(item for item in ranked if item.key not in result)]


FOR_A_PROMPT: tuple[Pass, ...] = (
    with_answers,
    without_chores,
    without_old_orders,
    latest_figure_first,
    current_first,
    without_superseded,
    newest_first,
    with_corrections,
)
FOR_A_SEARCH: tuple[Pass, ...] = (
    with_answers,
    latest_figure_first,
    current_first,
    newest_first,
    with_corrections,
)


def _answer_to(setting: Setting, item: Ranked) -> Ranked | None:
    """The best passage of the reply that settled a question or a problem, if it says anything."""
    index = setting.index
    if not setting.has(item, ONLY_ASKS | ENDS_ASKING | PROBLEM):
        return None
    reply = (exchanges.fix_for if setting.has(item, PROBLEM) else exchanges.reply_to)(index, item.row)
    if not reply:
        return None
    answer = next((each for each in setting.candidates if each.row in reply), setting.ranked(reply[0], item))
    says_more = setting.own_terms(answer.row).difference(index.terms_of(item.row))
    is_asked = setting.has(item, ONLY_ASKS | ENDS_ASKING)
    return _in_place_of(answer, item, ANSWER) if is_asked or len(says_more) >= tuning.FIX_TERMS else None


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


def _standing(item: Ranked) -> float:
    return item.signals.get("confidence", 0.0) + item.signals.get("strength", 0.0)


def _in_place_of(item: Ranked, other: Ranked, reason: str) -> Ranked:
    lift = other.points - item.points
    item = item._replace(relevance=max(item.relevance, other.relevance))
    if lift <= 0:
        return item
    signals = item.signals | {reason: round(item.signals.get(reason, 0.0) + lift, 4)}
    return item._replace(points=other.points, signals=signals)
