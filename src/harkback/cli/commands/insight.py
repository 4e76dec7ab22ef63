"""Commands that show what recall did, and how well."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import harkback
from harkback.cli.common import AgentId, AsJson, open_service, print_json, say
from harkback.cli.excerpt import excerpt
from harkback.records.memory import DAY
from harkback.service.calendar_days import local_time

if TYPE_CHECKING:
    from harkback.service.explaining import Candidate, Explanation

app = typer.Typer()

PANEL = "Insight"
RUNNERS_UP = 5
SMALLEST_SIGNAL = 0.005  # would print as zero


@app.command(rich_help_panel=PANEL)
def why(
    query: Annotated[
        str | None, typer.Argument(help="Default: the last injection.", show_default=False)
    ] = None,
    block: Annotated[
        bool, typer.Option("--block", help="Print the exact block that a new session would get instead.")
    ] = False,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Explain a query's ranking, or the last injection, signal by signal."""
    from harkback.service.explaining import explain_last, explain_query

    if block:
        _show_block(query, agent_id, as_json)
        return
    with open_service(agent_id) as service:
        explanation = explain_query(service, query) if query and query.strip() else explain_last(service)
    if as_json:
        print_json(explanation)
    elif explanation:
        _show(explanation)
    else:
        say("Nothing has been injected in the last week. `harkback why QUERY` tries a query.")


@app.command(rich_help_panel=PANEL)
def turns(
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="Only the newest so many.")] = 10,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """List the latest injections and silences, with their outcomes."""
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
        say(f"{event.event_id}  {_minute(event.ts)}  {given}", "bold")
        for item in label(event).injections:
            say(f"  {item.key}  {item.score:.2f}  {item.outcome or 'pending':12}  {texts.get(item.key, '')}")
    if not events:
        say("No prompt in the last week.")


@app.command(rich_help_panel=PANEL)
def report(
    days: Annotated[float | None, typer.Option(min=0, help="Only the last so many days.")] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as charts, in one self-contained page.")
    ] = None,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Report, as Markdown, how the injected memories fared."""
    if html and as_json:
        raise typer.BadParameter("give either --html or --json")
    since = None if days is None else time.time() - days * DAY
    with open_service(agent_id) as service:
        analyzer = harkback.TelemetryAnalyzer(service)
        if html:
            from harkback.dashboard.report import write_report

            write_report(service, html, since)
            say(f"Wrote {html}")
        elif as_json:
            print_json(analyzer._everything(since))
        else:
            say(analyzer.report(since).rstrip())


def _minute(timestamp: float) -> str:
    return f"{local_time(timestamp):%Y-%m-%d %H:%M}"


def _show_block(query: str | None, agent_id: str | None, as_json: bool) -> None:
    if query is None:
        raise typer.BadParameter("--block needs a query")
    with open_service(agent_id) as service:
        block = service.assembler.assemble(query).formatted
    if as_json:
        print_json({"block": block})
    else:
        say(block or "Nothing would be added to this prompt.")


def _show(explanation: "Explanation") -> None:
    injected = [candidate for candidate in explanation.candidates if candidate.injected]
    others = [candidate for candidate in explanation.candidates if not candidate.injected]
    if explanation.event_id:
        say(f"The last injection, at {_minute(explanation.at)}.")
    say(
        f"The best match fits {explanation.gate:.2f}; the gate opens at {explanation.gate_threshold:.2f}. "
        f"Mode: {explanation.retrieval_mode}."
    )
    say(f"\nInjected, in {explanation.tokens} tokens:" if injected else "\nNothing is injected.", "bold")
    for candidate in injected:
        _show_candidate(candidate)
    if others:
        say("\nLeft out:", "bold")
    for candidate in others[:RUNNERS_UP]:
        _show_candidate(candidate)


def _show_candidate(candidate: "Candidate") -> None:
    facts = [
        f"score {candidate.score:.2f}",
        None if candidate.confidence is None else f"confidence {candidate.confidence:.2f}",
        candidate.source and f"by {candidate.source}",
        candidate.outcome and f"{candidate.outcome} ({candidate.origin})",
        None if candidate.state == "live" else "since forgotten",
    ]
    signals = sorted(candidate.signals.items(), key=lambda signal: -abs(signal[1]))
    say(f"  {candidate.key}  {', '.join(filter(None, facts))}")
    if candidate.content:
        say(f"    {excerpt(candidate.content)}")
    if shown := [f"{name} {value:+.2f}" for name, value in signals if abs(value) >= SMALLEST_SIGNAL]:
        say(f"    {'  '.join(shown)}", "dim")
