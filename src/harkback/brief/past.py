"""What a brief needs to know of earlier conversations, whatever the prompt, as arrays over the index."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from harkback.brief.recurrence import recurrence
from harkback.recall import exchanges
from harkback.recall.index import traits
from harkback.recall.index.index import Index
from harkback.recall.index.table import Array, best_by_group
from harkback.text.terms import term_id, terms

LONGEST_FAREWELL = 14  # terms


def _ids(words: str) -> frozenset[int]:
    return frozenset(map(term_id, terms(words)))


# A reply says with these what is still to be done.
_UNDONE = _ids("remaining todo pending outstanding unfinished blocked")
LEFT_TO_DO = _UNDONE | _ids("next left")
_WANTING = _ids("want need prefer sure ensure instead always never")
_LEAVING = _ids("bye goodbye goodnight night tomorrow gotta gtg ttyl leave stopping lunch bed wrap")


class Past:
    """All new conversations have the same past, so the warm process works it out before one begins."""

    def __init__(self, index: Index, own: Array | None = None) -> None:
        """`own` marks the rows of the conversation that looks back."""
        self.index, self.rows = index, index.rows
        self.turn, self.conversation = index.threads.rows["turn"], index.threads.rows["session"]
        self.said = self.rows["alive"] & ~(self.rows["note"] | self.rows["lesson"])
        self.own = np.zeros(len(self.rows), bool) if own is None else own
        self.talk = self.said & self.rows["in_session"] & ~self.own  # of the other conversations
        self._features: dict[str, Array] = {}

    def feature(self, name: str) -> Array:
        """`user.x` is the feature x of the user's passages alone."""
        if name not in self._features:
            speaker, _, rest = name.rpartition(".")
            values = self.feature(rest) & self.rows["user"] if speaker else FEATURES[name](self)
            self._features[name] = values if values.dtype == bool else values.astype(np.float32)
        return self._features[name]

    def work_out(self) -> None:
        self.index.derived(exchanges.one_offs)
        for name in FEATURES:
            self.feature(name)
        self.telling  # noqa: B018 - it is cached

    @cached_property
    def ends(self) -> Array:
        """For each conversation, when it last spoke. Minus infinity for one that does not count."""
        return self.best_of_conversation(self.rows["created_at"], -np.inf)

    @cached_property
    def ago(self) -> Array:
        """For each row, how many conversations have ended since its own, or since it was said again."""
        ago = self.conversations_since(self.ends)[self.conversation]
        later = np.flatnonzero(self.rows["said_at"] > self.ends[self.conversation])
        ago[later] = self.conversations_since(self.rows["said_at"][later])
        return ago

    @cached_property
    def turns_to_end(self) -> Array:
        last = self.best_of_conversation(self.rows["position"], 0)[self.conversation]
        turns: Array = np.maximum(last - self.rows["position"], 0)
        return turns

    @cached_property
    def farewells(self) -> Array:
        """For each row, whether it is a conversation's last prompt and takes leave, or the reply to that."""
        is_short = (self.rows["length"] <= LONGEST_FAREWELL) & (self.turns_to_end <= 1) & self.talk
        is_short &= (self.holding(_UNDONE) == 0) & ~(self.feature("rule_like") | self.feature("opens"))
        leaves = is_short & self.rows["user"] & (self.holding(_LEAVING) > 0)
        follows = self.best_of_turn(leaves)[self.index.threads.turns["previous"][self.turn]]
        return leaves | (is_short & follows)

    @cached_property
    def telling(self) -> Array:
        """For each row, whether it could say something by itself: no chore, bare question or dead end."""
        complains = self.has(traits.PROBLEM | traits.ONLY_ASKS) & ~self.feature("rule_like")
        is_idle = self.has(traits.REPORTS) | (self.rows["length"] < np.where(self.rows["user"], 2, 4))
        return self.said & ~(complains | is_idle | self.farewells | self.index.derived(exchanges.objected))

    def conversations_since(self, times: Array) -> Array:
        ends = np.sort(self.ends)
        return len(ends) - ends.searchsorted(times, side="right")

    def best_of_conversation(self, values: Array, floor: float) -> Array:
        count = self.index.threads.session_count
        return best_by_group(self.conversation[self.talk], values[self.talk], count, floor)

    def best_of_turn(self, values: Array) -> Array:
        return best_by_group(self.turn, values * self.said, len(self.index.threads.turns))

    def marked(self, keys: Iterable[str]) -> Array:
        """Return for each row whether it has one of these keys."""
        marks, row_of = np.zeros(len(self.rows), bool), self.index.row_of
        marks[[row_of[key] for key in keys if key in row_of]] = True
        return marks

    def has(self, trait: int) -> Array:
        return self.rows["traits"] & trait > 0

    def holding(self, wanted: frozenset[int]) -> Array:
        """Return for each row how many of these terms it holds."""
        hits = self.index.postings.find(np.array(sorted(wanted), np.uint32), self.said)
        return np.bincount(hits.row, minlength=len(self.rows))


def _overtaken(past: Past) -> Array:
    """Whether the user objected to something, or revised it, later in the conversation."""
    turning = past.has(traits.OBJECTS | traits.REVISES) * past.rows["position"]
    return past.best_of_conversation(turning, 0)[past.conversation] > past.rows["position"]


def _trait(trait: int) -> Callable[[Past], Array]:
    return lambda it: it.has(trait)


FEATURES: dict[str, Callable[[Past], Array]] = {
    # When and where it was said.
    "ago": lambda it: np.log1p(it.ago),
    "from_end": lambda it: np.log1p(it.turns_to_end),
    "conversation_length": lambda it: np.log1p(it.turns_to_end + it.rows["position"]),
    "opens": lambda it: (it.rows["position"] == 0) & it.rows["in_session"],
    "part": lambda it: np.log1p(it.rows["part"]),
    # What it is like.
    "user": lambda it: it.rows["user"],
    "length": lambda it: np.log1p(it.rows["characters"]),
    "turn_length": lambda it: np.log1p(np.bincount(it.turn, it.rows["characters"] * it.said))[it.turn],
    "rule_like": lambda it: it.rows["rule_likeness"] > 0,
    "recurs": lambda it: np.log(recurrence(it.index)),
    "wants": lambda it: it.holding(_WANTING) > 0,
    "left_to_do": lambda it: np.log1p(it.holding(LEFT_TO_DO)),
    "negates": _trait(traits.NEGATES),
    "objects": _trait(traits.OBJECTS),
    "orders": _trait(traits.ORDERS),
    "asks": _trait(traits.ENDS_ASKING),
    "numbers": _trait(traits.TELLS_NUMBER),
    "command": _trait(traits.COMMAND),
    "agrees": _trait(traits.AGREES),
    "file": _trait(traits.NAMES_FILE),
    "overtaken": _overtaken,
    "assistant_ago": lambda it: it.feature("ago") * ~it.rows["user"],
    "code": _trait(traits.HAS_CODE),
}
