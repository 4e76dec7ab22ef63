"""What it takes to understand one client's payloads, and the parts that clients have in common."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from harkback.harness.calls import Ending, shortened
from harkback.harness.complaints import hides_failure
from harkback.harness.fields import Fields
from harkback.intake.wrappers import human_part
from harkback.records.turns import Answer, Prompt, Reply, Reset, ToolCall, TurnEvent

# Payloads without a session id may come from any number of conversations, so nothing is held back from them.
_NO_SESSION = "unnamed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Adapter:
    recognises: Callable[[Fields], bool]
    events: Callable[[Fields], Iterable[TurnEvent]]
    output: Callable[[Answer, str], dict[str, object]]  # given the name of the client's event
    folder: Callable[[Fields], str | None] = lambda payload: payload.folder("cwd")


def prompt(
    session_id: str | None,
    text: str,
    *,
    turn_id: str | None = None,
    delivery: str | None = None,
    from_user: bool = True,
    context_is_kept: bool = True,
) -> Prompt:
    """A prompt that a machine wrote opens its turn without words."""
    return Prompt(
        session_id=session_id or _NO_SESSION,
        text=human_part(text) if from_user else "",
        turn_id=turn_id,
        delivery=delivery,
        context_is_kept=context_is_kept and session_id is not None,
    )


def reply(session_id: str | None, text: str, *, turn_id: str | None = None) -> Reply:
    return Reply(session_id=session_id or _NO_SESSION, text=text, turn_id=turn_id)


def reset(session_id: str | None) -> Reset:
    return Reset(session_id=session_id or _NO_SESSION)


def tool_call(
    session_id: str | None,
    tool: str,
    command: str,
    ending: Ending | None,
    *,
    turn_id: str | None = None,
    heard: bool = True,
    agent: str | None = None,
) -> Iterator[ToolCall]:
    """The call, if it has ended."""
    if ending:
        output = shortened(ending.output)
        error = output if hides_failure(command, output) else ending.error and shortened(ending.error)
        yield ToolCall(
            session_id=session_id or _NO_SESSION,
            tool=shortened(tool),
            input=command,
            error=error,
            turn_id=turn_id,
            heard=heard,
            agent=agent,
        )


def command_hook_output(answer: Answer, event_name: str) -> dict[str, object]:
    """The one form that Claude Code, Codex and Gemini CLI all accept. It holds no decision."""
    context = {"hookEventName": event_name, "additionalContext": answer.block}
    return {"hookSpecificOutput": answer.block and context, "systemMessage": answer.notice}


def plugin_output(answer: Answer, event_name: str) -> dict[str, object]:
    """What our own plugins read. Hermes's shell hooks read `context` too."""
    return {"context": answer.block, "notice": answer.notice}
