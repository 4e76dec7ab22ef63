"""Choosing from the record: where recent work stood, and what was said that should last."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from harkback.brief.record import Record
from harkback.brief.weights import log_odds
from harkback.recall import exchanges
from harkback.recall.index import traits
from harkback.recall.index.index import name_hash
from harkback.recall.index.table import Array
from harkback.recall.rank.standing import pushed, standing, top
from harkback.recall.select import keeps_notebook
from harkback.recall.vocabulary import ROUTINE
from harkback.records.note import LONGEST_NOTE

# Logarithms of odds.
LEAST_ODDS = -5.5  # below this a passage is not worth its room
WORK_AHEAD = 1.0
NOTES_AHEAD = 2.0  # of a passage that may last, where a notebook is kept
BREVITY = 0.5
ONE_MORE = -1.5  # for each passage of one conversation beyond `ENOUGH`, since they seldom add to those
OTHER_BRANCH = -0.7
TEAMMATE = -1.5
STANDING = 0.5  # times its points for confidence and strength

DOUBTED = 0.4  # confidence; one contradiction takes a passage below it
ENTRY_TOKENS = 45  # a little less than most take, so that enough are chosen to fill the room
MOST_ENTRIES = 80
ENOUGH = 6  # passages of one conversation
LAST_TURNS = 8  # of a conversation, among which its ending is sought
SUBSTANTIAL = 8  # terms; a shorter reply seldom says where work stood
LATELY = 14 * 86_400.0  # the latest conversation on this branch leads if it is this near the latest of all
RECURRING = 3  # conversations in which a request must be made to be sure of a place
SAME_WORDS = 0.6  # the share of a passage's terms that make it a repeat of a better one
FEWEST_WORDS = 3  # telling ones; with fewer, as in "yes, apply that", it leans on what was on the screen
OWN_CORRECTIONS = 6


class Pick(NamedTuple):
    key: str
    odds: float  # their logarithm
    conversation: "Conversation | None" = None  # if it tells where that one's work stood


class Conversation(NamedTuple):
    ended_at: float
    is_answering: bool  # its last turn is a prompt
    last_key: str


@dataclass(frozen=True, slots=True)
class Reader:
    """Whom a brief is for."""

    author: str
    branch: str | None
    tokens: int = 900
    confidence_decay: bool = True


@dataclass(frozen=True, slots=True)
class Plan:
    """Keys and picks, each list best first."""

    pins: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    corrections: list[str] = field(default_factory=list)  # this conversation's own
    latest: list[Pick] = field(default_factory=list)  # how the latest conversation ended, and what it asked
    requests: list[Pick] = field(default_factory=list)  # that recur
    others: list[Pick] = field(default_factory=list)
    worth: Mapping[int, float] = field(default_factory=dict)  # of the prompt's terms

    def keys(self) -> set[str]:
        picks = [*self.latest, *self.requests, *self.others]
        ends = (pick.conversation.last_key for pick in picks if pick.conversation)
        return {*self.pins, *self.rules, *self.corrections, *(pick.key for pick in picks), *ends}


def plan(record: Record, reader: Reader, known_keys: Collection[str], noted_keys: Collection[str]) -> Plan:
    """Leaves out the keys that the conversation knows, and those that a note stands for."""
    index, columns = record.index, record.rows
    if not len(index):
        return Plan()
    known, noted = record.past.marked(known_keys), record.past.marked(noted_keys)
    governing = {rule.key for rule in index.rules.governing(record.query.text, None)}
    current = record.past.said & ~known & (columns["superseded_by"] == b"")
    work, lasting = _odds(record, reader)
    pins = pushed(columns, record.now)
    pins = pins[~known[pins]]
    rules = np.flatnonzero(current & columns["has_rules"] & ~columns["pinned"] & ~noted)
    rule_keys = index.keys(top(columns, rules, lasting, MOST_ENTRIES))
    free = current & ~(columns["has_rules"] | columns["pinned"])
    corrections = _own_corrections(record, free & ~noted)
    free &= ~(record.past.own | index.derived(exchanges.one_offs) | (columns["amended_by"] != b""))
    free &= columns["confidence"] >= DOUBTED

    # A note takes the place of its source, but not of a longer report on where the work stood.
    lasting[noted] = -np.inf
    tells_more = (columns["characters"] > LONGEST_NOTE) | (record.feature("left_to_do") > 0)
    free &= ~noted | (tells_more & ~columns["user"])
    latest = _latest(record, reader, free, work)
    free &= record.past.telling & ~record.past.has(traits.GRANTS)
    chosen = _Distinct(record, [*latest, *rules[-MOST_ENTRIES:].tolist()])
    has_notebook = keeps_notebook(index)
    recurring = free & _is_request(record) & (record.feature("recurs") >= np.log(RECURRING))
    requests = list(chosen.of(top(columns, np.flatnonzero(recurring), lasting, 0 if has_notebook else 3)))
    odds = np.logaddexp(work + WORK_AHEAD, lasting - NOTES_AHEAD * has_notebook)
    odds += BREVITY * np.log(300 / (np.minimum(columns["characters"], 180) + 80))
    count = min(reader.tokens // ENTRY_TOKENS, MOST_ENTRIES)
    likely = top(columns, np.flatnonzero(free & (odds >= LEAST_ODDS)), odds, 4 * count)
    others = list(islice(chosen.of(likely), 2 * count))
    odds[others] += _crowding(record, [*latest, *others])[len(latest) :]
    others = sorted((row for row in others if odds[row] >= LEAST_ODDS), key=lambda row: -odds[row])[:count]

    def pick(row: int, *, is_work: bool) -> Pick:
        conversation = _conversation(record, record.past.conversation[row]) if is_work else None
        return Pick(index.keys([row])[0], float(odds[row]), conversation)

    return Plan(
        index.keys(top(columns, pins, columns["importance"], len(pins))),
        sorted(rule_keys, key=lambda key: key not in governing),
        index.keys(corrections),
        [pick(row, is_work=True) for row in latest],
        [pick(row, is_work=False) for row in requests],
        [pick(row, is_work=work[row] > lasting[row]) for row in others],
        record.keywords.worth_by_term() if record.keywords else {},
    )


def _crowding(record: Record, rows: list[int]) -> list[float]:
    """What each row loses for coming from the same conversation as many before it."""
    told, losses = Counter[int](), []
    for number in record.past.conversation[rows].tolist():
        told[number] += 1
        losses.append(ONE_MORE * max(told[number] - ENOUGH, 0))
    return losses


def _is_request(record: Record) -> Array:
    columns = record.rows
    is_short = columns["user"] & (columns["length"] <= 2 * SUBSTANTIAL) & ~record.feature("opens")
    return is_short & (record.past.has(traits.ORDERS) | record.feature("rule_like"))


def _odds(record: Record, reader: Reader) -> tuple[Array, Array]:
    """That a passage is needed as the state of some work, and as something that lasts."""
    columns = record.rows
    points = standing(columns, np.arange(len(columns)), record.now, confidence_decay=reader.confidence_decay)
    trust = STANDING * sum(points.values())
    work, lasting = (
        trust + log_odds(ranker, record.feature, has_vectors=record.meaning is not None)
        for ranker in ("work", "lasting")
    )
    work += TEAMMATE * ~_is_readers(record, reader) + OTHER_BRANCH * ~_is_on_branch(record, reader)
    return np.where(record.past.talk, work, -np.inf), lasting


def _is_readers(record: Record, reader: Reader) -> Array:
    return np.isin(record.rows["author"], (name_hash(reader.author), name_hash("")))


def _is_on_branch(record: Record, reader: Reader) -> Array:
    """Whether the row's conversation was on the reader's branch at any time."""
    is_on = record.rows["branch"] == name_hash(reader.branch or "")
    return record.past.best_of_conversation(is_on, False)[record.past.conversation] | (not reader.branch)


def _latest(record: Record, reader: Reader, free: Array, odds: Array) -> list[int]:
    """The ending and the opening of the reader's latest conversation, by preference on this branch."""
    columns, ends = record.rows, record.past.ends[record.past.conversation]
    replies = record.past.talk & ~columns["user"] & record.past.telling
    if not (endings := replies).any():
        return []
    for preferred in (_is_readers(record, reader), _is_on_branch(record, reader)):
        endings = _narrowed(endings, preferred & (ends > ends[endings].max() - LATELY))
    its = (
        record.past.conversation
        == record.past.conversation[top(columns, np.flatnonzero(endings), ends, 1)[0]]
    )
    endings = replies & its
    endings &= columns["position"] > columns["position"][endings].max() - LAST_TURNS
    endings = _narrowed(endings, record.feature("left_to_do") > 0)
    endings = _narrowed(endings, columns["length"] >= SUBSTANTIAL)
    endings &= columns["position"] == columns["position"][endings].max()
    ending: list[int] = top(columns, np.flatnonzero(endings & free), odds, 1).tolist()
    prompts = np.flatnonzero(
        its & record.past.talk & columns["user"] & (columns["part"] == 0) & ~record.past.farewells
    )
    prompts = prompts[np.argsort(columns["position"][prompts], kind="stable")].tolist()
    asked = next((row for row in prompts if set(record.index.terms_of(row)) - ROUTINE), None)
    if asked is None or not free[asked] or exchanges.corrections(record.index, asked):
        return ending
    return [*ending, asked]


def _narrowed(rows: Array, preferred: Array) -> Array:
    return narrower if (narrower := rows & preferred).any() else rows


def _conversation(record: Record, number: int) -> Conversation:
    rows = np.flatnonzero(record.past.talk & (record.past.conversation == number))
    last = top(record.rows, rows, record.rows["position"], 1)
    is_answering = bool(record.rows["user"][last[0]])
    return Conversation(float(record.past.ends[number]), is_answering, record.index.keys(last)[0])


def _own_corrections(record: Record, free: Array) -> Array:
    """What the user told this conversation before it was compacted, the latest first."""
    columns = record.rows
    corrects = record.feature("rule_like") | (record.past.has(traits.OBJECTS) & (columns["length"] > 1))
    rows = np.flatnonzero(free & record.past.own & columns["user"] & corrects)
    return top(columns, rows, columns["said_at"], OWN_CORRECTIONS)


class _Distinct:
    """Lets rows through that add something to those before them, and that nothing has corrected."""

    def __init__(self, record: Record, rows: list[int]) -> None:
        self._record = record
        self._turns = set(record.past.turn[rows].tolist())
        self._told = [self._telling(row) for row in rows]

    def of(self, rows: Array) -> Iterator[int]:
        record = self._record
        for row in rows.tolist():
            words = self._telling(row)
            is_repeat = any(len(words & told) >= SAME_WORDS * len(words) for told in self._told)
            stands_alone = len(words) >= FEWEST_WORDS or record.feature("rule_like")[row]
            if is_repeat or record.past.turn[row] in self._turns or not stands_alone:
                continue
            if not (record.rows["user"][row] and exchanges.corrections(record.index, row)):
                self._turns.add(record.past.turn[row])
                self._told.append(words)
                yield row

    def _telling(self, row: int) -> set[int]:
        return set(self._record.index.terms_of(row)) - ROUTINE
