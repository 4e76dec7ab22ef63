"""The `fit` part of the labelled conversations as bare indexes, which are much quicker to fill than stores.

Embedding the two large sets whole would take hours. There a passage gets its own vector only if it could
matter: keywords shortlist it for a question, or the user said it in a session that holds evidence. The others
borrow a vector from a conversation of the same kind, and so act as passages about something else.
"""

import functools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from benchmarks import datasets, vector_cache
from harkback.config import DEFAULT_MODEL
from harkback.intake.screening import screen
from harkback.intake.splitting import split
from harkback.recall.encoder import Encoder, load_encoder
from harkback.recall.index import Index
from harkback.recall.keywords import KeywordMatch
from harkback.recall.query import read_query
from harkback.records.memory import Memory, Role, key_of

SETS = ("locomo", "beam_100k", "beam_coding_large", "longmemeval_s")
LENDERS = {"beam_coding_large": "beam_100k", "longmemeval_s": "longmemeval_s"}  # its first conversation
SHORTLIST = 14  # passages of each role
SILENCE_STORES = 5  # of each set
LARGEST = 100_000


@dataclass(frozen=True, slots=True)
class Store:
    name: str  # of its set
    number: int
    index: Index
    memories: list[Memory]
    keys: dict[str, list[str]]  # by turn id
    questions: Sequence[datasets.Question]

    @property
    def embedded(self) -> list[Memory]:
        """The passages that have a vector of their own."""
        lender = LENDERS.get(self.name)
        return self.memories if lender is None or (lender, self.number) == (self.name, 0) else _telling(self)

    @property
    def judges_silence(self) -> bool:
        """Borrowed vectors would show the gate the same unrelated passages again and again."""
        return self.number < (1 if self.name == "longmemeval_s" else SILENCE_STORES)


def stores(folder: Path) -> Iterator[Store]:
    lent: dict[str, list[bytes]] = {}
    for name in SETS:
        for number, conversation in enumerate(datasets.load(folder, name, "fit")):
            store = _unembedded(name, number, conversation)
            spare = lent.get(LENDERS.get(name, ""))
            vectors = {memory.key: _vector(memory) for memory in store.embedded}
            lent.setdefault(name, list(vectors.values()))
            borrow = random.Random(number).choice
            store.index.add_vectors(
                {m.key: vectors.get(m.key) or borrow(spare or ()) for m in store.memories}
            )
            yield store
    # Its questions are a matter for rules, but its talk of code shows the gate what to let be.
    for number, conversation in enumerate(datasets.load(folder, "memorycode", "fit", SILENCE_STORES)):
        store = _unembedded("memorycode", number, replace(conversation, questions=()))
        store.index.add_vectors({memory.key: _vector(memory) for memory in store.memories})
        yield store


def mixed(several: Sequence[Store], *, embed: bool) -> Index:
    """One large index: of the passages that have a vector, or else of as many as a project may hold."""
    memories = (
        replace(memory, session_id=f"{store.name} {store.number} {memory.session_id}")
        for store in several
        for memory in (store.embedded if embed else store.memories)
    )
    index = Index()
    if embed:
        return filled(index, list(memories))
    index.apply(list(islice(memories, LARGEST)), [], {})
    return index


def filled(index: Index, memories: list[Memory]) -> Index:
    index.apply(memories, [], {memory.key: _vector(memory) for memory in memories})
    return index


def memory_of(role: Role, text: str, at: float, session: str, position: int, part: int) -> Memory:
    return Memory(
        key=key_of(role, text),
        agent_id="",
        content=text,
        role=role,
        created_at=at,
        decay_clock=at,
        session_id=session,
        position=position,
        part=part,
    )


@functools.cache
def encoder() -> Encoder:
    if loaded := load_encoder(DEFAULT_MODEL, download=True):
        return loaded
    raise SystemExit("Fitting needs the model.")


def _vector(memory: Memory) -> bytes:
    return vector_cache.cache_of(encoder()).encode(memory.content)


def _unembedded(name: str, number: int, conversation: datasets.Conversation) -> Store:
    memories: dict[str, Memory] = {}
    keys = defaultdict(list)
    positions: Counter[str] = Counter()
    for turn in conversation.turns:
        passages = split(screen(turn.text, role=turn.role, secrets="redact").text)
        for part, text in enumerate(passages):
            memory = memory_of(turn.role, text, turn.at, turn.session, positions[turn.session], part)
            memories.setdefault(memory.key, memory)
            keys[turn.id].append(memory.key)
        positions[turn.session] += bool(passages)
    index = Index()
    index.apply(list(memories.values()), [], {})
    return Store(name, number, index, list(memories.values()), keys, conversation.questions)


def _telling(store: Store) -> list[Memory]:
    index, keys = store.index, set()
    for question in store.questions:
        ranked = KeywordMatch(index, read_query(question.text, question.at).weights).best(len(index))
        by_user = index.rows["user"][ranked]
        keys.update(index.keys(ranked[by_user][:SHORTLIST]), index.keys(ranked[~by_user][:SHORTLIST]))
    evidence = {key for question in store.questions for turn in question.evidence for key in store.keys[turn]}
    sessions = {memory.session_id for memory in store.memories if memory.key in evidence}
    return [
        memory
        for memory in store.memories
        if memory.key in keys or (memory.role == "user" and not memory.part and memory.session_id in sessions)
    ]
