"""Where Harkback keeps its files. The hook asks on every prompt, so this imports next to nothing."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def home_folder(environ: "Mapping[str, str]", directory: str) -> str:
    """An absolute path. A relative HARKBACK_HOME counts from `directory`."""
    chosen = environ.get("HARKBACK_HOME", "").strip() or os.path.join(_user_data(environ), "harkback")
    return os.path.normpath(os.path.join(directory, os.path.expanduser(chosen)))


def _user_data(environ: "Mapping[str, str]") -> str:
    if sys.platform == "win32":
        return environ.get("LOCALAPPDATA") or "~/AppData/Local"
    default = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return environ.get("XDG_DATA_HOME", "").strip() or os.path.join(environ.get("HOME") or "~", default)
