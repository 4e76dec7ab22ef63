"""What the brief's rankers know of each passage of the record, as one array for each feature."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from harkback.brief.past import Past
from harkback.recall.index.index import name_hash
from harkback.recall.index.table import Array
from harkback.recall.rank.matching import KeywordMatch, VectorMatch
from harkback.recall.select import Reading

HOUR = 3_600.0


class Record:
    """The index as one prompt sees it. The conversations are those before it, and beside it."""

    def __init__(self, reading: Reading, now: float) -> None:
        self.index, self.rows, self.now = reading.index, reading.index.rows, now
        self.session, self.query = reading.session, reading.query
        # A bare chore is like all the old ones, and they are no help to it.
        self.is_chore = self.query.is_small_talk or self.query.is_chore
        self._reading = reading
        self._features: dict[str, Array] = {}

    @cached_property
    def past(self) -> Past:
        if self.session and (own := self.rows["session"] == name_hash(self.session.id)).any():
            return Past(self.index, own)
        return self.index.derived(Past)

    def feature(self, name: str) -> Array:
        if name not in self._features:
            self._features[name] = FEATURES[name](self) if name in FEATURES else self.past.feature(name)
        return self._features[name]

    @cached_property
    def keywords(self) -> KeywordMatch | None:
        is_asked = self.query.weights and not self.query.is_small_talk and self._reading.mode != "composite"
        return self._reading.match(self.query).keywords if is_asked and len(self.index) else None

    @cached_property
    def meaning(self) -> VectorMatch | None:
        return self._reading.match(self.query).meaning if self.keywords else None

    def keywords_of(self, groups: Array, count: int) -> Array:
        """Return the BM25 score of each turn or conversation, as a share of the best."""
        if not self.keywords or self.is_chore:
            return np.zeros(count)
        return _share(self.keywords.of_groups(groups, np.arange(count), count)[0])


def _share(scores: Array) -> Array:
    return scores / max(float(scores.max(initial=0)), 1e-9)


def _keywords(record: Record) -> Array:
    if not record.keywords or record.is_chore:
        return np.zeros(len(record.rows))
    return _share(record.keywords.scores * record.past.said)


def _cosine(record: Record) -> Array:
    return record.meaning.scores if record.meaning and not record.is_chore else np.zeros(len(record.rows))


def _conversation_rank(record: Record) -> Array:
    """How many conversations match the prompt better, or as well and are newer."""
    scores = record.keywords_of(record.past.conversation, record.index.threads.session_count)
    order = np.lexsort((-record.past.ends, -scores * (record.past.ends > -np.inf)))
    return np.log1p(np.argsort(order))[record.past.conversation]


def _of_prompt(name: str) -> Callable[[Record], Array]:
    """The feature of the turn before."""
    return lambda it: it.past.best_of_turn(it.feature(name))[it.index.threads.turns["previous"][it.past.turn]]


def _of_opening(name: str) -> Callable[[Record], Array]:
    """The feature of the conversation's first turn."""
    return lambda it: it.past.best_of_conversation(it.feature(name) * it.feature("opens"), 0)[
        it.past.conversation
    ]


FEATURES: dict[str, Callable[[Record], Array]] = {
    "hours": lambda it: np.log1p(np.maximum(it.now - it.rows["said_at"], 0) / HOUR),
    "keywords": _keywords,
    "turn_keywords": lambda it: it.keywords_of(it.past.turn, len(it.index.threads.turns))[it.past.turn],
    "prompt_keywords": _of_prompt("keywords"),
    "opening_keywords": _of_opening("keywords"),
    "conversation_rank": _conversation_rank,
    "cosine": _cosine,
    "prompt_cosine": _of_prompt("cosine"),
    "opening_cosine": _of_opening("cosine"),
    "conversation_cosine": lambda it: it.past.best_of_conversation(it.feature("cosine"), 0)[
        it.past.conversation
    ],
}
