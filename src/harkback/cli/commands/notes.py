"""Listing and confirming notes, and having the note-taker write some."""

import math
from datetime import datetime
from typing import Annotated

import typer

from harkback.cli.common import AgentId, AsJson, day, open_project, print_json, say
from harkback.errors import HarkbackError
from harkback.records.memory import Memory, is_held_back

PANEL = "Memories"
HEADINGS = {"rule": "Rules", "decision": "Decisions", "fact": "Facts", "fix": "Fixes"}

app = typer.Typer()
notes_app = typer.Typer()
app.add_typer(notes_app, name="notes", rich_help_panel=PANEL)


@notes_app.callback(invoke_without_command=True)
def list_notes(
    context: typer.Context,
    markdown: Annotated[bool, typer.Option("--markdown", help="For a CLAUDE.md or AGENTS.md.")] = False,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """List the notes in force, personal ones included, newest first."""
    from harkback.core import notes

    if context.invoked_subcommand:
        if markdown or agent_id or as_json:
            raise typer.BadParameter(f"options go after `{context.invoked_subcommand}`")
        return
    with open_project(agent_id) as project:
        found = notes.in_force(project)
    if as_json:
        print_json(found)
    elif markdown:
        say("\n\n".join(_sections(found)))
    elif found:
        personal = _personal(found)
        for memory in found:
            say(_line(memory, project.config.author, personal))
    else:
        say("No notes yet. Add one with `harkback remember --kind KIND TEXT`, or turn on a note-taker.")


@notes_app.command()
def take(
    since: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Only what was said from this day on.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be sent, and send nothing.")
    ] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Include conversations that were given up on.")
    ] = False,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Have the note-taker read this project's conversations now, oldest first."""
    from harkback.cli import note_taker
    from harkback.core import note_taking

    with open_project(agent_id) as project:
        found = note_taking.find(project, since.timestamp() if since else -math.inf, retry=retry)
        if dry_run:
            note_taker.estimate(project, found, as_json=as_json)
        else:
            note_taker.take(project, found, as_json=as_json)


@app.command(rich_help_panel=PANEL)
def confirm(
    key: Annotated[str, typer.Argument(help="A key, as `notes` shows them.")], agent_id: AgentId = None
) -> None:
    """Make a note of the agent's your own."""
    from harkback.core import notes

    key = key.strip().removeprefix("#")
    with open_project(agent_id) as project:
        personal = _personal(notes.in_force(project))
        if not notes.confirm(project, key):
            raise HarkbackError(
                f"there is no note with the key {key!r}", fix="`harkback notes` shows the keys."
            )
        note = project.ledger.memories([key])[key].note
        ended = personal - _personal(notes.in_force(project))
    say(f"Confirmed {key}" + ", for all your projects" * bool(note and note.personal))
    for old in sorted(ended):
        say(f"{old} has ended in all your projects. `harkback reinstate {old}` undoes that.")


def _personal(found: list[Memory]) -> set[str]:
    return {memory.key for memory in found if memory.note and memory.note.personal}


def _line(memory: Memory, reader: str, personal: set[str]) -> str:
    note = memory.note
    assert note
    replaced = (key + " (in all your projects)" * (key in personal) for key in note.would_replace)
    marks = {
        "unconfirmed": not note.confirmed,
        memory.author: note.confirmed and memory.author != reader,
        "unused until confirmed": is_held_back(memory),
        "personal": note.personal,
        "personal once confirmed": note.would_be_personal,
        f"replaces {', '.join(replaced)} once confirmed": note.would_replace,
    }
    shown = "".join(f"[{name}] " for name, applies in marks.items() if applies)
    return f"{memory.key}  {day(memory.said_at)}  {note.kind:8}  {shown}{memory.content}"


def _sections(found: list[Memory]) -> list[str]:
    """Oldest first, so that a file made from them changes at its end."""
    sections = []
    for kind, heading in HEADINGS.items():
        if lines := [_item(memory) for memory in reversed(found) if memory.note and memory.note.kind == kind]:
            sections.append("\n".join([f"## {heading}\n", *lines]))
    return sections


def _item(memory: Memory) -> str:
    """What a model wrote must not pass unseen into a file that is read as the user's."""
    note = memory.note
    assert note
    return f"- {memory.content}" + " (personal)" * note.personal + " (unconfirmed)" * (not note.confirmed)
