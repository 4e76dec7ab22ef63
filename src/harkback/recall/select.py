"""From a query to the few memories that are worth a model's attention. No store is read here."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from harkback.recall import exchanges, passes, tuning
from harkback.recall.encoder import Encoded
from harkback.recall.index.index import Index, name_hash
from harkback.recall.index.table import Array
from harkback.recall.passes import Pass, Setting
from harkback.recall.query.query import Query, prior_weight
from harkback.recall.rank.candidates import Candidates
from harkback.recall.rank.matching import Match
from harkback.recall.rank.ranking import Ranked, Scoring, rank, rank_by_standing
from harkback.recall.rank.standing import pushed
from harkback.recall.repeats import Gist, gist_of, repeats
from harkback.recall.rules import Cosines, Governing
from harkback.records.events import Verdict
from harkback.records.session import Session


@dataclass(frozen=True, slots=True)
class Reading:
    """The index, caught up, and a query made ready for it."""

    index: Index
    mode: str
    query: Query
    encoded: Encoded | None
    session: Session | None
    _matches: dict[object, Match] = field(default_factory=dict, init=False)

    def match(self, query: Query) -> Match:
        """The block, the notes and the brief share one, unless the index changes between them."""
        key = self.index.changes, self.index.vectors.count, *query.weights.items()
        if key not in self._matches:
            self._matches[key] = Match.of(self.index, query.weights, self.encoded)
        return self._matches[key]


@dataclass(frozen=True, slots=True)
class Choice:
    """What a prompt should be given, and what that was chosen from."""

    verdict: Verdict
    items: list[Ranked] = field(default_factory=list)
    pushes: list[str] = field(default_factory=list)
    rules: list[Governing] = field(default_factory=list)
    candidates: list[Ranked] = field(default_factory=list)
    gate: float = 0.0
    threshold: float = tuning.GATE
    is_terse: bool = False  # nobody asked for the items, so each gets little room
    worth: Mapping[int, float] = field(default_factory=dict)  # of the query's terms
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
    index, query = reading.index, in_context(reading)
    if not len(index):
        return Choice("empty")
    session = reading.session if suppress else None
    skipped = {*excluded, *(session.given if session else ())}
    said = _said(index, session)

    def is_new(key: str) -> bool:
        return key not in skipped and not said[index.row_of[key]]

    if reading.mode == "composite":
        enough = len(skipped) + count * tuning.CANDIDATES_PER_ITEM
        ranked = rank_by_standing(index, said | _withheld(reading), scoring, enough)
        choice = Choice("spoke", ranked, candidates=ranked, gate=1.0)
    elif query.is_small_talk:
        choice = Choice("small_talk")
    else:
        choice = _judged(shortlist(reading, query, count, suppress=suppress), scoring, skipped)

    setting = Setting(index, query, choice.candidates, choice.worth)
    worthy = _arranged(setting, choice.items, passes.FOR_A_PROMPT)
    known = {item.key for item in worthy if not is_new(item.key)}
    is_wanted = any(item.need >= tuning.SURELY_NEEDED for item in choice.items[: tuning.GATE_LOOKS_AT])
    is_asked = query.looks_back or query.reports_problem
    if keeps_notebook(index) and reading.mode != "composite":
        is_wanted = is_asked
    elif len(index) >= tuning.CROWDED and reading.mode != "composite":
        is_wanted &= is_asked or query.asks
    items = _distinct(index, worthy, query, known, count if is_wanted else min(count, tuning.ITEMS_IN_DOUBT))
    is_terse = len(index) >= tuning.CROWDED and not (is_wanted and (is_asked or query.is_question))
    return replace(
        choice,
        verdict="nothing_new" if choice.verdict == "spoke" and not items else choice.verdict,
        items=items,
        is_terse=is_terse and bool(items),
        rules=[rule for rule in choice.rules if is_new(rule.key)],
        pushes=list(filter(is_new, _pushes(index, scoring.now))),
    )


def look_up(reading: Reading, scoring: Scoring, count: int) -> list[Ranked]:
    """For a search: someone asked, so a weaker match will do, and repeats and old values are listed too."""
    index, query = reading.index, reading.query
    nothing = _said(index, None)
    if len(index) and reading.mode == "composite":
        ranked = rank_by_standing(index, nothing, scoring, count)
        return passes.current_first(Setting(index, query, ranked, {}), ranked)[:count]
    if not (len(index) and query.weights):
        return []
    found = _searched(reading, scoring, count, nothing)
    if found and exchanges.is_unanswered(index, found[0].row):
        # An agent searches in the words of the prompt that it is answering, which outshines all else.
        asking = np.arange(len(nothing)) == found[0].row
        return [*_searched(reading, scoring, count, asking), found[0]][:count]
    return found


def _searched(reading: Reading, scoring: Scoring, count: int, hidden: Array) -> list[Ranked]:
    index, query = reading.index, reading.query
    found = Candidates(index, query, reading.match(query), hidden, hidden, count)
    ranked = rank(found, scoring)
    if _relevance(ranked) < tuning.SEARCH_GATE and not found.keywords.is_whole():
        return []
    setting = Setting(index, query, ranked, found.keywords.worth_by_term())
    worthy = _close_to_best(ranked, len(index), tuning.SEARCH_SLACK)
    return _arranged(setting, worthy, passes.FOR_A_SEARCH)[:count]


def shortlist(reading: Reading, query: Query, count: int = 0, *, suppress: bool = True) -> Candidates:
    """The candidates for a prompt."""
    said = _said(reading.index, reading.session if suppress else None)
    enough = count * tuning.CANDIDATES_PER_ITEM
    return Candidates(reading.index, query, reading.match(query), said, _withheld(reading), enough)


def keeps_notebook(index: Index) -> bool:
    """Whether there are so many notes that what lasts is likely to be among them."""
    return bool((index.rows["note"] & index.rows["alive"]).sum() >= tuning.NOTEBOOK)


def in_context(reading: Reading) -> Query:
    """A short follow-up borrows the terms of the session's last prompt."""
    index, query, session = reading.index, reading.query, reading.session
    if not (session and query.is_follow_up):
        return query
    columns = index.rows
    rows = np.flatnonzero(
        (columns["last_session"] == name_hash(session.id)) & columns["user"] & columns["alive"]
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


def _judged(found: Candidates, scoring: Scoring, skipped: Collection[str]) -> Choice:
    """Rank the candidates, and keep the best if they pass the gate."""

    def best(scores: Array) -> str | None:
        scores = scores[found.rows]
        return found.index.keys([found.rows[scores.argmax()]])[0] if scores.any() else None

    ranked = rank(found, scoring)
    worthy = _close_to_best(ranked, len(found.index))
    if not found.query.asks and len(found.index) >= tuning.CROWDED:
        worthy = [item for item in worthy if item.is_named]
    gate = _gate_value(item for item in worthy if item.key not in skipped)
    least = tuning.SURELY_NEEDED if keeps_notebook(found.index) else tuning.GATE
    is_known = _gate_value(worthy) >= least
    return Choice(
        "spoke" if gate >= least else "nothing_new" if is_known else "below_gate",
        items=worthy if gate >= least else [],
        rules=found.index.rules.governing(found.query.text, _cosines(found)),
        candidates=ranked,
        gate=gate,
        threshold=least,
        worth=found.keywords.worth_by_term(),
        best_by_keywords=best(found.keywords.scores),
        best_by_vectors=best(found.meaning.scores) if found.meaning else None,
    )


def _arranged(setting: Setting, ranked: list[Ranked], steps: Iterable[Pass]) -> list[Ranked]:
    for step in steps:
        ranked = step(setting, ranked)
    return ranked


def _withheld(reading: Reading) -> Array:
    """Notes and lessons, which have their own ways in, and leave given for once unless it is asked about."""
    columns = reading.index.rows
    withheld: Array = columns["lesson"] | columns["note"]
    return withheld if reading.query.looks_back else withheld | reading.index.derived(exchanges.one_offs)


def _said(index: Index, session: Session | None) -> Array:
    """The rows that the session itself said since its last reset."""
    columns = index.rows
    said = np.zeros(len(columns), bool)
    if session:
        hashed, (reset_at, reset_position) = name_hash(session.id), session.reset_at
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


def _gate_value(ranked: Iterable[Ranked]) -> float:
    """How sure it is that something among the best both bears on the prompt and is called for."""
    return max((min(item.relevance, item.need) for item in islice(ranked, tuning.GATE_LOOKS_AT)), default=0.0)


def _relevance(ranked: list[Ranked]) -> float:
    return max((item.relevance for item in ranked[: tuning.GATE_LOOKS_AT]), default=0.0)


def _close_to_best(ranked: list[Ranked], store_size: int, slack: float = 0.0) -> list[Ranked]:
    """Without what is there only for want of anything better.

    A large store is likely to hold more on the same subject, so there a weaker match may follow the best.
    """
    best = max((item.fit for item in ranked if item.touches), default=0.0)
    margin = tuning.MARGIN + tuning.MARGIN_BY_SIZE * math.log10(store_size) + slack
    least = (
        0 if slack else tuning.FOLLOWING * _relevance(ranked) / (1 + store_size / tuning.FOLLOWING_HALVES_AT)
    )
    return [
        item
        for item in ranked
        if item.touches
        and item.relevance >= least
        and best - item.fit <= margin + tuning.RELEVANT_SLACK * (item.relevance >= tuning.GATE)
    ]


def _distinct(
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
    # One whose correction found no room would mislead.
    shown = {*skipped, *(item.key for item in chosen)}
    cut = {item.key for item in ranked[place + 1 :]} - shown if chosen else set()
    return [item for item in chosen if cut.isdisjoint(item.corrections)]
