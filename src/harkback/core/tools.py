"""A finished tool call: learning from it, and answering it if a lesson or a note bears on it."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from harkback.brief.instructions import Instructions
from harkback.budget import STEP, Budget
from harkback.core import lessons, watching
from harkback.core.cueing import Watched, brought_up, name_of
from harkback.core.giving import Given
from harkback.core.outcomes import apply_outcomes
from harkback.core.project import Project
from harkback.core.recall import AssemblyResult, unsearched
from harkback.core.recorder import Recorder
from harkback.core.watching import Conversation, Pages, WatchList
from harkback.errors import StoreError
from harkback.lessons.commands import without_documents
from harkback.lessons.trail import Command
from harkback.recall.cues import LOOKED_AT, cued
from harkback.records.memory import Memory
from harkback.records.session import PendingTurn
from harkback.records.turns import Prompt, ToolCall
from harkback.store.protocol import Batch
from harkback.urls import sqlite_path

MOST_CUED = 2  # notes and rules that one call brings up
MOST_WAITING = 3  # entries that go with the next prompt


def on_tool_call(project: Project, call: ToolCall, budget: Budget, recorder: Recorder | None) -> Given:
    """Learn from the call, and choose its block, which is nearly always ""."""
    if not project.config.tools:
        return Given()
    started = time.perf_counter()
    command = lessons.command_of(project, call)
    is_on_record = not project.open_turns.is_muted(call.session_id, call.turn_id)
    is_reachable = _keep_in_step(project, call, budget)
    personal = _personal_cues(project, budget)
    findings = lessons.Findings()
    with watching.pages_of(project) as pages, pages.conversation(call.listener) as conversation:
        watch_list = pages.watch_list()
        conversation.calls += 1
        if command and is_on_record:
            findings = _follow(pages, watch_list, call, command, project.clock())
        was_followed = findings.key in conversation.events
        event_id = conversation.events.pop(findings.key, None)
        due = [key for key in lessons.answers(watch_list.lessons, command) if key not in conversation.given]
        due += _cued(pages, watch_list.cued | personal, conversation, call)
        if not call.heard:
            waiting = (key for key in (*conversation.waiting, *due) if key != findings.key)
            conversation.waiting = list(dict.fromkeys(waiting))[-MOST_WAITING:]
    if not is_reachable:
        lessons.park(project, findings)
        return Given()
    lessons.store(project, findings)
    if was_followed:
        acted = partial(apply_outcomes, project.ledger, outcomes={findings.key: "acted"}, event_id=event_id)
        project.ledger.transact(partial(acted, inferred=True))
    if due and call.heard and not budget.is_overdue:
        return _give(project, call.listener, call.turn_id, due, recorder, started)
    return Given()


def give_waiting(project: Project, prompt: Prompt, recorder: Recorder | None) -> Given:
    """Choose the block for earlier calls, whose client could not pass an answer on to the model."""
    if not watching.is_used(project):
        return Given()
    started = time.perf_counter()
    with watching.pages_of(project) as pages, pages.conversation(prompt.session_id) as conversation:
        keys, conversation.waiting = conversation.waiting, []
    return _give(project, prompt.session_id, prompt.turn_id, keys, recorder, started) if keys else Given()


def after_prompt(project: Project, session_id: str | None, budget: Budget) -> None:
    """Follow a shared store now, so that the turn's tool calls need not."""
    if _is_shared(project) and watching.is_used(project):
        with project.failures.contained("observe_tool"):
            watching.catch_up(project, budget, session_id)


def get_ready(project: Project) -> None:
    """Follow a local store while nobody waits, so that the next call finds nothing to do."""
    if watching.is_used(project) and not _is_shared(project):
        watching.catch_up(project, STEP)


def _keep_in_step(project: Project, call: ToolCall, budget: Budget) -> bool:
    """Follow a local store at each call, and a shared one if no prompt has. False if the store is out."""
    if _is_shared(project):
        with watching.pages_of(project) as pages, pages.conversation(call.session_id) as conversation:
            was_in_step, conversation.is_in_step = conversation.is_in_step, True  # one wait in an outage
        if was_in_step:
            return True
    try:
        watching.catch_up(project, budget)
    except StoreError as error:  # what the call teaches is not lost
        project.failures.failed("observe_tool", error)
        return False
    return True


def _is_shared(project: Project) -> bool:
    return sqlite_path(project.config.url) is None


def _follow(
    pages: Pages, watch_list: WatchList, call: ToolCall, command: Command, now: float
) -> lessons.Findings:
    with pages.trail(call.listener) as trail:
        findings = lessons.take_in(pages, watch_list.lessons, trail, command, call.session_id, now)
    if findings:
        pages.put_watch_list(watch_list)
    return findings


def _personal_cues(project: Project, budget: Budget) -> dict[str, Watched]:
    with suppress(StoreError):  # listing the notes reports that; the project's own work goes on
        if personal := project.personal:
            return watching.current(personal, budget).cued
    return {}


def _cued(pages: Pages, watched: dict[str, Watched], conversation: Conversation, call: ToolCall) -> list[str]:
    """Count the cues that the call holds, and return the keys that it brings up."""
    if not watched:
        return []
    text = f"{without_documents(call.input[:LOOKED_AT])[: LOOKED_AT // 2]}\n{(call.error or '')[:LOOKED_AT]}"
    held = cued({key: each.cues for key, each in watched.items()}, text)
    if not held and conversation.is_counted:
        return []
    tally, names = pages.tally(), {name_of(cue) for cues in held.values() for cue in cues}
    if not (call.agent or (conversation.is_counted and names <= conversation.held)):
        tally.conversations += not conversation.is_counted
        tally.count(names - conversation.held)
        pages.put_tally(tally)
    conversation.held |= names
    conversation.is_counted = True
    # A deed speaks once, or each `git status` would bring two more rules.
    fresh = {
        key: [cue for cue in cues if name_of(cue) not in conversation.spent] for key, cues in held.items()
    }
    due = [key for key in brought_up(watched, fresh, tally) if key not in conversation.given][:MOST_CUED]
    conversation.spent.update(name_of(cue) for key in due for cue in fresh[key] if cue in watched[key].deeds)
    return due


def _give(
    project: Project,
    session_id: str,
    turn_id: str | None,
    keys: list[str],
    recorder: Recorder | None,
    started: float,
) -> Given:
    """Write the block, and note in one write that the session has it."""
    ledger = project.ledger
    held = ledger.memories(keys)
    instructions = Instructions(project.config.directory)
    fresh = [held[key] for key in keys if key in held and not instructions.say(held[key].content)]

    def decide(batch: Batch) -> tuple[AssemblyResult, str | None]:
        session = ledger.session(session_id)
        memories = [memory for memory in fresh if memory.key not in session.given]
        # A lesson is given even to the conversation that taught it, which has met the obstacle again.
        memories = [memory for memory in memories if memory.lesson or not session.said(memory)]
        result, event_id = _written(project, memories, started), None
        if result.records:
            batch.session = replace(session, given=(*session.given, *(each.key for each in result.records)))
            batch.succeed("observe_tool")
            if recorder:
                with project.failures.contained("telemetry"):  # it must not cost the block
                    event_id = recorder.record(batch, ledger.agent_id, result, "", session_id, turn_id)
        return result, event_id

    result, event_id = ledger.transact(decide)
    with watching.pages_of(project) as pages, pages.conversation(session_id) as conversation:
        conversation.given.update(held)
        conversation.events |= {memory.key: event_id for memory in result.records if memory.lesson}
    given = tuple(memory.key for memory in result.records)
    staged = PendingTurn(None, project.clock(), given, event_id, asked="tool")
    return Given(result.formatted, staged, session_id=session_id)


def _written(project: Project, memories: list[Memory], started: float) -> AssemblyResult:
    if not memories:
        return AssemblyResult()
    from harkback.recall.block import BlockWriter  # numpy is slow to import

    items = [memory for memory in memories if memory.note or memory.lesson]
    rules = [(memory, rule) for memory in memories if memory not in items for rule in memory.rules]
    block = BlockWriter(project.config.max_tokens, project.config.author).write(items, rules, {})
    memories = [memory for memory in memories if memory.key in (*block.items, *block.rules)]
    return unsearched(memories, [1.0] * len(memories), block.text, "tool", "tool", started)
