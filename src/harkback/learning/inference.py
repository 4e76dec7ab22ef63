"""Telling from a reply, with no LLM, which of the injected memories it drew on.

Sentences are compared by their rare terms. A false `acted` makes a memory stronger for good, while a missed
one costs little, so the thresholds lean towards precision.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from harkback.records.memory import Memory
from harkback.text.sentences import sentences
from harkback.text.terms import term_id, terms, terms_of_word, words

Rarity = Callable[[Collection[str]], Mapping[str, float]]
Terms = frozenset[str]

# A term that no memory holds weighs 1.
LEAST_WEIGHT = 0.25  # of an echo in a reply of one sentence
LENGTH_EXPONENT = 0.3  # a longer reply has more chances to match by accident
REPLY_SHARE = 0.6  # of the reply's sentence that must come from the memory, or else
MEMORY_SHARE = 0.3  # of the memory's sentence that must be in the reply
KEY_TERM_SHARE = 0.9  # "port 9443" is no echo of "port 8443": one of the rarest terms must be there
LITERAL_FACTOR = 3.0  # nobody hits on an identifier or a number by chance
SHARED_EXPONENT = 0.5  # a term that several of the memories hold points at none of them
ASSISTANT_FACTOR = 0.7  # where both say it, the assistant was most likely repeating the user

_UNKNOWN_TERM = ""
_LITERAL = re.compile(r"_|[a-z][A-Z]|\d\d")
_CODE_SPAN = re.compile(r"`([^`\n]{1,200})`")


@dataclass(frozen=True, slots=True)
class _Echo:
    """A sentence of a memory and one of the reply, which have terms in common."""

    memory: Memory
    remembered: Terms
    replied: Terms

    @property
    def terms(self) -> Terms:
        return self.remembered & self.replied


@dataclass(frozen=True, slots=True)
class _Scale:
    weights: Mapping[str, float]

    def total(self, some: Terms) -> float:
        return sum(sorted(self.weights[term] for term in some))  # sorted, so that equal sets tie exactly

    def covers(self, part: Terms, sentence: Terms, share: float) -> bool:
        heaviest = self.weights.__getitem__
        has_key_term = max(map(heaviest, part)) >= KEY_TERM_SHARE * max(map(heaviest, sentence))
        return has_key_term and self.total(part) >= share * self.total(sentence)


def prompt_terms(prompt: str, memories: Iterable[Memory]) -> tuple[int, ...]:
    """Hashes of the terms that the prompt shares with these memories: repeating those proves nothing."""
    offered = {term for memory in memories for term in terms(memory.content)}
    return tuple(sorted(map(term_id, offered.intersection(terms(prompt))))) if offered else ()


def infer(
    memories: Sequence[Memory], reply: str, prompt_terms: Collection[int], rarity: Rarity
) -> dict[str, str]:
    """`acted` for each memory whose distinctive content shows up in the reply, and `used` for the rest.

    Each term of the reply is credited once, to the memory that explains it best.
    """
    outcomes = {memory.key: "used" for memory in memories}
    asked = frozenset(prompt_terms)
    replied = _sentence_terms(reply, asked)
    if not (echoes := list(_echoes(memories, replied, asked))):
        return outcomes
    scale = _scale(echoes, memories, reply, rarity)
    least = LEAST_WEIGHT * len(replied) ** LENGTH_EXPONENT

    def claim(echo: _Echo) -> float:
        return scale.total(echo.terms) * (1 if echo.memory.role == "user" else ASSISTANT_FACTOR)

    credited: set[str] = set()
    for echo in sorted(echoes, key=claim, reverse=True):
        own = echo.terms - credited
        if scale.total(own) >= least and (
            scale.covers(own, echo.replied, REPLY_SHARE) or scale.covers(own, echo.remembered, MEMORY_SHARE)
        ):
            outcomes[echo.memory.key] = "acted"
            credited |= echo.terms
    return outcomes


def _sentence_terms(text: str, asked: Collection[int]) -> list[Terms]:
    found = (frozenset(t for t in terms(sentence) if term_id(t) not in asked) for sentence in sentences(text))
    return list(dict.fromkeys(filter(None, found)))


def _echoes(memories: Iterable[Memory], replied: list[Terms], asked: Collection[int]) -> Iterator[_Echo]:
    for memory in memories:
        for remembered in _sentence_terms(memory.content, asked):
            yield from (
                _Echo(memory, remembered, said) for said in replied if not said.isdisjoint(remembered)
            )


def _scale(echoes: Iterable[_Echo], memories: Sequence[Memory], reply: str, rarity: Rarity) -> _Scale:
    needed = frozenset().union(*{sentence for echo in echoes for sentence in (echo.remembered, echo.replied)})
    rarities = rarity([_UNKNOWN_TERM, *needed])
    holders = Counter(term for memory in memories for term in set(terms(memory.content)))
    literals = _literals("\n".join([reply, *(memory.content for memory in memories)]))

    def weight(term: str) -> float:
        # Squared, so that one rare term outweighs a few ordinary ones.
        rare = (rarities[term] / rarities[_UNKNOWN_TERM]) ** 2
        shared: float = max(holders[term], 1) ** SHARED_EXPONENT
        return rare * (LITERAL_FACTOR if term in literals else 1) / shared

    return _Scale({term: weight(term) for term in needed})


def _literals(text: str) -> set[str]:
    """The terms of identifiers, numbers and inline code. A word's last term is the word as a whole."""
    named = {word for word in words(text) if _LITERAL.search(word)}
    named.update(words(" ".join(_CODE_SPAN.findall(text))))
    return {term for word in named for term in terms_of_word(word)[-1:]}
