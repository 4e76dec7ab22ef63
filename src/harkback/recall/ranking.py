"""Putting the candidates in order, and judging whether each bears on the query at all."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from harkback.recall import tuning
from harkback.recall.candidates import Candidates
from harkback.recall.features import measure
from harkback.recall.index import Index
from harkback.recall.standing import standing
from harkback.recall.table import Array
from harkback.recall.weights import weights_for


class Ranked(NamedTuple):
    key: str
    row: int
    points: float  # the sum of its signals
    signals: dict[str, float]
    relevance: float = 1.0  # the gate's value for it, 0 to 1
    match: float = 0.0  # its points from keywords and vectors alone

    @property
    def score(self) -> float:
        """Its points, within 0 to 1."""
        return float(_squashed((self.points - tuning.SCORE_MIDDLE) / tuning.SCORE_SPREAD))


@dataclass(frozen=True, slots=True)
class Scoring:
    """What a ranking depends on besides the query."""

    now: float
    confidence_decay: bool = True
    scale: Mapping[str, float] = field(default_factory=dict)  # by signal


def rank(found: Candidates, scoring: Scoring) -> list[Ranked]:
    if not len(found.rows):
        return []
    weights = weights_for("hybrid" if found.meaning else "lexical")
    features = measure(found)
    signals: dict[str, Array] = {}
    for name, weight in weights.rank.items():
        signal = name.partition(".")[0]
        signals[signal] = signals.get(signal, 0) + weight * features[name]
    signals["context"] += tuning.LATER_PASSAGE * ~found.is_best_of_turn
    relevance = _squashed(
        sum(weight * features.get(f"gate.{name}", 1.0) for name, weight in weights.gate.items())
    )
    return _ordered(found.index, found.rows, signals, relevance, scoring)


def rank_by_standing(index: Index, hidden: Array, scoring: Scoring, count: int) -> list[Ranked]:
    """The composite mode, which has no use for the query."""
    rows = np.flatnonzero(index.rows["alive"] & ~hidden)
    if len(rows) > count:
        points = sum(_scaled(index, rows, {}, scoring).values())
        rows = rows[np.lexsort((index.rows["key"][rows], -index.rows["said_at"][rows], -points))[:count]]
    return _ordered(index, rows, {}, np.ones(len(rows)), scoring)


def _ordered(
    index: Index, rows: Array, signals: dict[str, Array], relevance: Array, scoring: Scoring
) -> list[Ranked]:
    match = signals.get("keywords", np.zeros(len(rows))) + signals.get("vectors", 0)
    signals = _scaled(index, rows, signals, scoring)
    table = np.array(list(signals.values()))
    points = table.sum(axis=0)
    order = np.lexsort((index.rows["key"][rows], -index.rows["said_at"][rows], -points))
    return list(
        map(
            Ranked,
            index.keys(rows[order]),
            rows[order].tolist(),
            points[order].tolist(),
            (dict(zip(signals, values, strict=True)) for values in table.T[order].round(4).tolist()),
            relevance[order].tolist(),
            match[order].tolist(),
        )
    )


def _scaled(index: Index, rows: Array, signals: dict[str, Array], scoring: Scoring) -> dict[str, Array]:
    signals = signals | standing(index.rows, rows, scoring.now, confidence_decay=scoring.confidence_decay)
    return signals | {name: signals[name] * scale for name, scale in scoring.scale.items() if name in signals}


def _squashed(value: Array | float) -> Array:
    return 0.5 + 0.5 * np.tanh(value / 2)  # type: ignore[no-any-return]
