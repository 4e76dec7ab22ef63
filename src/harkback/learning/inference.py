"""Telling from a reply, with no LLM, which of the injected memories it drew on."""

from collections.abc import Callable, Collection, Iterable, Mapping

from harkback.records.memory import Memory
from harkback.text.terms import term_id, terms

Rarity = Callable[[Collection[str]], Mapping[str, float]]

ENOUGH = 0.3


def prompt_terms(prompt: str, memories: Iterable[Memory]) -> tuple[int, ...]:
    """Hashes of the terms that the prompt shares with these memories: repeating those proves nothing."""
    offered = {term for memory in memories for term in terms(memory.content)}
    return tuple(sorted(map(term_id, offered.intersection(terms(prompt))))) if offered else ()


def infer(
    memories: Iterable[Memory], reply: str, prompt_terms: Collection[int], rarity: Rarity
) -> dict[str, str]:
    """`acted` for each memory whose distinctive content shows up in the reply, and `used` for the rest."""
    said = set(terms(reply))
    outcomes = {}
    for memory in memories:
        own = {term for term in terms(memory.content) if term_id(term) not in prompt_terms}
        weights = rarity(own)
        echoed = sum(weights[term] for term in own & said)
        outcomes[memory.key] = "acted" if echoed > ENOUGH * sum(weights.values()) else "used"
    return outcomes
