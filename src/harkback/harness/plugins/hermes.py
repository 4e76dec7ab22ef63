"""Harkback as a Hermes MemoryProvider. Written by `harkback install`, which overwrites any changes.

It runs in Hermes's own interpreter, so it imports nothing of Harkback's and starts the hook instead.
"""

import json
import logging
import os
import subprocess
import uuid
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]
from agent.runtime_cwd import resolve_agent_cwd  # type: ignore[import-not-found]

_log = logging.getLogger(__name__)


class Harkback(MemoryProvider):  # type: ignore[misc]
    name = "harkback"

    def is_available(self) -> bool:
        return True

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return []  # the tools come from the MCP server

    def initialize(self, session_id: str, **details: Any) -> None:
        self._session_id = session_id
        context = details.get("agent_context", "primary")
        self._platform = details.get("platform") if context == "primary" else context
        self._warn = details.get("warning_callback") or _log.warning
        # Hermes gives no turn id, and a turn may be synced after the next has begun, or never.
        self._open_turns: dict[str, tuple[str, str, str]] = {}
        self._directory = str(resolve_agent_cwd())

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        turn = self._open_turns[query] = (session_id or self._session_id, self._directory, uuid.uuid4().hex)
        answer = self._send("pre_llm_call", *turn, user_message=query)
        if notice := answer.get("notice"):
            self._warn(notice)
        return answer.get("context", "")

    def on_turn_start(self, turn_number: int, message: str, **details: Any) -> None:
        self._directory = str(resolve_agent_cwd())  # it is bound to this thread, and prefetch gets another

    def sync_turn(self, user_content: str, assistant_content: str, **details: Any) -> None:
        # A prompt that Hermes did not show us may have been off the record, so its reply is not kept either.
        if turn := self._open_turns.pop(user_content, None):
            self._send("post_llm_call", *turn, assistant_response=assistant_content)

    def on_session_switch(self, new_session_id: str, **details: Any) -> None:
        self._session_id = new_session_id
        if details.get("reset") or details.get("rewound"):
            self._send("on_session_reset", self._session_id, self._directory)

    def on_pre_compress(self, messages: list[dict[str, Any]]) -> str:
        self._send("on_session_reset", self._session_id, self._directory)
        return ""

    def _send(self, event: str, session_id: str, cwd: str, turn_id: str = "", **texts: str) -> dict[str, str]:
        extra = {"platform": self._platform, "turn_id": turn_id, **texts}
        payload = {"hook_event_name": event, "session_id": session_id, "cwd": cwd, "extra": extra}
        try:
            launch = json.loads(Path(__file__).with_name("harkback-launch.json").read_bytes())
            done = subprocess.run(
                launch["command"],
                input=json.dumps(payload).encode(),
                capture_output=True,
                env=os.environ | launch["env"],
                timeout=launch["timeout"],
            )
            return dict(json.loads(done.stdout or "{}"))
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            _log.warning("harkback-hook did not run (%s). Try `harkback doctor`.", error)
            return {}


def register(context: Any) -> None:
    context.register_memory_provider(Harkback())
