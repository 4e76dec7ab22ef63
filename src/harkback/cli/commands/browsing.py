"""What the dashboard's Memories and Forgotten pages do, for a terminal."""

import sys
from datetime import datetime
from typing import Annotated

import typer

import harkback
from harkback.cli.commands.memories import Key, Role
from harkback.cli.common import AgentId, AsJson, day, open_service, print_json, say, unknown_key
from harkback.cli.excerpt import excerpt
from harkback.errors import HarkbackError
from harkback.records.memory import Memory

app = typer.Typer()

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="By the local day last said.")]


@app.command(rich_help_panel="Memories")
def find(
    words: Annotated[str, typer.Argument(help="Parts of words count too.", show_default=False)] = "",
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="Only this speaker.")] = None,
    tier: Annotated[str, typer.Option(help="Only this tier.")] = "",
    author: Annotated[str, typer.Option(help="Only from this person's conversations.")] = "",
    since: Day = None,
    until: Day = None,
    rule: Annotated[bool, typer.Option("--rule", help="Only rules in force.")] = False,
    pinned: Annotated[bool, typer.Option("--pinned", help="Only pinned memories.")] = False,
    superseded: Annotated[bool, typer.Option("--superseded", help="Only superseded memories.")] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1)] = 50,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Filter memories by their text and their fields."""
    from harkback.service.browsing import Browser
    from harkback.service.catalog_filter import Filter

    wanted = Filter(
        query=words,
        role=role or "",
        tier=tier,
        author=author,
        since=since.date() if since else None,
        until=until.date() if until else None,
        rule=rule,
        pinned=pinned,
        superseded=superseded,
    )
    with open_service(agent_id) as service:
        found = Browser(service).find(wanted, 0, limit)
    if as_json:
        print_json(found.memories)
        return
    for memory in found.memories:
        say(_line(memory))
    say(f"{len(found.memories):,} of {found.total:,}." if found.total else "Nothing matches.", "dim")


@app.command(rich_help_panel="Memories")
def context(key: Key, agent_id: AgentId = None, as_json: AsJson = False) -> None:
    """Show the conversation around a memory."""
    from harkback.service.browsing import Browser

    with open_service(agent_id) as service:
        if (memory := service.get(key)) is None:
            raise unknown_key(key)
        conversation = Browser(service).conversation(memory)
    if as_json:
        print_json(conversation)
        return
    for said in conversation:
        say(_line(said), "bold" if said.key == key else None)


@app.command(rich_help_panel="Forgetting")
def purge(
    keys: Annotated[
        list[str] | None,
        typer.Argument(metavar="KEY...", help="As `tombstones` shows them.", show_default=False),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every forgotten memory.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Destroy forgotten memories, so that they cannot be restored."""
    if bool(keys) == everything:
        raise HarkbackError("give either keys or --all")
    with open_service(agent_id) as service:
        lifecycle = harkback.MemoryLifecycle(service)
        for key in keys or ():
            if not lifecycle.get_tombstone(key):
                raise HarkbackError(
                    f"{key!r} is no forgotten memory", fix="`harkback tombstones` lists them."
                )
        if not yes and sys.stdin.isatty():
            typer.confirm("Purge for good? This cannot be undone.", abort=True, err=True)
        purged = sum(map(lifecycle.purge_tombstone, keys)) if keys else lifecycle.purge_all_tombstones()
    if as_json:
        print_json({"purged": purged})
    else:
        say(f"Purged {purged:,}.")


def _line(memory: Memory) -> str:
    return f"{memory.key}  {day(memory.said_at)}  {memory.role:9}  {excerpt(memory.content, 120)}"
