"""Commands that show what recall did, and how well."""

import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

import harkback
from harkback.cli.common import AgentId, AsJson, open_service, print_json, say
from harkback.cli.excerpt import excerpt
from harkback.records.memory import DAY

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
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Explain a query's ranking, or the last injection, signal by signal."""
    from harkback.service.explaining import explain_last, explain_query

    with open_service(agent_id) as service:
        explanation = explain_query(service, query) if query and query.strip() else explain_last(service)
    if as_json:
        print_json(explanation)
    elif explanation:
        _show(explanation)
    else:
        say("Nothing has been injected in the last week. `harkback why QUERY` tries a query.")


@app.command(rich_help_panel=PANEL)
def report(
    days: Annotated[float | None, typer.Option(min=0, help="Only the last so many days.")] = None,
    agent_id: AgentId = None,
    as_json: AsJson = False,
) -> None:
    """Report, as Markdown, how the injected memories fared."""
    since = None if days is None else time.time() - days * DAY
    with open_service(agent_id) as service:
        analyzer = harkback.TelemetryAnalyzer(service)
        if as_json:
            print_json(analyzer._everything(since))
        else:
            say(analyzer.report(since).rstrip())


def _show(explanation: "Explanation") -> None:
    injected = [candidate for candidate in explanation.candidates if candidate.injected]
    others = [candidate for candidate in explanation.candidates if not candidate.injected]
    if explanation.event_id:
        say(f"The last injection, at {datetime.fromtimestamp(explanation.at, UTC):%Y-%m-%d %H:%M} UTC.")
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
