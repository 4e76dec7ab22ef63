"""Writing the chosen memories out, within a budget."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from harkback.recall import tuning
from harkback.recall.excerpt import ELLIPSIS, excerpt
from harkback.recall.select import Choice
from harkback.records.events import Metadata
from harkback.records.memory import Memory
from harkback.text.frame import FOOTER, HEADER, MOST_BYTES, RULES_HEADING, TEAMMATES_HEADING, inert
from harkback.text.tokens import estimate_tokens

LONGEST_NAME = 40
_LAST_DAY = 253_402_214_400  # of the year 9999
_NOT_OF_A_NAME = re.compile(r"[^\w .@'-]")
_PREAMBLE = re.compile(
    r"(?:(?:also|and|so|now|please|from now on|(?:going|moving) forward|(?:remember|make sure|be sure) to"
    r"|i(?:['’]d| would)? (?:like|want|need) you to),? )+",
    re.IGNORECASE,
)

OutputFormat = Literal["block", "content"]


@dataclass(frozen=True, slots=True)
class Block:
    text: str = ""
    items: tuple[str, ...] = ()  # keys
    rules: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class BlockWriter:
    max_tokens: int
    reader: str  # whose memories need no name
    output_format: OutputFormat = "block"

    def write(
        self,
        items: Sequence[Memory],
        rules: Sequence[tuple[Memory, str]],
        worth: Mapping[int, float],
        *,
        is_terse: bool = False,
    ) -> Block:
        """`rules` are memories and their sentences. `worth` says which terms an excerpt should keep."""
        framed = self.output_format == "block"
        room = self.max_tokens - self._cost(f"{HEADER}\n{FOOTER}") * framed
        # Rules leave room for the best item.
        rule_room = min(self.max_tokens / 2, room - tuning.ROOM_FOR_AN_ITEM * bool(items))
        rule_keys, ending = self._rule_lines(rules, rule_room)
        room -= sum(self._cost(f"{line}\n") for line in ending)
        notes = self._whole([memory for memory in items if memory.note], room)
        room -= sum(self._cost(f"{entry}\n") for entry in notes.values())
        rest = [memory for memory in items if memory.key not in notes]
        cut = self._entries(rest, worth, min(room, tuning.TERSE_ITEM * len(rest)) if is_terse else room)
        written = notes | cut
        entries = {memory.key: written[memory.key] for memory in items if memory.key in written}
        if not (lines := [*entries.values(), *ending]):
            return Block()
        text = "\n".join([HEADER, *lines, FOOTER] if framed else lines)
        return Block(text, tuple(entries), tuple(dict.fromkeys(rule_keys)))

    def _rule_lines(self, rules: Sequence[tuple[Memory, str]], room: float) -> tuple[list[str], list[str]]:
        """Return the keys of those that fit, and their lines: the reader's own first, then a teammate's."""
        keys: list[str] = []
        lines: list[str] = []
        if sum(self._cost(f"{self._label(memory)}{sentence}\n") for memory, sentence in rules) > room:
            rules = [(memory, _without_preamble(sentence)) for memory, sentence in rules]
        for memory, sentence in sorted(rules, key=lambda rule: _is_anothers(rule[0], self.reader)):
            heading = rules_heading(memory, self.reader)
            new = [heading] * (self.output_format == "block" and heading not in lines)
            new.append(self._label(memory) + one_line(sentence))
            if (price := sum(self._cost(f"{line}\n") for line in new)) <= room:
                room -= price
                keys.append(memory.key)
                lines += new
        return keys, lines

    def _whole(self, notes: Sequence[Memory], room: float) -> dict[str, str]:
        """The entries of the notes that fit uncut. Half of a note may say something else."""
        entries = {}
        for memory in notes:
            entry = self._label(memory) + inert(memory.content).strip()
            if (price := self._cost(f"{entry}\n")) <= room:
                entries[memory.key], room = entry, room - price
        return entries

    def _entries(self, items: Sequence[Memory], worth: Mapping[int, float], room: float) -> dict[str, str]:
        """Short ones stay whole, and the long ones share the rest, the best taking more."""
        admitted: list[tuple[Memory, str, str, float]] = []
        promised = 0.0
        for memory in items:
            start, text = self._label(memory), inert(memory.content).strip()
            overhead, price = self._cost(f"{start}\n"), self._cost(text)
            least = min(price, tuning.SHORTEST_EXCERPT if admitted else 1)
            if text and promised + overhead + least <= room:
                admitted.append((memory, start, text, price))
                room -= overhead
                promised += min(price, tuning.SHORTEST_EXCERPT)
        shares = [tuning.BEST_ITEM_SHARE if place == 0 else 1 for place in range(len(admitted))]
        shares_left = sum(shares)
        entries = dict.fromkeys((memory.key for memory, *_ in admitted), "")
        for (memory, start, text, price), share in sorted(zip(admitted, shares, strict=True), key=_by_need):
            allowed = room * share / shares_left
            if price > allowed:
                text = excerpt(text, worth, allowed, self._cost)
                price = self._cost(text)
            entries[memory.key] = text and start + text
            room, shares_left = room - price, shares_left - share
        return {key: entry for key, entry in entries.items() if entry}

    def _label(self, memory: Memory) -> str:
        return label(memory, self.reader) if self.output_format == "block" else ""

    def _cost(self, text: str) -> float:
        """In tokens, or in the same share of the bytes if that is more."""
        return max(estimate_tokens(text), len(text.encode()) * self.max_tokens / MOST_BYTES)


def label(memory: Memory, reader: str, *, remarks: bool = True) -> str:
    """Return the start of a memory's entry: its date, who said it and its key."""
    day = time.strftime("%Y-%m-%d", time.gmtime(min(max(memory.said_at, 0), _LAST_DAY)))
    name = _NOT_OF_A_NAME.sub("", memory.author)[:LONGEST_NAME] if memory.author != reader else ""
    who = memory.role + f" ({name})" * bool(name)
    if remarks and memory.note and not memory.note.confirmed:
        who += ", unconfirmed note"
    return f"- [{day} {who}{', since replaced' * bool(memory.superseded_by)} #{memory.key}] "


def rules_heading(memory: Memory, reader: str) -> str:
    return TEAMMATES_HEADING if _is_anothers(memory, reader) else RULES_HEADING


def one_line(text: str) -> str:
    """Return stored text as it may stand in an entry of one line."""
    return inert(" ".join(inert(text).split()))  # joining its lines may have made a label


def _without_preamble(rule: str) -> str:
    """Where rules are short of room, their heading says enough of who wants them and for how long."""
    preamble = _PREAMBLE.match(rule)
    return f"{ELLIPSIS} {rule[preamble.end() :]}" if preamble and rule[preamble.end() :] else rule


def _is_anothers(memory: Memory, reader: str) -> bool:
    return memory.author not in ("", reader)


def _by_need(pair: tuple[tuple[Memory, str, str, float], float]) -> float:
    return pair[0][3] / pair[1]


CANDIDATES_SHOWN = 20


def compose(
    choice: Choice,
    notes: Mapping[str, float],
    memories: Mapping[str, Memory],
    writer: BlockWriter,
    max_items: int,
    max_rules: int,
) -> tuple[list[Memory], str, Metadata]:
    """The memories that got in, the block and its metadata. Keys that are not in `memories` are left out.

    `notes` are the keys of notes with their scores. They go ahead of the record.
    """
    matches = {item.key: item for item in choice.items if item.key in memories and item.key not in notes}
    pushes = [key for key in choice.pushes if key in memories and key not in (*notes, *matches)]
    # Pushes that find no place now come with the session's next prompt.
    items = [*filter(memories.__contains__, notes), *matches][: max_items - min(len(pushes), max_items // 2)]
    items += pushes[: max_items - len(items)]
    rules = [
        (memories[rule.key], memories[rule.key].rules[line])
        for rule in choice.rules
        if rule.key in memories and rule.key not in items
        for line in rule.lines
        if line < len(memories[rule.key].rules)
    ]
    block = writer.write(
        [memories[key] for key in items],
        rules[:max_rules],
        choice.worth,
        is_terse=choice.is_terse and not pushes,
    )

    rule_scores = {rule.key: rule.score for rule in choice.rules}
    reasons = [
        *((key, "note", notes[key], {"note": notes[key]}) for key in block.items if key in notes),
        *((key, "query", matches[key].score, matches[key].signals) for key in block.items if key in matches),
        *((key, "push", 1.0, {}) for key in block.items if key not in (*notes, *matches)),
        *((key, "rule", rule_scores[key], {"rule": rule_scores[key]}) for key in block.rules),
    ]
    keys = [*block.items, *block.rules]
    candidates = matches | {
        item.key: item for item in choice.candidates[:CANDIDATES_SHOWN] if item.key not in matches
    }
    metadata: Metadata = {
        "tokens": estimate_tokens(block.text),
        "verdict": choice.verdict,
        "gate": choice.gate,
        "gate_threshold": choice.threshold,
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
