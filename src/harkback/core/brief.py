"""The brief: putting it together, and noting in one write that the session has it."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from harkback import project as checkout
from harkback.budget import UNLIMITED, Budget
from harkback.core import backlog, lessons, sessions
from harkback.core.giving import Given
from harkback.core.notebook import shelf_of
from harkback.core.project import Project
from harkback.core.recall import AssemblyResult, unsearched
from harkback.core.recorder import Recorder
from harkback.learning.inference import prompt_terms
from harkback.records.memory import Memory
from harkback.records.session import PendingTurn
from harkback.store.protocol import Batch
from harkback.text.frame import MOST_BYTES, joined

if TYPE_CHECKING:
    from harkback.recall.select import Reading

FEWEST_BYTES = 600  # if a prompt's block leaves less, the brief waits for the next prompt


@dataclass(frozen=True, slots=True)
class Occasion:
    """Where a brief goes."""

    branch: str | None = None
    has_server: bool = False  # the client has our MCP server
    context_is_kept: bool = True
    beside: Given = field(default_factory=Given)  # the block with which it shares a frame


def preview(project: Project, query: str = "", budget: Budget = UNLIMITED) -> AssemblyResult:
    """Return the brief that a new conversation would get with this prompt. Nothing is changed."""
    with project.retriever.reading(query, budget) as reading:
        pass
    return compose(project, reading, budget, Occasion(checkout.branch(project.config.directory)))


def give(
    project: Project, session_id: str | None, query: str, budget: Budget, recorder: Recorder | None
) -> str:
    """Return the session's brief, unless it has had one since its last reset."""
    backlog.verify_rules(project, budget)
    if session_id is None:
        return preview(project, query, budget).formatted
    with project.retriever.reading(query, budget, session_id) as reading:
        pass
    occasion = Occasion(checkout.branch(project.config.directory), beside=Given(reading=reading))
    return add_to_block(project, query, None, budget, recorder, occasion).block


def add_to_block(
    project: Project,
    query: str,
    turn_id: str | None,
    budget: Budget,
    recorder: Recorder | None,
    occasion: Occasion,
) -> Given:
    """Return the prompt's block with the brief in its frame, if one is due."""
    given, ledger = occasion.beside, project.ledger
    if not (project.config.brief_tokens and given.reading and (session := given.reading.session)):
        return given
    if (session.briefed and occasion.context_is_kept) or _room(given) < FEWEST_BYTES or budget.is_overdue:
        return given
    reading = given.reading
    result = compose(project, reading, budget, occasion)

    def decide(batch: Batch) -> Given:
        nonlocal result
        current, event_id = sessions.current(project, ledger.session(session.id)), None
        if current.briefed and occasion.context_is_kept:  # another prompt of this session got there first
            return given
        if occasion.context_is_kept and any(memory.key in current.given for memory in result.records):
            # Another hook has answered this prompt since the session was read.
            result = compose(project, replace(reading, session=current), budget, occasion)
        keys = tuple(memory.key for memory in result.records)
        if recorder and keys:
            with project.failures.contained("telemetry"):  # it must not cost the brief
                event_id = recorder.record(batch, ledger.agent_id, result, query, session.id, turn_id)
        asked = prompt_terms(query, result.records)
        brief = PendingTurn(None, batch.now, keys, None, sessions.BRIEF, asked, keys, event_id)
        batch.session = sessions.stage_brief(current, brief)
        batch.succeed("brief")
        staged = sessions.joined(given.staged, brief) if given.staged else brief
        return Given(joined([given.block, result.formatted]), staged, given.reading, session.id)

    return ledger.transact(decide)


def compose(project: Project, reading: "Reading", budget: Budget, occasion: Occasion) -> AssemblyResult:
    """Choose the brief and write it out. This only reads."""
    from harkback.brief import choosing  # numpy is slow to import
    from harkback.brief.notes import Notebook
    from harkback.brief.record import Record
    from harkback.brief.writing import Page

    started, config, now = time.perf_counter(), project.config, project.clock()
    if not config.brief_tokens:
        return AssemblyResult(metadata={"tokens": 0})
    session, staged = reading.session, occasion.beside.staged
    shelf = shelf_of(project, budget)
    known = {*shelf.instructed, *(staged.keys if staged else ())}
    known.update(session.given if session and occasion.context_is_kept else ())
    reader = choosing.Reader(config.author, occasion.branch, config.brief_tokens, config.confidence_decay)
    with project.retriever.holding():
        record = Record(reading, now)
        plan = choosing.plan(record, reader, known, _noted(project, shelf.notes))
        notes = Notebook(shelf.notes, shelf.vectors, reading, record).ranked()
        has_lessons = record.rows["lesson"].any()
    plan = replace(plan, pins=list(dict.fromkeys([*plan.pins, *(it.key for it in shelf.notes if it.pinned)])))
    memories = project.ledger.memories(plan.keys()) | {memory.key: memory for memory in shelf.notes}
    learnt = lessons.brief_lessons(project, budget) if has_lessons else []
    page = Page(config.author, now, config.brief_tokens, _room(occasion.beside), occasion.has_server)
    page.fill(
        plan,
        {key: it for key, it in memories.items() if key not in known and not (session and session.said(it))},
        notes,
        [lesson for lesson in learnt if lesson.key not in known],
        config.max_rules,
    )
    given = page.memories
    return unsearched(
        given, [page.chance_of(it.key) for it in given], page.text, "brief", reading.mode, started
    )


def get_ready(project: Project) -> None:
    """Work out beforehand what does not depend on the prompt, for a process that will stay."""
    from harkback.brief.past import Past

    if project.config.brief_tokens:
        project.retriever.notes()
        project.retriever.prepare(lambda index: index.derived(Past).work_out())


def _noted(project: Project, in_force: Collection[Memory]) -> set[str]:
    """The keys of what notes were made from. That of a note that has ended is as wrong as the note."""
    own = (entry.memory for entry in project.retriever.notes())
    return {key for memory in (*in_force, *own) if memory and memory.note for key in memory.note.sources}


def _room(beside: Given) -> int:
    return MOST_BYTES - len(beside.block.encode())
