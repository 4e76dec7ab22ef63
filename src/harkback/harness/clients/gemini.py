"""Gemini CLI: command hooks in settings.json."""

import re
from collections.abc import Iterator
from pathlib import Path

from harkback.harness import places
from harkback.harness.adapter import Adapter, command_hook_output, prompt, reply, reset, tool_call
from harkback.harness.calls import Ending, exited, subject, text_of
from harkback.harness.client import Client, Files, Problem
from harkback.harness.fields import Fields
from harkback.harness.launch import NAME, TIMEOUT_SECONDS, Launch
from harkback.harness.settings.entries import Entry
from harkback.harness.settings.files import SettingsFile
from harkback.harness.settings.tree import list_at, value_at
from harkback.records.turns import TurnEvent

_NO_REPLY = "[no response text]"
# What the shell tool tells the model, of a command that ran to its end.
_OUTPUT = re.compile(r"^Output: ", re.MULTILINE)
_EXIT_CODE = re.compile(r"-?\d{1,12}$", re.MULTILINE)


def _events(payload: Fields) -> Iterator[TurnEvent]:
    session_id = payload.identifier("session_id")
    match payload.text("hook_event_name"):
        case "BeforeAgent":
            yield prompt(session_id, payload.text("prompt"), delivery=payload.identifier("timestamp"))
        case "AfterAgent":
            yield reply(session_id, payload.text("prompt_response").removeprefix(_NO_REPLY))
        case "AfterTool":
            tool, response = payload.text("tool_name"), payload.child("tool_response")
            output, error = (
                text_of(response.values.get("llmContent")),
                response.child("error").text("message"),
            )
            command = subject(payload.values.get("tool_input"))
            yield from tool_call(session_id, tool, command, ending_of(tool, output, error))
        case "SessionStart" if payload.text("source") == "clear":
            yield reset(session_id)
        # With the trigger "auto" it fires before every request, whether or not anything is compressed.
        case "PreCompress" if payload.text("trigger") == "manual":
            yield reset(session_id)


def ending_of(tool: str, output: str, error: str) -> Ending | None:
    """None for a command that was cancelled or left running."""
    if tool != "run_shell_command" or (error and not _OUTPUT.search(output)):
        return Ending(error or None)
    if not (start := _OUTPUT.search(output)):
        return None
    printed, found, rest = output[start.end() :].rpartition("\nExit Code: ")
    code = _EXIT_CODE.match(rest) if found else None
    return exited(int(code[0]), printed) if code else Ending(error or None, output[start.end() :])


def _recognises(payload: Fields) -> bool:
    return payload.text("hook_event_name") in ("BeforeAgent", "AfterAgent", "AfterTool", "PreCompress")


def _files(folder: Path, launch: Launch) -> Files:
    milliseconds = TIMEOUT_SECONDS * 1000
    entries = [
        *(
            launch.command_hook(event, milliseconds)
            for event in ("SessionStart", "BeforeAgent", "AfterAgent")
        ),
        launch.command_hook("PreCompress", milliseconds, matcher="manual"),
        launch.command_hook("AfterTool", milliseconds),
        Entry(("mcpServers", NAME), launch.server),
    ]
    return [SettingsFile(folder / "settings.json", "json", entries)]


def _obstacles(folder: Path, launch: Launch) -> Iterator[Problem]:
    file = SettingsFile(folder / "settings.json", "json")
    settings = file.read()
    if value_at(settings, "hooksConfig", "enabled") is False:
        yield Problem("Gemini CLI has all hooks turned off", f"Remove hooksConfig.enabled from {file.path}.")
    if any(launch.is_hook({"command": name}) for name in list_at(settings, "hooksConfig", "disabled")):
        yield Problem("Gemini CLI has a hook of Harkback's disabled", "Type /hooks enable-all in Gemini CLI.")
    asks_for_trust = value_at(settings, "security", "folderTrust", "enabled") is not False
    if (
        asks_for_trust
        and launch.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true"
        and _is_distrusted(
            places.chosen(launch.environ, "GEMINI_CLI_TRUSTED_FOLDERS_PATH") or folder / "trustedFolders.json"
        )
    ):
        yield Problem(
            "Gemini CLI runs no hooks in a folder that you have not trusted",
            "Start it in your project and trust the folder, or type /permissions there.",
        )


def _is_distrusted(rules_file: Path) -> bool:
    """No folder is trusted yet, or this one was refused. One that Gemini has not seen will be asked about."""
    here = Path.cwd()
    rules = {
        Path(path).parent if rule == "TRUST_PARENT" else Path(path): rule != "DO_NOT_TRUST"
        for path, rule in SettingsFile(rules_file, "json").read().items()
    }
    return not next((rules[path] for path in (here, *here.parents) if path in rules), any(rules.values()))


CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    adapter=Adapter(recognises=_recognises, events=_events, output=command_hook_output),
    folder=lambda environ: places.folder(environ, "GEMINI_CLI_HOME") / ".gemini",
    files=_files,
    server_files=lambda folder, environ: [folder / "settings.json"],
    obstacles=_obstacles,
)
