"""Putting the candidates in order, and judging whether each bears on the query at all."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from harkback.recall import tuning
from harkback.recall.index.index import Index
from harkback.recall.index.table import Array
from harkback.recall.rank.candidates import Candidates
from harkback.recall.rank.closeup import Closeup
from harkback.recall.rank.features import FEATURES
from harkback.recall.rank.gate import Evidence
from harkback.recall.rank.need import Need
from harkback.recall.rank.standing import standing
from harkback.recall.rank.weights import weights_for


class Ranked(NamedTuple):
    key: str
    row: int
    points: float  # the sum of its signals
    signals: dict[str, float]
    fit: float = 0.0  # its points without those for standing, and unscaled
    relevance: float = 1.0  # how likely it is to bear on the query, 0 to 1
    touches: bool = True  # it matches by itself, not only through its neighbours
    need: float = 1.0  # how likely the prompt is to call for it, 0 to 1
    is_named: bool = True  # the prompt names what it is about
    corrections: tuple[str, ...] = ()  # the memories without which it would mislead

    @property
    def score(self) -> float:
        """Its points, within 0 to 1."""
        return 0.5 + 0.5 * math.tanh((self.points - tuning.SCORE_MIDDLE) / tuning.SCORE_SPREAD)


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
    closeup = Closeup(found)
    signals: dict[str, Array] = {}
    for name, weight in weights.rank.items():
        signal = name.partition(".")[0]
        signals[signal] = signals.get(signal, 0.0) + weight * FEATURES[name](closeup)
    signals["context"] += tuning.LATER_PASSAGE * ~found.is_best_of_turn
    evidence = Evidence(closeup)
    relevance = evidence.relevance(weights.gate)
    need = Need(evidence)
    wanted = need.value(weights.need, relevance)
    judgements = sum(signals.values()), relevance, evidence.touches(), wanted, need.is_named()
    return _ordered(found.index, found.rows, signals, scoring, *judgements)


def rank_by_standing(index: Index, hidden: Array, scoring: Scoring, count: int) -> list[Ranked]:
    """The composite mode, which has no use for the query."""
    rows = np.flatnonzero(index.rows["alive"] & ~hidden)
    if len(rows) > count:
        points = np.sum(list(_scaled(index, rows, {}, scoring).values()), axis=0)
        rows = rows[np.lexsort((index.rows["key"][rows], -index.rows["said_at"][rows], -points))[:count]]
    return _ordered(index, rows, {}, scoring)


def _ordered(
    index: Index, rows: Array, signals: dict[str, Array], scoring: Scoring, *judgements: Any
) -> list[Ranked]:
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
            *(judgement[order].tolist() for judgement in judgements),
        )
    )


def _scaled(index: Index, rows: Array, signals: dict[str, Array], scoring: Scoring) -> dict[str, Array]:
    signals = signals | standing(index.rows, rows, scoring.now, confidence_decay=scoring.confidence_decay)
    return signals | {name: signals[name] * scale for name, scale in scoring.scale.items() if name in signals}
