"""How a query's terms and its vector match the index."""

from typing import NamedTuple, Self

import numpy as np

from harkback.recall import tuning
from harkback.recall.encoder import Encoded, unit
from harkback.recall.index.index import Index
from harkback.recall.index.postings import Hits
from harkback.recall.index.table import Array
from harkback.recall.rank.standing import top
from harkback.text.terms import term_id, terms


class KeywordMatch:
    """BM25 for every passage, and on request for some turns or sessions."""

    def __init__(self, index: Index, weights: dict[int, float]) -> None:
        self._index = index
        alive = index.rows["alive"]
        terms = np.fromiter(weights, np.uint32, len(weights))
        hits = index.postings.find(terms, alive)
        holders = np.bincount(hits.term, minlength=len(terms))
        worth = np.fromiter(weights.values(), float, len(weights)) * rarity(holders, len(index))
        if np.count_nonzero(holders) > tuning.SEARCHED_TERMS:
            searched = np.zeros(len(terms), bool)
            searched[np.argsort(-worth * (holders > 0), kind="stable")[: tuning.SEARCHED_TERMS]] = True
            hits = Hits(*(column[searched[hits.term]] for column in hits))
        self.terms, self.holders, self.worth, self.hits = terms, holders, worth, hits
        self.rarest = float(rarity(np.zeros(1), len(index))[0])
        self.lengths = index.rows["length"] * alive
        usual = max(int(self.lengths.sum()) / len(index), 1)
        found = _saturated(hits.repeats, self.lengths[hits.row] / usual, tuning.PASSAGE_K1, tuning.PASSAGE_B)
        self.scores = np.bincount(hits.row, worth[hits.term] * found, len(alive)).astype(np.float32)

    def worth_by_term(self) -> dict[int, float]:
        return dict(zip(self.terms.tolist(), self.worth.tolist(), strict=True))

    def is_whole(self) -> bool:
        """Whether some passage holds every term."""
        return bool((np.bincount(self.hits.row) == len(self.terms)).any())

    def best(self, count: int) -> Array:
        return top(self._index.rows, np.flatnonzero(self.scores), self.scores, count)

    def of_groups(self, group_of_row: Array, groups: Array, count: int) -> tuple[Array, Array, Array]:
        """For these groups among `count`: BM25, which terms each holds, and their lengths."""
        lengths = np.bincount(group_of_row, self.lengths, count)
        usual = max(lengths.sum() / max(np.count_nonzero(lengths), 1), 1)
        place = np.full(count, groups.size)
        place[groups.ravel()] = np.arange(groups.size)
        cells = place[group_of_row[self.hits.row]] * len(self.terms) + self.hits.term
        counts = np.bincount(cells, self.hits.repeats, (groups.size + 1) * len(self.terms))
        counts = counts.reshape(groups.size + 1, len(self.terms))[place[groups]]
        found = _saturated(counts, lengths[groups][..., None] / usual, tuning.TURN_K1, tuning.TURN_B)
        return (found * self.worth).sum(axis=-1), counts > 0, lengths[groups]

    def places(self, sequence: Array) -> Array:
        """Each term's place in the query, or the number of terms for one that is not in it."""
        order = np.argsort(self.terms)
        nearest = order[np.minimum(self.terms[order].searchsorted(sequence), len(order) - 1)]
        return np.where(self.terms[nearest] == sequence, nearest, len(order))


def rarity(holders: Array, total: int) -> Array:
    """Inverse document frequency, as if the store also held a few passages about other things."""
    return np.log((total + tuning.RARITY_PRIOR + 1) / (holders + 0.5))


def _saturated(counts: Array, relative_lengths: Array, k1: float, b: float) -> Array:
    saturated: Array = counts * (k1 + 1) / (counts + k1 * (1 - b + b * relative_lengths))
    return saturated


class VectorMatch:
    """Cosines. What all of a store's passages have in common is taken out: it tells none from another."""

    def __init__(self, index: Index, encoded: Encoded, keywords: KeywordMatch) -> None:
        self._tokens = encoded.tokens
        self.mean = index.vectors.mean(tuning.MEAN_PRIOR)
        self.plain = unit(encoded.tokens.mean(axis=0))
        self.stress = _stress(encoded, keywords)
        self.direction = unit(unit(self.stress @ encoded.tokens) - self.mean)
        products = index.vectors.products(self.direction) - self.direction @ self.mean
        self.scores = np.where(index.vectors.table["embedded"], products, np.float32(0))

    def token_directions(self) -> Array:
        lengths = np.sqrt(np.einsum("ij,ij->i", self._tokens, self._tokens) + 1e-9)
        directions: Array = self._tokens / lengths[:, None] - self.mean
        return directions


class Match(NamedTuple):
    keywords: KeywordMatch
    meaning: VectorMatch | None

    @classmethod
    def of(cls, index: Index, weights: dict[int, float], encoded: Encoded | None) -> Self:
        keywords = KeywordMatch(index, weights)
        return cls(keywords, VectorMatch(index, encoded, keywords) if encoded else None)


def _stress(encoded: Encoded, keywords: KeywordMatch) -> Array:
    """A weight for each token, by how telling its word is."""
    worth = dict(zip(keywords.terms.tolist(), (keywords.worth / keywords.worth.max()).tolist(), strict=True))
    of_words = [
        max((worth.get(term_id(term), 0.5) for term in terms(word)), default=0) for word in encoded.words
    ]
    return np.array(of_words, np.float32)[encoded.word_of_token] + np.float32(tuning.UNSTRESSED)
