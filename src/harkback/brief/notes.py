"""Ranking the notes for a prompt, by meaning, by words and by cue."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from harkback.brief.choosing import STANDING, Pick
from harkback.brief.record import Record
from harkback.brief.weights import chance, log_odds
from harkback.learning.strength import NEUTRAL_CONFIDENCE
from harkback.recall import tuning
from harkback.recall.cues import Cue, cue_of, cued, is_telling
from harkback.recall.encoder import unit
from harkback.recall.index.table import Array, best_by_group
from harkback.recall.rank.matching import rarity
from harkback.recall.select import Reading
from harkback.recall.vocabulary import ROUTINE
from harkback.records.memory import Memory
from harkback.records.note import LONGEST_NOTE
from harkback.text.terms import term_id, terms

USUAL_LENGTH, LABEL = 150, 40  # characters
CONFIRMED = 1.0  # added to the logarithm of the odds; no history that the weights know has such notes
# A note comes up at a later prompt by a telling cue, or by one of these.
CLOSE = 0.58  # its cosine with the prompt
CLOSE_TO_A_QUESTION = 0.45
COVERS = 0.6  # the share of the prompt that it holds
MOST_AT_A_PROMPT = 3
STANDS_FOR = 0.3  # the share of a note's terms in a source that it replaces


class Notebook:
    """The notes in force as one prompt sees them, as one array for each feature."""

    def __init__(
        self, notes: Sequence[Memory], vectors: Mapping[str, bytes], reading: Reading, record: Record
    ) -> None:
        self.notes, self.record, self.query = notes, record, reading.query
        self.details = [memory.note for memory in notes if memory.note]
        self._vectors, self._encoded = vectors, reading.encoded

    def feature(self, name: str) -> Array:
        return np.asarray(FEATURES[name](self), float)

    def ranked(self) -> list[Pick]:
        """Return them all for a brief, the likeliest to be needed first."""
        return self._picks(np.arange(len(self.notes)))

    def for_prompt(
        self, recalled: Collection[Memory], seen: Collection[str]
    ) -> tuple[dict[str, float], set[str]]:
        """Return the notes for this prompt with their scores, and the recalled keys that they replace."""
        close = CLOSE_TO_A_QUESTION if self.query.is_question else CLOSE
        is_due = (self.cues > 0) | (self.cosines >= close) | self._covering()
        sources = [{it.key for it in recalled if _stands_for(memory, it)} for memory in self.notes]
        is_due |= np.array(list(map(bool, sources)))
        is_new = np.array([memory.key not in seen for memory in self.notes])
        picks = self._picks(np.flatnonzero(is_due & is_new))[:MOST_AT_A_PROMPT]
        notes = {pick.key: chance(pick.odds) for pick in picks}
        told = (its for it, its in zip(self.notes, sources, strict=True) if it.key in notes or it.key in seen)
        return notes, set().union(*told)

    @cached_property
    def cosines(self) -> Array:
        cosines = np.zeros(len(self.notes))
        if self._encoded:
            prompt = unit(self._encoded.tokens.mean(axis=0))
            stored = (self._vectors.get(memory.key, b"") for memory in self.notes)
            if usable := {place: vector for place, vector in enumerate(stored) if len(vector) == len(prompt)}:
                table = np.frombuffer(b"".join(usable.values()), np.int8).reshape(len(usable), -1)
                cosines[list(usable)] = table @ prompt / np.linalg.norm(table, axis=1).clip(1)
        return cosines

    @cached_property
    def matches(self) -> Array:
        """For each note, the worth of the prompt's terms that it holds."""
        return np.array(
            [math.fsum(map(self._worth.__getitem__, held)) if held else 0.0 for held in self._shared]
        )

    @cached_property
    def cues(self) -> Array:
        """How many telling cues of each note the prompt holds."""
        held = cued(dict(enumerate(_cues(note.cues) for note in self.details)), self.query.text)
        tells, counts = cache(self._is_telling), np.zeros(len(self.notes))
        for place, its in held.items():
            counts[place] = sum(tells(it) for it in self.details[place].cues if cue_of(it) in its)
        return counts

    def of_sources(self, values: Array) -> Array:
        """Return for each note the best value among the passages that it was made from."""
        places, rows = self._sources
        return best_by_group(places, values[rows], len(self.notes))

    @cached_property
    def conversations(self) -> Array:
        """In how many each note came up."""
        (places, rows), total = self._sources, self.record.index.threads.session_count
        pairs = np.unique(places * total + self.record.past.conversation[rows])
        return np.bincount(pairs // total, minlength=len(self.notes)).clip(1)

    @cached_property
    def _sources(self) -> tuple[Array, Array]:
        """For each source that the index holds, its note's place and its own row."""
        row_of = self.record.index.row_of
        pairs = [
            (place, row_of[key])
            for place, note in enumerate(self.details)
            for key in note.sources
            if key in row_of
        ]
        places, rows = np.array(pairs, np.intp).reshape(-1, 2).T
        return places, rows

    @cached_property
    def _worth(self) -> dict[int, float]:
        if keywords := self.record.keywords:
            return keywords.worth_by_term()
        return {} if self.query.is_small_talk else self.query.weights

    @cached_property
    def _shared(self) -> list[frozenset[int]]:
        asked = frozenset(self._worth)
        return [_terms(memory.content) & asked for memory in self.notes]

    def _covering(self) -> Array:
        """Which notes hold most of the prompt: two of its telling words, or the one that it asks about."""
        covers = self.matches >= COVERS * (math.fsum(self._worth.values()) or 1.0)
        for place in np.flatnonzero(covers):
            held = self._shared[place] - ROUTINE
            covers[place] = len(held) >= (1 if self.query.is_question or held & self.query.identifiers else 2)
        return covers

    def _is_telling(self, cue: str) -> bool:
        record, wanted = self.record, _terms(cue)
        holders = record.past.conversation[record.past.talk & (record.past.holding(wanted) == len(wanted))]
        return is_telling(len(np.unique(holders)), int(np.isfinite(record.past.ends).sum()))

    def _picks(self, places: Array) -> list[Pick]:
        if not len(places):
            return []
        trust = np.array([memory.confidence for memory in self.notes]) - NEUTRAL_CONFIDENCE
        odds = log_odds("notes", self.feature, has_vectors=self._encoded is not None)
        odds += STANDING * trust * np.where(trust > 0, tuning.TRUST, tuning.DOUBT)
        # Two short notes take the room of one long one.
        odds -= np.log([(len(memory.content) + LABEL) / (USUAL_LENGTH + LABEL) for memory in self.notes])
        odds += CONFIRMED * np.array([note.confirmed for note in self.details])
        picks = (Pick(self.notes[place].key, float(odds[place])) for place in places.tolist())
        return sorted(picks, key=lambda pick: (-pick.odds, pick.key))


def _stands_for(note: Memory, passage: Memory) -> bool:
    """Of a long turn that a note was made from, it stands only for the passages that it is about."""
    if not (note.note and passage.key in note.note.sources) or passage.pinned:
        return False
    its = _terms(note.content)
    is_about = len(its & _terms(passage.content)) >= STANDS_FOR * len(its)
    return is_about or len(passage.content) <= LONGEST_NOTE


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[int]:
    return frozenset(map(term_id, terms(text)))


@lru_cache(maxsize=4096)
def _cues(texts: tuple[str, ...]) -> tuple[Cue, ...]:
    return tuple(filter(None, map(cue_of, texts)))


def _ago(it: Notebook) -> Array:
    return np.log1p(it.record.past.conversations_since(np.array([memory.said_at for memory in it.notes])))


FEATURES: dict[str, Callable[[Notebook], Array | list[bool]]] = {
    "cosine": lambda it: it.cosines,
    "keywords": lambda it: np.log1p(it.matches / rarity(np.zeros(1), len(it.record.index))),
    "cues": lambda it: np.log1p(it.cues),
    "source_keywords": lambda it: it.of_sources(it.record.feature("keywords")),
    "source_cosine": lambda it: it.of_sources(it.record.feature("cosine")),
    "ago": _ago,
    "conversations": lambda it: np.log(it.conversations),
    "always": lambda it: [note.always for note in it.details],
    "rule": lambda it: [note.kind == "rule" for note in it.details],
    "decision": lambda it: [note.kind == "decision" for note in it.details],
    "fix": lambda it: [note.kind == "fix" for note in it.details],
}
