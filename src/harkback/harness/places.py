"""Where clients keep their files."""

from collections.abc import Mapping
from pathlib import Path


def folder(environ: Mapping[str, str], variable: str, *below_home: str) -> Path:
    """The place that a client's variable names, else its default below the user's home."""
    if chosen := environ.get(variable, "").strip():
        return Path(chosen).expanduser().absolute()
    return Path(environ.get("HOME") or Path.home(), *below_home)


def openclaw_folder(environ: Mapping[str, str]) -> Path:
    home = folder(environ, "OPENCLAW_HOME")
    return folder({**environ, "HOME": str(home)}, "OPENCLAW_STATE_DIR", ".openclaw")
