"""One query against the index: what to inject, or what a search lists. No store is read here."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from harkback.recall import selection, tuning
from harkback.recall.candidates import Candidates
from harkback.recall.encoder import Encoded
from harkback.recall.index import Index, session_hash
from harkback.recall.query import Query, prior_weight
from harkback.recall.ranking import Ranked, Scoring, rank, rank_by_standing
from harkback.recall.rules import Cosines, Governing
from harkback.recall.standing import pushed
from harkback.recall.table import Array
from harkback.records.session import Session


@dataclass(frozen=True, slots=True)
class Reading:
    """The index, caught up, and a query made ready for it."""

    index: Index
    mode: str
    query: Query
    encoded: Encoded | None
    session: Session | None


@dataclass(slots=True)
class Choice:
    items: list[Ranked] = field(default_factory=list)
    pushes: list[str] = field(default_factory=list)
    rules: list[Governing] = field(default_factory=list)
    candidates: list[Ranked] = field(default_factory=list)
    gate: float = 0.0
    worth: dict[int, float] = field(default_factory=dict)  # of the query's terms
    best_by_keywords: str | None = None
    best_by_vectors: str | None = None

    def keys(self, max_items: int, max_rules: int) -> set[str]:
        """The memories that a block may need."""
        rules = self.rules[: max_rules + max_items]
        return {
            *(item.key for item in self.items),
            *self.pushes[: 2 * max_items],
            *(rule.key for rule in rules),
        }


def choose(
    reading: Reading, scoring: Scoring, count: int, excluded: Collection[str], *, suppress: bool
) -> Choice:
    """`suppress` leaves out what the session was given or has said."""
    index, query, session = reading.index, _in_context(reading), reading.session
    choice = Choice()
    if not len(index):
        return choice
    skipped = {*excluded, *(session.given if session and suppress else ())}
    said = _said(index, session if suppress else None)
    if reading.mode == "composite":
        choice.candidates = rank_by_standing(
            index, said, scoring, len(skipped) + count * tuning.CANDIDATES_PER_ITEM
        )
        choice.gate, worthy = 1.0, choice.candidates
    elif query.is_small_talk:
        worthy = []
    else:
        found = Candidates(index, query, reading.encoded, said, count * tuning.CANDIDATES_PER_ITEM)
        choice.candidates = rank(found, scoring)
        _describe(choice, found)
        choice.rules = index.rules.governing(query.text, _cosines(found))
        worthy = selection.close_to_best(choice.candidates, len(index))
        choice.gate = selection.gate_value(worthy, skipped)
        worthy = selection.with_answers(index, worthy, choice.candidates, query) * (
            choice.gate >= tuning.GATE
        )

    def is_new(key: str) -> bool:
        return key not in skipped and not said[index.row_of[key]]

    worthy = selection.without_echoes(index, worthy, query)
    worthy = selection.without_promises(index, worthy, [rule.key for rule in choice.rules])
    worthy = selection.latest_figure_first(index, worthy, query, choice.worth)
    worthy = selection.current_first(index, worthy, keep_superseded=query.about_past)
    worthy = selection.newest_first(index, worthy, query, choice.worth)
    known = {item.key for item in worthy if not is_new(item.key)}
    choice.items = selection.distinct(index, worthy, query, known, count)
    choice.rules = [rule for rule in choice.rules if is_new(rule.key)]
    choice.pushes = list(filter(is_new, _pushes(index, scoring.now)))
    return choice


def look_up(reading: Reading, scoring: Scoring, count: int) -> list[Ranked]:
    """For a search: someone asked, so a weaker match will do, and repeats and old values are listed too."""
    index, query = reading.index, reading.query
    if not len(index):
        return []
    worth: dict[int, float] = {}
    if reading.mode == "composite":
        ranked = rank_by_standing(index, _said(index, None), scoring, count)
    elif query.weights:
        found = Candidates(index, query, reading.encoded, count=count)
        everything, worth = rank(found, scoring), found.keywords.worth_by_term()
        if selection.gate_value(everything) < tuning.SEARCH_GATE and not found.keywords.is_whole():
            return []
        ranked = selection.with_answers(
            index, selection.close_to_best(everything, len(index), tuning.SEARCH_SLACK), everything, query
        )
    else:
        return []
    ranked = selection.latest_figure_first(index, ranked, query, worth)
    ranked = selection.current_first(index, ranked, keep_superseded=True)
    return selection.newest_first(index, ranked, query, worth)[:count]


def _said(index: Index, session: Session | None) -> Array:
    """The rows that the session itself said since its last reset."""
    columns = index.rows
    said = np.zeros(len(columns), bool)
    if session:
        hashed, (reset_at, reset_position) = session_hash(session.id), session.reset_at
        for of, at, position in (
            ("session", "created_at", "position"),
            ("last_session", "said_at", "last_position"),
        ):
            rows = np.flatnonzero(columns[of] == hashed)
            times = columns[at][rows]
            said[rows] |= (times > reset_at) | (
                (times == reset_at) & (columns[position][rows] >= reset_position)
            )
    return said


def _in_context(reading: Reading) -> Query:
    """A short follow-up borrows the terms of the session's last prompt."""
    index, query, session = reading.index, reading.query, reading.session
    if not (session and query.is_follow_up):
        return query
    columns = index.rows
    rows = np.flatnonzero(
        (columns["last_session"] == session_hash(session.id)) & columns["user"] & columns["alive"]
    )
    if len(rows):
        last = rows[
            np.lexsort((columns["key"][rows], columns["part"][rows], -columns["last_position"][rows]))[0]
        ]
        earlier = index.terms_of(last)
    else:
        earlier = list(session.recent[-1].prompt_terms) if session.recent else []
    borrowed = {
        term: tuning.EARLIER_PROMPT_TERM * prior_weight(term)
        for term in earlier[: tuning.EARLIER_PROMPT_TERMS]
        if term not in query.weights
    }
    if query.weights or not borrowed:
        return replace(query, weights=query.weights | borrowed)
    # "What was it before?" is the last prompt over again.
    weights = {term: prior_weight(term) for term in borrowed}
    return replace(query, weights=weights, sentences=[list(weights)], is_small_talk=False)


def _pushes(index: Index, now: float) -> list[str]:
    rows, columns = pushed(index.rows, now), index.rows
    return index.keys(
        rows[np.lexsort((columns["key"][rows], -columns["said_at"][rows], -columns["importance"][rows]))]
    )


def _cosines(found: Candidates) -> Cosines | None:
    if not (meaning := found.meaning):
        return None
    index = found.index
    return lambda keys: (
        (index.vectors.of([index.row_of[key] for key in keys]) @ meaning.plain).round(4).tolist()
    )


def _describe(choice: Choice, found: Candidates) -> None:
    def best(scores: Array) -> str | None:
        scores = scores[found.rows]
        return found.index.keys([found.rows[scores.argmax()]])[0] if scores.any() else None

    choice.worth = found.keywords.worth_by_term()
    choice.best_by_keywords = best(found.keywords.scores)
    choice.best_by_vectors = best(found.meaning.scores) if found.meaning else None
