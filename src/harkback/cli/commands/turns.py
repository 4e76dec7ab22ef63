"""What the dashboard's Turns page does, for a terminal."""

from typing import Annotated

import typer

from harkback.cli.commands.memories import Key
from harkback.cli.common import AgentId, AsJson, open_service, print_json, say
from harkback.cli.excerpt import excerpt
from harkback.errors import HarkbackError
from harkback.learning.outcomes import EFFECTS, check_outcome
from harkback.service.calendar_days import local_time

PANEL = "Insight"

app = typer.Typer()


@app.command(rich_help_panel=PANEL)
def turns(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1)] = 10,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """List the latest injections and silences, newest first."""
    from harkback.service.browsing_turns import recent_events
    from harkback.service.explaining import look_up
    from harkback.telemetry.labels import label

    with open_service(agent_id) as service:
        events = recent_events(service, limit)
        entries = look_up(service, {key for event in events for key in event.injected_keys})
    if as_json:
        print_json(events)
        return
    texts = {key: excerpt(entry.memory.content) for key, entry in entries.items() if entry.memory}
    for event in events:
        given = f"{event.budget_tokens} tokens" if event.injected else "silence"
        say(f"{event.event_id}  {local_time(event.ts):%Y-%m-%d %H:%M}  {given}", "bold")
        for item in label(event).injections:
            say(f"  {item.key}  {item.score:.2f}  {item.outcome or 'pending':12}  {texts.get(item.key, '')}")
    if not events:
        say("No prompt in the last week.")


@app.command("outcome", rich_help_panel=PANEL)
def report_turn_outcome(
    turn: Annotated[str, typer.Argument(help="A turn's id, as `turns` shows it.")],
    key: Key,
    outcome: Annotated[str, typer.Argument(help=f"One of: {', '.join(EFFECTS)}.")],
    agent_id: AgentId = None,
) -> None:
    """Report how one memory fared in one turn."""
    from harkback.service.browsing_turns import report_outcome

    try:
        outcome = check_outcome(outcome.lower())
    except ValueError as error:
        raise HarkbackError(str(error)) from error
    with open_service(agent_id) as service:
        report_outcome(service, turn, key, outcome)
    say(f"Reported {key} as {outcome}.")


@app.command("try", rich_help_panel=PANEL)
def try_a_prompt(prompt: str, agent_id: AgentId = None, as_json: AsJson = False) -> None:
    """Print the exact block that a new session would get for a prompt. It records nothing."""
    with open_service(agent_id) as service:
        block = service.assembler.assemble(prompt).formatted
    if as_json:
        print_json({"block": block})
    else:
        say(block or "Nothing would be added to this prompt.")
