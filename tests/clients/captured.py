"""What the real clients sent: payloads, or for OpenClaw and OpenCode the arguments of plugin hooks."""

import json
from pathlib import Path

PROMPT = "We use pnpm here. List the files."


def captured(name, **replacements):
    """`replacements` maps "prompt", "reply" and "project" to what should stand in their place."""
    text = (Path(__file__).parents[1] / "fixtures/payloads" / f"{name}.json").read_text(encoding="utf-8")
    originals = {"prompt": PROMPT, "project": "/home/user/project", "reply": "Mock answer"}
    for what, value in replacements.items():
        text = text.replace(originals[what], json.dumps(str(value))[1:-1])
    return json.loads(text)
