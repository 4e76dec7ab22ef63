"""Having a note-taker read conversations: one call at a time, within the day's cap, and each turn once."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from harkback.budget import COLD
from harkback.core import forgetting, note_news, notes, personal
from harkback.core.pausing import require_listening
from harkback.core.project import Project
from harkback.errors import HarkbackError, StoreError
from harkback.notes import answer
from harkback.notes.account import ATTEMPTS, Account, CapError, only_caller
from harkback.notes.conversations import Conversation, Said, unread
from harkback.notes.request import Request, compose, parts
from harkback.notes.takers.base import TIMEOUT_SECONDS, Taker, TakerError
from harkback.notes.waiting import Waiting
from harkback.notes.wording import rests_on_leave
from harkback.records.memory import Memory
from harkback.store.protocol import Batch
from harkback.text.tokens import estimate_tokens

# Tokens. A call needs room under the cap for the first, and is charged that unless it is answered.
USUAL_ANSWER, LONGEST_ANSWER = 1_000, 4_000


@dataclass(slots=True)
class Report:
    calls: int = 0
    tokens: int = 0
    junk: int = 0
    added: list[str] = field(default_factory=list)  # the keys of the new notes
    stopped_by: HarkbackError | None = None


def find(project: Project, since: float = -math.inf, *, retry: bool = False) -> list[Conversation]:
    """This user's conversations that are worth a call. It reads the whole project."""
    account = Account() if retry else Account.load(project.config.home, project.clock())
    memories = (
        memory
        for page in project.ledger.pages()
        for entry in page
        if (memory := entry.live) and any(not said.noted and said.at >= since for said in memory.occurrences)
    )
    return _worth_a_call(project, account, unread(memories), since)


def requests(project: Project, conversations: Iterable[Conversation]) -> Iterator[Request]:
    """What would be sent, were no note added on the way."""
    in_force, cap = notes.in_force(project), project.config.note_taker_tokens
    return (compose(part.turns, in_force) for whole in conversations for part in parts(whole, cap))


def take(
    project: Project, taker: Taker, conversations: Iterable[Conversation], patience: float = TIMEOUT_SECONDS
) -> Report:
    """Read them in order. A failed call stops the rest, which stay for next time.

    `patience` is how many seconds to wait for another's call to end.
    """
    report, config = Report(), project.config
    try:
        for whole in conversations:
            for part in parts(whole, config.note_taker_tokens):
                with only_caller(config.home, patience) as is_ours:
                    if not is_ours:
                        raise HarkbackError("the note-taker is busy", fix="Try again in a few minutes.")
                    _take_part(project, taker, part, report)
    except StoreError:
        raise
    except HarkbackError as error:
        report.stopped_by = error
    return report


def take_waiting(project: Project, taker: Taker, ended: Waiting) -> None:
    """Read a conversation that hooks reported. It goes on waiting if that cannot be done now."""
    account = Account.load(project.config.home, project.clock())
    found = [it for it in unread(project.ledger.memories(ended.keys).values()) if it.id == ended.session_id]
    report = take(project, taker, _worth_a_call(project, account, found, ended.first.at), patience=0)
    if not report.stopped_by:
        ended.done()


def _worth_a_call(
    project: Project, account: Account, conversations: Iterable[Conversation], since: float
) -> list[Conversation]:
    found = []
    for whole in conversations:
        given_up_to = account.given_up_to(whole.id)
        rest = replace(whole, turns=tuple(it for it in whole.turns if it.at >= since and it.at > given_up_to))
        if whole.is_by(project.config.author) and not rest.is_trivial:
            found.append(rest)
    return found


def _take_part(project: Project, taker: Taker, part: Conversation, report: Report) -> None:
    require_listening(project.config)
    if not (turns := _still_unread(project, part)):
        return
    account = Account.load(project.config.home, project.clock()).of(taker.name)
    try:
        reading = _ask(project, taker, account, compose(turns, notes.in_force(project)), report)
    except TakerError as error:
        account.failed(error, part.id, turns[-1].at, project.clock())
        project.failures.failed("take_notes", error)
        raise
    else:
        if reading.lines or not reading.junk:
            account.mended()
            account.today.answered += 1
            added = _keep(project, reading.lines)
            _mark_as_read(project, turns)
            account.today.notes += len(added)
            report.added += added
        else:
            _reject(project, account, part)
    finally:
        account.save(project.config.home)


def _ask(
    project: Project, taker: Taker, account: Account, request: Request, report: Report
) -> answer.Reading:
    today, cap, asked = account.today, project.config.note_taker_tokens, estimate_tokens(request.text)
    if (room := cap - today.tokens - asked) < USUAL_ANSWER:
        today.cap_reached = cap
        raise CapError
    for tally in (today, report):
        tally.calls += 1
        tally.tokens += asked + USUAL_ANSWER
    account.save(project.config.home)  # first, so that the call counts even if this process is killed

    answered = taker.ask(request.text, min(room, LONGEST_ANSWER))
    used = answered.tokens if answered.tokens > 0 else asked + estimate_tokens(answered.text)
    reading = answer.read(answered.text, request)
    for tally in (today, report):
        tally.tokens += used - asked - USUAL_ANSWER
        tally.junk += reading.junk
    return reading


def _reject(project: Project, account: Account, part: Conversation) -> None:
    """An answer of nothing but junk. The same request would get the same, so it is not made again."""
    error = TakerError(
        "the note-taker's answer was unusable", fix="Set `note_taker_model` to a larger model."
    )
    account.failed(error, part.id, part.turns[-1].at, project.clock())
    account.give_up(part.id, part.turns[-1].at)
    project.failures.failed("take_notes", error)
    if account.failures >= ATTEMPTS:
        raise error


def _keep(project: Project, lines: list[answer.Line]) -> list[str]:
    """Returns the keys of the new notes. A turn that was forgotten while the model read it gives none."""
    before = {memory.key for memory in notes.in_force(project)}
    written = []
    for line in sorted(lines, key=lambda line: line.said.at):
        if len(project.ledger.memories(line.said.keys)) < len(line.said.keys):
            continue
        by_user = line.said.role == "user"
        # Imported history may be older than the note that it seems to end.
        old = line.ends if line.ends and line.ends.said_at <= line.said.at else None
        may_end = old and not _is_exception(line, old) and notes.may_end(project, old, by_user=by_user)
        if line.draft is None:
            if old and may_end:
                forgetting.forget(project, old.key, notes.ENDED)
            continue
        proposed = (old.key,) if old and not may_end else ()  # until the user confirms the new note
        if key := notes.write(project, replace(line.draft, replaces=proposed), "model", COLD):
            notes.supersede(project, [old.key] if old and may_end else [], key)
            personal.grant_if_due(project, key, line.said.own_words if by_user else "")
            written.append(key)
    added = [key for key in dict.fromkeys(written) if key not in before]
    note_news.announce(project, added)
    return added


def _is_exception(line: answer.Line, old: Memory) -> bool:
    """Whether the user only gave leave for one job, going by the old note's words or the new one's."""
    texts = [old.content, line.draft.text] if line.draft else [old.content]
    return line.said.role == "user" and any(rests_on_leave(text, line.said.own_words) for text in texts)


def _mark_as_read(project: Project, turns: tuple[Said, ...]) -> None:
    read = {(key, said.receipt) for said in turns for key in said.keys}

    def marked(memory: Memory) -> Memory:
        occurrences = (
            replace(said, noted=True) if (memory.key, said.receipt) in read else said
            for said in memory.occurrences
        )
        return replace(memory, occurrences=tuple(occurrences))

    def decide(batch: Batch) -> None:
        project.ledger.revise(batch, {key for key, _ in read}, marked)
        batch.succeed("take_notes")

    project.ledger.transact(decide)


def _still_unread(project: Project, part: Conversation) -> tuple[Said, ...]:
    """Since it was found, some of it may have been forgotten, or read by another process."""
    wanted = {(said.at, said.receipt) for said in part.turns}
    return tuple(
        said
        for conversation in unread(project.ledger.memories(part.keys).values())
        for said in conversation.turns
        if conversation.id == part.id and (said.at, said.receipt) in wanted
    )
