"""Writing a brief out: the entries that fit, each under its heading."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from harkback.brief.choosing import Conversation, Pick, Plan
from harkback.brief.gist import gist
from harkback.brief.weights import chance
from harkback.recall.block import label, one_line, rules_heading
from harkback.records.memory import DAY, Memory
from harkback.text.frame import FOOTER, HEADER, RULES_HEADING, TEAMMATES_HEADING
from harkback.text.tokens import estimate_tokens

PINS = "Pinned:"
CORRECTIONS = "What the user said earlier in this conversation:"
NOTES = "Notes:"
AGENTS_NOTES = "The agent's own notes, which the user has not confirmed:"
LESSONS = "Learnt from failed commands:"
EARLIER = "Said in earlier conversations, perhaps for one task only:"
CLOSING = "Look further with memory_search or memory_context(key); keep what should last with memory_note."
_ABOVE_WORK = (PINS, RULES_HEADING, TEAMMATES_HEADING, CORRECTIONS, NOTES, AGENTS_NOTES, LESSONS)

# Characters of an entry.
PIN_LENGTH = 700
ENDING_LENGTH = 360
LENGTH = 180
ASKED_LENGTH = 130
# The most of the brief that each kind may take.
PINS_SHARE = RULES_SHARE = 0.45
CORRECTIONS_SHARE = 0.3
LESSONS_SHARE = 0.2
SMALLEST_ENTRY = 25  # tokens
SURE_NOTES, LEAST_NOTE_ODDS = 8, -4.6  # beyond so many, a note must be this likely to be needed
MISSES = 4  # entries that do not fit, after which no shorter one is sought

RUNNING = 600.0  # seconds since its last reply within which a conversation may be going on
ANSWERING = 3_600.0  # and since its last prompt, if that has no reply
LONGEST_BRANCH = 60
_NOT_OF_A_BRANCH = re.compile(r"[^\w./@+-]")


@dataclass(slots=True)
class Page:
    """A brief as it fills up."""

    reader: str
    now: float
    tokens: int
    most_bytes: int
    closing: bool = False
    _sections: dict[str, dict[str, tuple[Memory, str]]] = field(default_factory=dict)
    _work: dict[str, float] = field(default_factory=dict)  # the headings of conversations, and their order
    _spent: float = 0.0
    _odds: dict[str, float] = field(default_factory=dict)  # of each entry, by key

    def __post_init__(self) -> None:
        self._spent = self._cost(f"{HEADER}\n{FOOTER}" + f"\n{CLOSING}" * self.closing)

    @property
    def memories(self) -> list[Memory]:
        """In the order of the text."""
        return [memory for heading in self._headings() for memory, _ in self._entries(heading)]

    @property
    def text(self) -> str:
        lines = [
            line
            for heading in self._headings()
            for line in (heading, *(entry for _, entry in self._entries(heading)))
        ]
        return "\n".join([HEADER, *lines, *[CLOSING] * self.closing, FOOTER]) if lines else ""

    def chance_of(self, key: str) -> float:
        """Return the probability that it is needed, or 1 for what is there without being ranked."""
        return chance(self._odds[key])

    def fill(
        self,
        plan: Plan,
        memories: Mapping[str, Memory],
        notes: Sequence[Pick],
        lessons: Sequence[Memory],
        max_rules: int,
    ) -> None:
        """What must be there goes first, each kind within its share. The rest goes by its odds."""

        def held(keys: Iterable[str]) -> list[Memory]:
            return [memories[key] for key in keys if key in memories]

        def add(pick: Pick, length: int) -> bool:
            """Return whether there was room."""
            memory = memories.get(pick.key)
            if memory is None or pick.key in self._odds:
                return True
            heading = self._heading(memory, pick.conversation, memories)
            text = memory.content if memory.note else gist(memory, plan.worth, length)
            return self._add(heading, memory, [text], self.tokens, pick.odds)

        self._add_all(PINS_SHARE, ((PINS, it, [gist(it, plan.worth, PIN_LENGTH)]) for it in held(plan.pins)))
        corrections = held(plan.corrections)
        self._add_all(CORRECTIONS_SHARE, ((CORRECTIONS, it, [gist(it, {}, LENGTH)]) for it in corrections))
        rules = held(plan.rules)[:max_rules]
        self._add_all(RULES_SHARE, ((rules_heading(it, self.reader), it, it.rules) for it in rules))
        for pick in plan.latest:
            is_asked = pick.key in memories and memories[pick.key].role == "user"
            add(pick, ASKED_LENGTH if is_asked else min(ENDING_LENGTH, int(self.tokens - self._spent) * 2))
        self._add_all(LESSONS_SHARE, ((LESSONS, it, [it.content]) for it in lessons))
        notes = [
            pick for place, pick in enumerate(notes) if place < SURE_NOTES or pick.odds >= LEAST_NOTE_ODDS
        ]
        rest = sorted([*notes, *plan.others], key=lambda pick: -pick.odds)
        misses = 0
        for pick in (*plan.requests, *rest):
            misses += not add(pick, LENGTH)
            if misses == MISSES:
                break

    def _add_all(self, share: float, entries: Iterable[tuple[str, Memory, Sequence[str]]]) -> None:
        limit = min(self._spent + share * self.tokens, self.tokens)
        for place, (heading, memory, texts) in enumerate(entries):
            self._add(heading, memory, texts, limit if place else self.tokens)
            if limit - self._spent < SMALLEST_ENTRY:
                return

    def _add(
        self, heading: str, memory: Memory, texts: Sequence[str], limit: float, odds: float = math.inf
    ) -> bool:
        start = label(memory, self.reader, remarks=heading != AGENTS_NOTES)
        entry = "\n".join(start + line for line in map(one_line, texts) if line)
        price = self._cost(f"{entry}\n" + f"{heading}\n" * (heading not in self._sections))
        if memory.key in self._odds or not entry or self._spent + price > limit:
            return False
        self._spent += price
        self._odds[memory.key] = odds
        self._sections.setdefault(heading, {})[memory.key] = memory, entry
        return True

    def _heading(self, memory: Memory, conversation: Conversation | None, held: Mapping[str, Memory]) -> str:
        if memory.note:
            if not memory.note.confirmed:
                return AGENTS_NOTES
            return rules_heading(memory, self.reader) if memory.rules else NOTES
        if conversation is None:
            return EARLIER
        idle, last = self.now - conversation.ended_at, held.get(conversation.last_key, memory)
        branch = _NOT_OF_A_BRANCH.sub("", last.branch or memory.branch or "")[:LONGEST_BRANCH]
        heading = f"Work {_age(idle)}" + f" on branch {branch}" * bool(branch)
        if conversation.is_answering and idle < ANSWERING:
            heading += ", still running"
        elif idle < RUNNING:
            heading += ", perhaps still running"
        # Two conversations of the same age must not read as one.
        while self._work.setdefault(f"{heading}:", conversation.ended_at) != conversation.ended_at:
            heading = heading.replace("Work", "Other work") if heading[0] == "W" else f"{heading}, too"
        return f"{heading}:"

    def _headings(self) -> list[str]:
        work = sorted(self._work, key=lambda heading: -self._work[heading])
        return [heading for heading in (*_ABOVE_WORK, *work, EARLIER) if heading in self._sections]

    def _entries(self, heading: str) -> list[tuple[Memory, str]]:
        entries = list(self._sections[heading].values())
        if heading in self._work or heading == CORRECTIONS:
            entries.sort(key=lambda entry: (entry[0].position, entry[0].part))
        return entries

    def _cost(self, text: str) -> float:
        """In tokens, or in the same share of the bytes if that is more."""
        return max(estimate_tokens(text), len(text.encode()) * self.tokens / self.most_bytes)


def _age(seconds: float) -> str:
    for unit, length, least in (("day", DAY, 2), ("hour", 3_600, 1), ("minute", 60, 1)):
        if (count := int(seconds // length)) >= least:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
