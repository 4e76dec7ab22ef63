"""A close look at the candidates: what the features are made of. Each array has one item per candidate."""

from functools import cached_property

import numpy as np

from harkback.recall import exchanges, tuning
from harkback.recall.index import traits
from harkback.recall.index.table import Array, best_by_group
from harkback.recall.rank.candidates import Candidates
from harkback.recall.rank.matching import VectorMatch
from harkback.records.memory import DAY
from harkback.text.terms import NUMERIC, RESERVED_IDS

# The turns around a candidate, as rows of `Closeup.around`.
OWN, BEFORE, AFTER, TWO_BEFORE = range(4)


class Closeup:
    def __init__(self, found: Candidates) -> None:
        self.found, self.query, self.keywords = found, found.query, found.keywords
        self.index, self.rows = index, rows = found.index, found.rows
        self.user = self.column("user")
        self._traits = self.column("traits")
        self.passage_score = self.keywords.scores[rows] / max(float(self.keywords.scores.max()), 1e-9)

        turn_of, turns = index.threads.rows["turn"], index.threads.turns
        turn = turn_of[rows]
        before = turns["previous"][turn]
        self.around = np.stack((turn, before, turns["next"][turn], turns["previous"][before]))
        scores, self.in_turn, self.turn_length = self.keywords.of_groups(turn_of, self.around, len(turns))
        self.turn_score = scores / max(scores.max(), 1e-9)
        # 1 in a chat of short lines, which lean on their neighbours; 0 among long turns, which do not.
        self.chatty = 1 / (1 + (self.turn_length.max(axis=0) / tuning.CHATTY_LENGTH) ** 2)

        known = self.keywords.worth * (self.keywords.holders > 0)
        self.share = known / max(known.sum(), 1e-9)  # of each term in what can be matched at all
        self._sequence = index.sequences(rows)
        self._sizes = self.column("size")
        self._owner = np.repeat(np.arange(len(rows)), self._sizes)
        self._place = self.keywords.places(self._sequence)
        self.held = self._terms_by(self._owner, self._place, len(rows))

    def column(self, name: str) -> Array:
        column: Array = self.index.rows[name][self.rows]
        return column

    def has(self, trait: int) -> Array:
        return self._traits & trait > 0

    def covered(self, terms: Array) -> Array:
        """The share of the query that these terms make up."""
        return terms @ self.share  # type: ignore[no-any-return]

    @cached_property
    def answers(self) -> Array:
        """Whether the turn before ends in a question or a request."""
        return self._follows(self.index.rows["traits"] & traits.ENDS_ASKING > 0)

    @cached_property
    def replies_to_user(self) -> Array:
        """One note of the assistant's after another is no reply."""
        return self._follows(self.index.rows["user"]) & ~self.user

    @cached_property
    def same_problem(self) -> Array:
        """Whether the query reports a failure, and this is such a report too or the reply to one."""
        if not self.query.reports_problem:
            return np.zeros(len(self.rows), bool)
        follows_one = self._follows(self.index.rows["traits"] & traits.PROBLEM > 0)
        return np.where(self.user, self.has(traits.PROBLEM), follows_one)

    @cached_property
    def objected(self) -> Array:
        return self.index.derived(exchanges.objected).take(self.rows)

    @cached_property
    def recency(self) -> Array:
        said_at = self.column("said_at")
        return np.asarray(1 / (1 + (said_at.max() - said_at) / DAY))

    @cached_property
    def in_period(self) -> Array:
        return self.found.in_period(self.rows)

    @cached_property
    def window(self) -> Array:
        """How much of the query the turns around cover together."""
        return self.covered(np.logical_or.reduce(self.in_turn))

    @cached_property
    def session_score(self) -> Array:
        threads = self.index.threads
        session_of = threads.rows["session"]
        scores = self.keywords.of_groups(session_of, session_of[self.rows], threads.session_count)[0]
        return scores / max(scores.max(), 1e-9)

    def best_sentence(self, mark: int = 0) -> Array:
        """How much of the query a single sentence covers, among those with this mark."""
        marks, owners, covered = self._sentences
        return best_by_group(owners, covered * (marks & mark == mark), len(self.rows))

    def in_phrases(self) -> Array:
        """The terms that stand beside the same term as in the query."""
        left, right = self._place[:-1], self._place[1:]
        at = np.flatnonzero((np.abs(right - left) == 1) & (np.maximum(left, right) < len(self.share)))
        at = np.concatenate((at, at + 1))
        return self._terms_by(self._owner[at], self._place[at], len(self.rows))

    def completed(self) -> Array:
        """How much more of the query the turn before holds.

        Nothing, if this only reads like that one: queue 2 after queue 1, where queue 1 was asked for.
        """
        own, before = self.in_turn[OWN], self.in_turn[BEFORE]
        is_alike = ~(own & ~before).any(axis=1) & (2 * own.sum(axis=1) > before.sum(axis=1)) & ~self.answers
        return np.where(is_alike, 0.0, self.covered(before & ~own))

    def first_to_hold(self) -> Array:
        """The terms that the user had not yet said in its session, among the candidates."""
        session, position = self.column("session"), self.column("position")
        earlier = (session[:, None] == session) & (position[:, None] > position) & self.user
        return self.held & ~(earlier @ self.held)  # type: ignore[no-any-return]

    def opens_with_term(self) -> Array:
        """A passage's first word tends to be its subject, or its speaker."""
        starts = np.cumsum(self._sizes) - self._sizes
        first = np.append(self._place, len(self.share))[starts]
        opens: Array = (first < len(self.share)) & (self._sizes > 0)
        return opens

    @property
    def meaning(self) -> VectorMatch:
        assert self.found.meaning, "only the hybrid mode has weights for vectors"
        return self.found.meaning

    @cached_property
    def vectors(self) -> Array:
        return self.index.vectors.of(self.rows)

    @cached_property
    def centred(self) -> Array:
        centred = (self.vectors - self.meaning.mean) * self.index.vectors.table["embedded"][self.rows, None]
        return centred / np.sqrt(np.einsum("ij,ij->i", centred, centred) + 1e-9)[:, None]  # type: ignore[no-any-return]

    @cached_property
    def cosine(self) -> Array:
        return self._or_guessed(self.vectors @ self.meaning.plain)

    @cached_property
    def stressed_cosine(self) -> Array:
        return self._or_guessed(self.centred @ self.meaning.direction)

    @cached_property
    def turn_cosines(self) -> Array:
        """Of every turn in the index."""
        threads = self.index.threads
        return best_by_group(threads.rows["turn"], self.meaning.scores, len(threads.turns))

    @cached_property
    def session_cosine(self) -> Array:
        session_of = self.index.threads.turns["session"]
        best = best_by_group(session_of, self.turn_cosines, self.index.threads.session_count)
        return best[session_of[self.around[OWN]]]  # type: ignore[no-any-return]

    def lead_by_word(self) -> Array:
        """How far a candidate is ahead of the others in closeness to each word of the query."""
        closeness = self.centred @ self.meaning.token_directions().T
        lead = (closeness - closeness.mean(axis=0)) / (closeness.std(axis=0) + tuning.SMALLEST_SPREAD)
        return lead @ (self.meaning.stress / self.meaning.stress.sum())  # type: ignore[no-any-return]

    def _or_guessed(self, cosines: Array) -> Array:
        """A passage that is still waiting for its vector goes by its keywords."""
        embedded = self.index.vectors.table["embedded"][self.rows]
        if embedded.all():
            return cosines
        worth = self.keywords.worth
        return np.where(embedded, cosines, tuning.GUESSED_COSINE * (self.held @ worth) / worth.sum())

    def _follows(self, wanted: Array) -> Array:
        """Whether the turn before has one of the wanted rows."""
        threads = self.index.threads
        turns = np.zeros(len(threads.turns), bool)
        turns[threads.rows["turn"][wanted & self.index.rows["alive"]]] = True
        return turns[self.around[BEFORE]]  # type: ignore[no-any-return]

    @cached_property
    def _sentences(self) -> tuple[Array, Array, Array]:
        is_mark = self._sequence < RESERVED_IDS
        marks = self._sequence[is_mark]
        sentence_of: Array = np.cumsum(is_mark) - is_mark
        marks[sentence_of[(self._sequence & NUMERIC > 0) & ~is_mark]] |= traits.FIGURE
        held = self._terms_by(sentence_of, self._place, len(marks))
        return marks, self._owner[is_mark], self.covered(held)

    def _terms_by(self, groups: Array, places: Array, count: int) -> Array:
        held = np.zeros((count, len(self.share) + 1), bool)
        held[groups, places] = True
        return held[:, :-1]
