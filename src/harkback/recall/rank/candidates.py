"""The few dozen passages that are worth a close look."""

import numpy as np

from harkback.recall import tuning
from harkback.recall.index.index import Index
from harkback.recall.index.table import Array, best_by_group
from harkback.recall.query.query import Query
from harkback.recall.rank.matching import Match
from harkback.recall.rank.standing import top
from harkback.records.memory import DAY


class Candidates:
    """The best passage of the best turns and of their neighbours, and a few other good passages."""

    def __init__(
        self, index: Index, query: Query, match: Match, said: Array, hidden: Array, count: int = 0
    ) -> None:
        """`said` marks the rows that the conversation itself holds, and `hidden` others that may not come."""
        self.index, self.query, self.said = index, query, said
        self.keywords, self.meaning = match
        quick = self._quick_scores()
        quick[said | hidden | ~index.rows["alive"]] = -np.inf
        self.rows, self.is_best_of_turn = self._choose(quick, max(count, tuning.CANDIDATE_TURNS))

    def in_period(self, rows: Array | slice) -> Array:
        """1 within the query's period. It falls off slowly after it, since things are told afterwards."""
        period, columns = self.query.period, self.index.rows
        if period is None:
            return np.zeros(len(columns["said_at"][rows]))
        slack = min(max((period.end - period.start) / 8, DAY / 4), 4 * DAY)
        times = np.stack((columns["created_at"][rows], columns["said_at"][rows]))
        distance = np.maximum(period.start - times, (times - period.end) / (1 if period.relative else 8))
        return np.exp(-distance.min(axis=0).clip(0, 50 * slack) / slack)  # type: ignore[no-any-return]

    def _quick_scores(self) -> Array:
        scores = self.keywords.scores / max(self.keywords.scores.max(), np.float32(1e-9))
        if self.meaning:
            scores += tuning.QUICK_COSINE * self.meaning.scores
        if self.query.period:
            boost = tuning.QUICK_RECAP if self.query.is_recap else tuning.QUICK_PERIOD
            scores += boost * self.in_period(slice(None))
        self._related = scores != 0
        scores += (
            tuning.QUICK_USER * self.index.rows["user"] * (self._related & (not self.query.about_assistant))
        )
        return scores

    def _choose(self, quick: Array, count: int) -> tuple[Array, Array]:
        turn_of, turns = self.index.threads.rows["turn"], self.index.threads.turns
        best = best_by_group(turn_of, quick, len(turns), -np.inf)
        is_best = quick == best[turn_of]
        rows = np.flatnonzero(self._related & (quick > -np.inf))
        leaders = top(self.index.rows, rows[is_best[rows]], quick, count)
        others = top(
            self.index.rows, rows[~is_best[rows]], quick, max(tuning.LATER_PASSAGES, count - len(leaders))
        )
        wanted = np.zeros(len(turns), bool)
        first = turn_of[leaders[: tuning.TURNS_WITH_NEIGHBOURS]]
        after = turns["next"][first]
        wanted[np.concatenate((turns["previous"][first], after, turns["next"][after]))] = True
        wanted[turn_of[leaders]] = False
        beside = np.flatnonzero(wanted[turn_of] & is_best & (quick > -np.inf))
        beside = beside[np.lexsort((self.index.rows["key"][beside], self.index.rows["part"][beside]))]
        rows = np.concatenate((leaders, beside))
        # Passages of one turn can tie, most often at zero.
        firsts = np.zeros(len(rows), bool)
        firsts[np.unique(turn_of[rows], return_index=True)[1]] = True
        kept = firsts | (np.arange(len(rows)) < len(leaders))
        return np.concatenate((rows[kept], others)), np.concatenate(
            (firsts[kept], np.zeros(len(others), bool))
        )
