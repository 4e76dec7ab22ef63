"""The examples that recall's weights are fitted on: queries put to stores, with what they should find.

Besides the `fit` part of the labelled conversations there are short coding cases, in stores of every size,
and prompts that should find nothing. The stores are bare indexes, which are much quicker to fill.
"""

import functools
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import datasets, vector_cache
from harkback.config import DEFAULT_MODEL
from harkback.intake.screening import screen
from harkback.intake.splitting import split
from harkback.recall.candidates import Candidates
from harkback.recall.closeup import Closeup
from harkback.recall.encoder import Encoded, Encoder, load_encoder
from harkback.recall.features import FEATURES
from harkback.recall.gate import Evidence
from harkback.recall.index import Index
from harkback.recall.query import read_query
from harkback.recall.table import Array
from harkback.recall.vocabulary import ROUTINE
from harkback.records.memory import DAY, Memory, Role, key_of
from harkback.text.terms import term_id, terms, words

SETS = ("locomo", "beam_100k", "beam_coding_large", "longmemeval_s")
CASES = Path(__file__).with_name("fit_cases")
NOW = 1_800_000_000.0
SMALL_STORES = (1, 3, 10, 40, 99)
VECTOR_FEATURES = ("vectors.", "cosine", "session_lead")


@dataclass(frozen=True, slots=True)
class Example:
    group: str
    mode: str
    features: dict[str, Array]  # one value for each candidate turn
    measures: dict[str, Array]  # those of the gate
    wanted: Array  # which candidates
    evidence: int  # how many turns there are to find; none for a prompt that should get silence


@dataclass(frozen=True, slots=True)
class Case:
    turns: tuple[tuple[Role, str], ...]
    prompts: tuple[str, ...]

    @property
    def key(self) -> str:
        return key_of(*self.turns[-1])


class Examples:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._random = random.Random(0)
        self._cases = list(_read_cases())
        self._unrelated = [*_lines("unrelated.txt"), *datasets.unrelated_prompts(folder, "fit")]
        self._tasks = [prompt for case in self._cases for prompt in case.prompts]
        chats = datasets.load(folder, "longmemeval_s", "fit", 60)
        self._personal = [question.text for chat in chats for question in chat.questions]

    def __iter__(self) -> Iterator[Example]:
        for name in SETS:
            for number, conversation in enumerate(datasets.load(self._folder, name, "fit")):
                yield from self._of_conversation(name, number, conversation)
        for size in SMALL_STORES:
            cases = self._random.sample(self._cases, len(self._cases))
            for start in range(0, len(cases) - size + 1, size)[:30]:
                yield from self._of_small_store(cases[start : start + size])

    def _of_conversation(
        self, name: str, number: int, conversation: datasets.Conversation
    ) -> Iterator[Example]:
        memories, turns_of = _memories(conversation)
        embed = number < (datasets.standard_limit(name, "fit") or number + 1)
        index = _filled(Index(), memories, embed=embed)
        for question in conversation.questions:
            if question.evidence:
                wanted = {key for key, turns in turns_of.items() if turns & question.evidence}
                yield from _ask(index, name, question.text, wanted, len(question.evidence), question.at)
        if number >= 8:
            return
        yield from self._silences(index, f"unrelated to {name}", self._unrelated, 30 if number > 1 else 120)
        if name != "beam_100k":
            foreign = self._personal if name == "beam_coding_large" else self._tasks
            yield from self._silences(index, "foreign", foreign, 15)
        for size in (10, 100):
            start = self._random.randrange(len(memories) - size)
            part = _filled(Index(), memories[start : start + size], embed=True)
            yield from self._silences(part, "unrelated to part of a chat", self._unrelated, 10)
        if number == 0 or name == "beam_coding_large":
            cases = self._random.sample(self._cases, 40)
            yield from self._finds(self._planted(index, cases), "coding among many", cases)

    def _of_small_store(self, cases: Sequence[Case]) -> Iterator[Example]:
        index = self._planted(Index(), cases)
        yield from self._finds(index, "coding", cases)
        yield from self._silences(index, "unrelated to coding", self._unrelated, 4 + 2 * len(cases))
        yield from self._silences(index, "foreign", self._personal, 1 + len(cases) // 5)
        if len(cases) <= 10:  # in a larger store some other case is likely to be related
            others = [prompt for case in self._cases if case not in cases for prompt in case.prompts]
            yield from self._silences(index, "another coding case", others, 2 + len(cases))

    def _finds(self, index: Index, group: str, cases: Sequence[Case]) -> Iterator[Example]:
        for case in cases:
            for prompt in case.prompts:
                yield from _ask(index, group, self._sometimes_padded(prompt), {case.key}, 1)
            telling = [word for word in words(case.turns[-1][1]) if set(map(term_id, terms(word))) - ROUTINE]
            if self._random.random() < 0.4:
                keywords = self._random.sample(telling, min(len(telling), self._random.choice((1, 2, 2, 3))))
                yield from _ask(index, "keywords", " ".join(keywords), {case.key}, 1)

    def _silences(self, index: Index, group: str, prompts: Sequence[str], count: int) -> Iterator[Example]:
        for prompt in self._random.sample(prompts, min(count, len(prompts))):
            yield from _ask(index, group, self._sometimes_padded(prompt), set(), 0)

    def _sometimes_padded(self, prompt: str) -> str:
        """Real prompts ask for several things at once."""
        if self._random.random() > 0.12:
            return prompt
        first, second = self._random.sample(self._unrelated[:100], 2)
        return f"{first}. {prompt}. Then {second}"

    def _planted(self, index: Index, cases: Sequence[Case]) -> Index:
        """Each case in a session of its own, or a few together, or all in one."""
        together = self._random.choice((1, 1, 4, len(cases)))
        memories: list[Memory] = []
        for number, case in enumerate(cases):
            at = NOW - self._random.uniform(0, 60) * DAY
            for role, text in case.turns:
                memories.append(_memory(role, text, at, f"case-{number // together}", len(memories), 0))
        return _filled(index, memories, embed=True)


def _ask(
    index: Index, group: str, prompt: str, wanted: set[str], evidence: int, at: float = NOW
) -> Iterator[Example]:
    query = read_query(prompt, at)
    if query.is_small_talk:
        return
    for mode in ("lexical", "hybrid")[: 1 + (index.vectors.count == len(index))]:
        found = Candidates(index, query, _encoded(query.text) if mode == "hybrid" else None)
        if len(found.rows):
            closeup, best = Closeup(found), found.is_best_of_turn
            per_turn = functools.partial(_per_turn, best)
            features = {name: per_turn(feature(closeup)) for name, feature in _features(bool(found.meaning))}
            measures = {name: per_turn(value) for name, value in Evidence(closeup).measures().items()}
            is_wanted = np.array([key in wanted for key in index.keys(found.rows[best])])
            yield Example(
                group, mode if found.meaning else "lexical", features, measures, is_wanted, evidence
            )


def _features(with_vectors: bool) -> Iterable[tuple[str, Callable[[Closeup], Array]]]:
    for name, feature in FEATURES.items():
        if with_vectors or not any(part in name for part in VECTOR_FEATURES):
            yield name, feature


def _per_turn(best: Array, value: Array | float) -> Array:
    return np.broadcast_to(np.asarray(value, np.float32), best.shape)[best]


def _memories(conversation: datasets.Conversation) -> tuple[list[Memory], dict[str, set[str]]]:
    """Its passages, and the turns in which each was said."""
    memories: dict[str, Memory] = {}
    turns_of = defaultdict(set)
    positions: Counter[str] = Counter()
    for turn in conversation.turns:
        passages = split(screen(turn.text, role=turn.role, secrets="redact").text)
        for part, text in enumerate(passages):
            memory = _memory(turn.role, text, turn.at, turn.session, positions[turn.session], part)
            memories.setdefault(memory.key, memory)
            turns_of[memory.key].add(turn.id)
        positions[turn.session] += bool(passages)
    return list(memories.values()), turns_of


def _memory(role: Role, text: str, at: float, session: str, position: int, part: int) -> Memory:
    where = {"session_id": session, "position": position, "part": part}
    return Memory(
        key=key_of(role, text), agent_id="", content=text, role=role, created_at=at, decay_clock=at, **where
    )


def _filled(index: Index, memories: list[Memory], *, embed: bool) -> Index:
    cache = vector_cache.cache_of(_encoder())
    index.apply(memories, [], {memory.key: cache.encode(memory.content) for memory in memories if embed})
    return index


@functools.cache
def _encoder() -> Encoder:
    if encoder := load_encoder(DEFAULT_MODEL, download=True):
        return encoder
    raise SystemExit("Fitting needs the model.")


@functools.cache
def _encoded(text: str) -> Encoded | None:
    return _encoder().read(text)


def _read_cases() -> Iterator[Case]:
    for paragraph in "\n".join(_lines("coding.txt", keep_blank=True)).strip().split("\n\n"):
        lines = [line.split(" ", 1) for line in paragraph.splitlines()]
        turns = tuple(("user" if sign == "u:" else "assistant", text) for sign, text in lines if sign != "?")
        yield Case(turns, tuple(text for sign, text in lines if sign == "?"))


def _lines(name: str, *, keep_blank: bool = False) -> list[str]:
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#") and (line or keep_blank)]
