"""Whether a prompt calls for a memory that bears on it.

At work nearly every prompt is on the store's subject, and something stored is like it. Few are helped by
that: most carry on with what is on the screen.
"""

import math
from collections.abc import Mapping

import numpy as np

from harkback.recall import tuning
from harkback.recall.index import traits
from harkback.recall.index.table import Array
from harkback.recall.rank.gate import Evidence, squashed


class Need:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._closeup = evidence, evidence.closeup
        hits, said = self._closeup.keywords.hits, self._closeup.found.said
        self._on_screen = np.bincount(hits.term, said[hits.row], len(evidence.worth)) > 0

    def measures(self) -> dict[str, Array | float]:
        evidence, closeup, query = self._evidence, self._closeup, self._closeup.query
        said, scores = closeup.found.said, closeup.keywords.scores
        telling = evidence.written & evidence.specific
        best_on_screen = scores[said].max(initial=0)
        measures: dict[str, Array | float] = {
            "bias": 1.0,
            "store_size": math.log(min(len(closeup.index), tuning.WELL_FILLED)),
            # How the prompt is worded.
            "question": query.is_question,
            "open_question": query.is_open_question,
            "own_story": query.about_user,
            "asks_summary": query.asks_summary,
            "asks_advice": query.asks_advice and query.is_question and not query.about_team,
            "proposes": query.proposes,
            "pointers": math.log1p(query.pointers),
            "sentences": math.log(max(len(query.sentences), 1)),
            "characters": math.log(min(max(query.characters, 100), 1000) / 100),
            "routine": not telling.any(),
            # What the conversation already holds.
            "on_screen": (telling @ self._on_screen) / max(telling.sum(), 1),
            "screen_lead": best_on_screen / (best_on_screen + scores[closeup.rows] + 1e-9),
            # What was found.
            "rare_words": np.log1p(evidence.matched @ (evidence.worth * telling * evidence.rare)),
            "named": np.log1p(closeup.held @ evidence.named),
            "same_problem": closeup.same_problem,
            "look_alikes": math.log(max(int((scores > tuning.LOOKS_ALIKE * scores.max()).sum()), 1)),
            "said_before": self._was_said_before(),
            "old_order": closeup.has(traits.ORDERS),
            "report": closeup.has(traits.REPORTS),
            "long_turn": np.log(closeup.turn_length[0].clip(20, 300)) * (not query.about_user),
        }
        if meaning := closeup.found.meaning:
            measures["screen_cosine"] = float(meaning.scores[said].max(initial=0))
            measures["stressed_cosine"] = closeup.stressed_cosine * ~closeup.has(traits.ORDERS)
        return measures

    def value(self, weights: Mapping[str, float], relevance: Array) -> Array:
        """From 0 to 1."""
        measures = self.measures() | {"relevance": log_odds(relevance)}
        fitted = squashed(sum(weight * measures[name] for name, weight in weights.items()))
        return np.where(self.beyond_doubt(), np.maximum(fitted, tuning.NEEDED_BEYOND_DOUBT), fitted)

    def beyond_doubt(self) -> Array:
        """The prompt asks about the past, or brings up a rare identifier or a failure that was met before."""
        evidence, closeup = self._evidence, self._closeup
        names_it = closeup.held @ (evidence.identifier & evidence.rare & ~self._on_screen)
        is_met_again = closeup.same_problem & (closeup.covered(evidence.matched) >= tuning.SAME_PROBLEM)
        has_rare_word = evidence.matched @ (evidence.specific & evidence.rare)
        return names_it | (is_met_again & has_rare_word) | closeup.query.looks_back  # type: ignore[no-any-return]

    def is_named(self) -> Array:
        """It holds most of what the prompt says, or is a short statement with one of its rare words."""
        evidence, closeup = self._evidence, self._closeup
        said = evidence.worth * (evidence.written & evidence.specific)
        holds_most = evidence.matched @ said > tuning.NAMED_SHARE * said.sum()
        is_short = closeup.column("length") <= tuning.SHORT_STATEMENT
        has_rare_word = closeup.held @ (evidence.written & evidence.specific & evidence.rare)
        return holds_most | (has_rare_word & (is_short | closeup.same_problem)) | self.beyond_doubt()  # type: ignore[no-any-return]

    def _was_said_before(self) -> bool:
        """Whether the user has given this very order before, which makes it a chore."""
        closeup, written = self._closeup, self._evidence.written
        is_same = closeup.held[:, written].all(axis=1) & (closeup.column("length") <= written.sum() + 1)
        return not closeup.query.is_question and bool((is_same & closeup.user).any())


def log_odds(relevance: Array) -> Array:
    bounded = relevance.clip(0.05, 0.999)
    return np.log(bounded / (1 - bounded))  # type: ignore[no-any-return]
