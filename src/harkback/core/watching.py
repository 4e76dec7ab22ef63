"""What tool calls are compared with, and what each conversation has done so far.

Both are kept in the journal, a file on this machine, so that most calls need nothing from the store. The
watch list follows the store's change log, and holds hashes and no text.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from harkback.budget import Budget
from harkback.core.cueing import Tally, Watched
from harkback.core.project import Project
from harkback.learning.repetition import is_misjudged
from harkback.lessons.journal import Journal, open_journal
from harkback.lessons.known import KnownLessons, Sighting
from harkback.lessons.trail import Trail
from harkback.recall.cues import cues_of, is_deed
from harkback.records.memory import DAY, Memory, digest, is_held_back
from harkback.store.follower import Follower

JOURNAL_NAME = "tools.db"
CONVERSATION_KEPT = 2 * DAY
WATCH_LIST_KEPT = SLIP_KEPT = 60 * DAY
DOUBTED = 0.3  # a memory whose confidence has fallen below this is not brought up


@dataclass(slots=True)
class WatchList:
    follower: Follower = field(default_factory=Follower)
    lessons: KnownLessons = field(default_factory=KnownLessons)
    cued: dict[str, Watched] = field(default_factory=dict)  # notes and rules, by key


@dataclass(slots=True)
class _Place:
    """The start of a watch list, which is much quicker to read than all of it."""

    follower: Follower = field(default_factory=Follower)


@dataclass(slots=True)
class Conversation:
    calls: int = 0  # since its last reply
    given: set[str] = field(default_factory=set)  # keys, as far as this machine knows
    events: dict[str, str | None] = field(default_factory=dict)  # that gave it lessons, by their keys
    waiting: list[str] = field(default_factory=list)  # keys that go with its next prompt
    held: set[str] = field(default_factory=set)  # the names of the cues that its calls have held
    spent: set[str] = field(default_factory=set)  # and of the deeds that have brought up their rules
    is_counted: bool = False  # in the tally of cues
    is_in_step: bool = False  # the watch list has caught up since it began


class Pages:
    """One project's part of the journal."""

    def __init__(self, journal: Journal, scope: str) -> None:
        self._journal, self._scope = journal, scope

    def watch_list(self) -> WatchList:
        return self._journal.read(self._name("watch"), WatchList) or WatchList()

    def follower(self) -> Follower:
        return (self._journal.read(self._name("watch"), _Place) or _Place()).follower

    def put_watch_list(self, watch_list: WatchList) -> None:
        self._journal.write(self._name("watch"), watch_list, WATCH_LIST_KEPT)
        self._journal.drop_expired()

    def tally(self) -> Tally:
        return self._journal.read(self._name("tally"), Tally) or Tally()

    def put_tally(self, tally: Tally) -> None:
        self._journal.write(self._name("tally"), tally, WATCH_LIST_KEPT)

    @contextmanager
    def conversation(self, session_id: str) -> Iterator[Conversation]:
        name = self._name("conversation", session_id)
        conversation = self._journal.read(name, Conversation) or Conversation()
        yield conversation
        self._journal.write(name, conversation, CONVERSATION_KEPT)

    @contextmanager
    def trail(self, session_id: str) -> Iterator[Trail]:
        name = self._name("trail", session_id)
        trail = self._journal.read(name, Trail) or Trail()
        yield trail
        self._journal.write(name, trail, CONVERSATION_KEPT)

    def slip(self, obstacle: str) -> Sighting | None:
        """Return a cure that becomes a lesson if another conversation meets the same obstacle."""
        return self._journal.read(self._name("slip", obstacle), Sighting)

    def put_slip(self, slip: Sighting) -> None:
        self._journal.write(self._name("slip", slip.lesson.obstacle), slip, SLIP_KEPT)

    def drop_slip(self, obstacle: str) -> None:
        self._journal.delete(self._name("slip", obstacle))

    def _name(self, kind: str, of: str = "") -> str:
        return f"{kind}:{digest(self._scope, of)}"


@contextmanager
def pages_of(project: Project) -> Iterator[Pages]:
    """Hold the journal's lock. Nothing slow may be done meanwhile, such as a call to the store."""
    with open_journal(project.config.home / JOURNAL_NAME, project.clock()) as journal:
        yield Pages(journal, f"{project.failures.scope}:{project.config.author}")


def is_used(project: Project) -> bool:
    """Whether a tool call has ever been reported on this machine."""
    return project.config.tools and (project.config.home / JOURNAL_NAME).exists()


def is_in_force(memory: Memory) -> bool:
    return not memory.superseded_by and memory.confidence >= DOUBTED


def catch_up(project: Project, budget: Budget, session_id: str | None = None) -> None:
    """Bring the watch list up to date, and with it what this session is known to have been given."""
    with pages_of(project) as pages:
        follower, changes = pages.follower(), _Changes()
    before = follower.cursor, follower.scan_from
    session = follower.follow(project.ledger, changes, session_id=session_id, seconds=budget.seconds)
    if (follower.cursor, follower.scan_from) == before and not session:
        return
    with pages_of(project) as pages:
        watch_list = pages.watch_list()
        if (watch_list.follower.cursor, watch_list.follower.scan_from) == before:  # or another was quicker
            watch_list.follower = follower
            changes.apply_to(watch_list, project.config.author)
            pages.put_watch_list(watch_list)
        if session:
            with pages.conversation(session.id) as conversation:
                conversation.given.update(session.given)
                conversation.is_in_step = not follower.behind


def current(project: Project, budget: Budget) -> WatchList:
    catch_up(project, budget)
    with pages_of(project) as pages:
        return pages.watch_list()


def take_count(project: Project, session_id: str | None) -> int:
    """Return how many tool calls the session has made since this was last asked."""
    if not (session_id and is_used(project)):
        return 0
    with pages_of(project) as pages, pages.conversation(session_id) as conversation:
        calls, conversation.calls = conversation.calls, 0
    return calls


def reset(project: Project, session_id: str) -> None:
    """Let the session be given again what it has lost."""
    if is_used(project):
        with pages_of(project) as pages, pages.conversation(session_id) as conversation:
            conversation.given.clear()
            conversation.spent.clear()


def erase(project: Project) -> None:
    """Destroy all text in the journal: failures that wait for a cure, and cures that are no lesson yet."""
    if (path := project.config.home / JOURNAL_NAME).exists():
        with open_journal(path, project.clock()) as journal:
            journal.delete("trail:*")
            journal.delete("slip:*")


class _Changes:
    """A `Mirror` that only collects, so that the journal is not locked while the store is read."""

    def __init__(self) -> None:
        self._is_rebuild = False
        self._memories: dict[str, Memory | None] = {}

    def clear(self) -> None:
        self._is_rebuild, self._memories = True, {}

    def apply(self, live: list[Memory], gone: Collection[str], vectors: Mapping[str, bytes]) -> None:
        self._memories |= dict.fromkeys(gone)
        self._memories |= {memory.key: memory if _is_watched(memory) else None for memory in live}

    def erased(self, keys: Collection[str]) -> None:
        """The watch list holds no text."""

    def apply_to(self, watch_list: WatchList, reader: str) -> None:
        if self._is_rebuild:
            watch_list.lessons.by_key.clear()
            watch_list.cued.clear()
        for key, memory in self._memories.items():
            watch_list.cued.pop(key, None)
            if memory is None:
                watch_list.lessons.drop(key)
            elif memory.lesson:
                watch_list.lessons.put(memory, reader)
            elif cues := cues_of(memory):
                is_rule = memory.rules or (memory.note and memory.note.kind == "rule")
                deeds = tuple(filter(is_deed, cues)) if is_rule else ()
                watch_list.cued[key] = Watched(cues, deeds, memory.said_at)


def _is_watched(memory: Memory) -> bool:
    if memory.note:
        return is_in_force(memory) and not is_held_back(memory)
    return is_in_force(memory) and bool(memory.lesson or (memory.rules and not is_misjudged(memory)))
