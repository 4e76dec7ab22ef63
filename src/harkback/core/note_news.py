"""What the user is told about notes: each new one at the next prompt, and the note-taker's trouble once."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harkback.core.project import Project
from harkback.days import local_day
from harkback.errors import HarkbackError
from harkback.files import make_private_folder, write_private
from harkback.notes.account import ATTEMPTS, FOLDER, Account, CapError
from harkback.records.memory import Memory, digest
from harkback.records.note import PERSONAL
from harkback.text.frame import inert

QUOTED, NAMED = 3, 10  # notes in one line
LONGEST_QUOTE = 120  # characters


@dataclass(frozen=True, slots=True)
class News:
    line: str = ""
    announcements: tuple[Path, ...] = ()
    trouble: str = ""  # tells one spell of it from another


def announce(project: Project, keys: Iterable[str]) -> None:
    """Only the key is kept here, so a note that is forgotten meanwhile leaves no text."""
    for key in keys:
        make_private_folder(_folder(project))
        (_folder(project) / key).touch(0o600)


def untold(project: Project) -> News:
    """One line for this prompt. With no news it costs no trip to the store."""
    with project.failures.contained("notes"):
        announcements = tuple(sorted(_folder(project).glob("*")))
        new = project.ledger.memories([path.name for path in announcements]).values()
        spell, problem = _trouble(project)
        if problem and not (_told(project).exists() and _told(project).read_text() == spell):
            return News(f"Harkback takes no notes for now: {problem}. {problem.fix}".strip(), trouble=spell)
        return News(_of_notes([memory for memory in new if not memory.superseded_by]), announcements)
    return News()


def told(project: Project, news: News) -> None:
    with project.failures.contained("notes"):
        for path in news.announcements:
            path.unlink(missing_ok=True)
        if news.trouble:
            write_private(_told(project), news.trouble.encode())


def _of_notes(new: list[Memory]) -> str:
    if len(new) == 1:
        (memory,) = new
        if memory.note and memory.note.for_one_job:
            keeping = f"harkback confirm {memory.key}"
            return f"Harkback noted for one job only: {_quoted(memory)}. To make it last: {keeping}"
        where = " for all your projects" * (memory.agent_id == PERSONAL)
        return f"Harkback noted{where}: {_quoted(memory)}. To drop it: harkback forget {memory.key}"
    listed = [*map(_quoted, new[:QUOTED]), *(f"#{memory.key}" for memory in new[QUOTED:NAMED])]
    more = " and more" * (len(new) > NAMED)
    return f"Harkback added {len(new)} notes: {', '.join(listed)}{more}. See `harkback notes`." * bool(new)


def _quoted(memory: Memory) -> str:
    text = inert(memory.content)
    return f'"{text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"}" #{memory.key}'


def _trouble(project: Project) -> tuple[str, HarkbackError | None]:
    """A failure or two may mend itself, and is not worth a word."""
    config, now = project.config, project.clock()
    if config.note_taker == "off":
        return "", None
    account = Account.load(config.home, now).of(config.note_taker)
    if account.is_spent(config.note_taker_tokens):
        return digest(local_day(now)), CapError()
    if (problem := account.problem) and (problem.needs_user or account.failures >= ATTEMPTS):
        return digest(problem.since, problem.needs_user), HarkbackError(problem.message, fix=problem.fix)
    return "", None


def _told(project: Project) -> Path:
    return project.config.home / FOLDER / "told"


def _folder(project: Project) -> Path:
    return project.config.home / "new-notes" / digest(project.config.agent_id)
