"""How a query's vector matches the index."""

import numpy as np

from harkback.recall import tuning
from harkback.recall.encoder import Encoded, unit
from harkback.recall.index import Index
from harkback.recall.keywords import KeywordMatch
from harkback.recall.table import Array
from harkback.text.terms import term_id, terms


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


def _stress(encoded: Encoded, keywords: KeywordMatch) -> Array:
    """A weight for each token, by how telling its word is."""
    worth = dict(zip(keywords.terms.tolist(), (keywords.worth / keywords.worth.max()).tolist(), strict=True))
    of_words = [
        max((worth.get(term_id(term), 0.5) for term in terms(word)), default=0) for word in encoded.words
    ]
    return np.array(of_words, np.float32)[encoded.word_of_token] + np.float32(tuning.UNSTRESSED)
