"""Turns that belong together: problem and fix, attempt and objection, value and update.

Everything here takes and gives rows of the index.
"""

import numpy as np

from harkback.learning.strength import DISCREDITED
from harkback.recall.index.index import Index
from harkback.recall.index.table import Array
from harkback.recall.index.threads import NO_TURN
from harkback.recall.index.traits import (
    ENDS_ASKING,
    OBJECTS,
    ONLY_ASKS,
    ORDERS,
    PERMITS,
    PROBLEM,
    REPORTS,
    REVISES,
)
from harkback.recall.vocabulary import ROUTINE
from harkback.text.terms import NUMERIC

ATTEMPTS = 4  # replies that are followed in search of the one that worked
TERSE = 16  # terms in a statement or an update that can be matched without reading either
SAME_SUBJECT = 0.5  # the share of a statement's words that its update has
LOOKED_AT = 50  # revisions, the newest
UPDATES = 2


def reply_to(index: Index, row: int) -> list[int]:
    """The passages of the assistant's reply to this prompt, in order."""
    if not index.rows["user"][row]:
        return []
    return _passages(index, _after(index, _turn(index, row)), user=False)


def is_unanswered(index: Index, row: int) -> bool:
    """Whether it is a prompt that only asks, and has no reply."""
    columns = index.rows
    return bool(columns["user"][row] and columns["traits"][row] & ONLY_ASKS) and not reply_to(index, row)


def reports_on_order(index: Index, row: int) -> bool:
    """Whether the user's turn before this passage only gave orders."""
    prompt = _passages(index, int(index.threads.turns["previous"][_turn(index, row)]), user=True)
    traits = index.rows["traits"][prompt]
    return bool(prompt) and bool((traits & (ORDERS | ENDS_ASKING | PROBLEM) == ORDERS).all())


def fix_for(index: Index, row: int) -> list[int]:
    """The passages of the first reply since this prompt that the user did not object to, or of the last."""
    reply = reply_to(index, row)
    for _ in range(ATTEMPTS):
        objection = _objection_to(index, reply[0]) if reply else None
        if objection is None or not (later := reply_to(index, objection)):
            break
        reply = later
    return reply


def corrections(index: Index, row: int) -> list[int]:
    """What the user said later that this memory would mislead without, oldest first."""
    if index.rows["note"][row] or index.rows["has_rules"][row]:
        return []
    objection = _objection_to(index, row)
    return list(dict.fromkeys([*([] if objection is None else [objection]), *_updates(index, row)]))


def objected(index: Index) -> Array:
    """For each row, whether it is a reply that the user's next prompt turned down."""
    columns, turn_of = index.rows, index.threads.rows["turn"]
    objecting = _turns_with(index, _has(index, OBJECTS) & (columns["part"] == 0))
    return objecting[index.threads.turns["next"][turn_of]] & ~columns["user"]


def one_offs(index: Index) -> Array:
    """For each row, whether it is leave that was given for once, or the report of having taken it."""
    columns, turn_of = index.rows, index.threads.rows["turn"]
    waiving = _has(index, PERMITS) & ~(columns["has_rules"] | columns["pinned"] | columns["note"])
    permitting = _turns_with(index, waiving & columns["user"])
    follows = permitting[index.threads.turns["previous"][turn_of]]
    return waiving & (columns["user"] | follows)


def _objection_to(index: Index, row: int) -> int | None:
    """The user's next prompt, if it objects. To undo a prompt it must share a word or a number with it."""
    columns = index.rows
    turn = _after(index, _turn(index, row))
    if columns["user"][row] and _passages(index, turn, user=False):
        turn = _after(index, turn)
    first = next(iter(_passages(index, turn, user=True)), None)
    if first is None or not columns["traits"][first] & OBJECTS:
        return None
    if not columns["user"][row]:
        return first
    if columns["part"][row] or columns["traits"][row] & (ENDS_ASKING | PROBLEM):
        return None
    named = _telling(index, first)
    # "No, undo that" names nothing, and so is about the prompt before it.
    return first if len(named) <= 1 or named & _telling(index, row) else None


def _updates(index: Index, row: int) -> list[int]:
    """The user's later, terse revisions of a terse statement."""
    columns, own = index.rows, _telling(index, row)
    if not own or columns["length"][row] > TERSE or columns["traits"][row] & (ENDS_ASKING | REPORTS):
        return []
    numbers = {term for term in own if term & NUMERIC}
    words = own - numbers
    revising = _has(index, REVISES) & ~_has(index, ENDS_ASKING) & (columns["length"] <= TERSE)
    revising &= columns["confidence"] >= min(columns["confidence"][row], DISCREDITED)

    def updates(other: int) -> bool:
        its = _telling(index, other)
        shared = len(words & its)
        if not numbers:
            is_stated = not columns["traits"][row] & ORDERS
            return is_stated and shared >= max(SAME_SUBJECT * len(words | its), 2) and bool(its - own)
        # "8 was too many, back to 4" names its subject by the old value alone.
        by_value = columns["last_session"][other] == columns["last_session"][row] and bool(numbers & its)
        is_same = by_value or shared >= max(SAME_SUBJECT * len(words), 1)
        return is_same and any(term & NUMERIC for term in its - own)

    holders = np.unique(index.postings.find(np.array(sorted(own), np.uint32), revising).row).tolist()
    later = [other for other in holders if time_of(index, other) > time_of(index, row)]
    later.sort(key=lambda other: (time_of(index, other), columns["key"][other]))
    return list(filter(updates, later[-LOOKED_AT:]))[-UPDATES:]


def _telling(index: Index, row: int) -> set[int]:
    return set(index.terms_of(row)) - ROUTINE


def time_of(index: Index, row: int) -> tuple[float, int]:
    """When it was last said, for ordering."""
    return index.rows["said_at"][row], index.rows["last_position"][row]


def _has(index: Index, trait: int) -> Array:
    return (index.rows["traits"] & trait > 0) & index.rows["alive"]


def _turns_with(index: Index, rows: Array) -> Array:
    turns = np.zeros(len(index.threads.turns), bool)
    turns[index.threads.rows["turn"][rows]] = True
    return turns


def _turn(index: Index, row: int) -> int:
    return int(index.threads.rows["turn"][row])


def _after(index: Index, turn: int) -> int:
    return int(index.threads.turns["next"][turn])


def _passages(index: Index, turn: int, *, user: bool) -> list[int]:
    if turn == NO_TURN:
        return []
    columns = index.rows
    rows = np.flatnonzero(index.threads.rows["turn"] == turn)
    rows = rows[columns["alive"][rows] & (columns["user"][rows] == user)]
    return rows[np.argsort(columns["part"][rows])].tolist()  # type: ignore[no-any-return]
