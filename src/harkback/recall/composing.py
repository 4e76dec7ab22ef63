"""Sharing a block among matches, pushed memories and rules, and accounting for it."""

from collections.abc import Mapping
from typing import Any

from harkback.learning.rules import gist
from harkback.recall import tuning
from harkback.recall.block import BlockWriter
from harkback.recall.choosing import Choice
from harkback.records.memory import Memory
from harkback.text.tokens import estimate_tokens

CANDIDATES_SHOWN = 20


def compose(
    choice: Choice, memories: Mapping[str, Memory], writer: BlockWriter, max_items: int, max_rules: int
) -> tuple[list[Memory], str, dict[str, Any]]:
    """The memories that got in, the block and its metadata. Keys that are not in `memories` are left out."""
    matches = {item.key: item for item in choice.items if item.key in memories}
    pushes = [key for key in choice.pushes if key in memories and key not in matches]
    # Pushes that find no place now come with the session's next prompt.
    items = list(matches)[: max_items - min(len(pushes), max_items // 2)]
    items += pushes[: max_items - len(items)]
    rules = [
        (rule.key, gist(memories[rule.key].rules[line]))
        for rule in choice.rules
        if rule.key in memories and rule.key not in items
        for line in rule.lines
        if line < len(memories[rule.key].rules)
    ]
    block = writer.write([memories[key] for key in items], rules[:max_rules], choice.worth)

    rule_scores = {rule.key: rule.score for rule in choice.rules}
    reasons = [
        *((key, "query", matches[key].score, matches[key].signals) for key in block.items if key in matches),
        *((key, "push", 1.0, {}) for key in block.items if key not in matches),
        *((key, "rule", rule_scores[key], {"rule": rule_scores[key]}) for key in block.rules),
    ]
    keys = [*block.items, *block.rules]
    candidates = matches | {
        item.key: item for item in choice.candidates[:CANDIDATES_SHOWN] if item.key not in matches
    }
    metadata = {
        "tokens": estimate_tokens(block.text),
        "gate": choice.gate,
        "gate_threshold": tuning.GATE,
        "injected": [
            {
                "key": key,
                "rank": rank,
                "score": score,
                "source": source,
                "confidence": memories[key].confidence,
                "signals": signals,
            }
            for rank, (key, source, score, signals) in enumerate(reasons)
        ],
        "candidates": [
            {"key": item.key, "score": item.score, "signals": item.signals, "injected": item.key in keys}
            for item in sorted(candidates.values(), key=lambda item: -item.points)
        ],
        "best_by_keywords": choice.best_by_keywords,
        "best_by_vectors": choice.best_by_vectors,
    }
    return [memories[key] for key in keys], block.text, metadata
