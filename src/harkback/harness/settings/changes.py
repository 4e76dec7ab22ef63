"""A planned change to one file: shown as a diff, or written whole or not at all."""

import os
from dataclasses import dataclass
from pathlib import Path

from harkback.errors import HarkbackError

_OWNER_ONLY = 0o600


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: bytes | None  # None: there is no such file
    after: bytes | None
    shows_diff: bool = True

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "update"

    def diff(self) -> list[str]:
        import difflib

        old, new = (
            (side or b"").decode("utf-8-sig", "replace").splitlines() for side in (self.before, self.after)
        )
        return list(difflib.unified_diff(old, new, str(self.path), str(self.path), n=2, lineterm=""))

    def apply(self) -> None:
        if content_of(self.path) != self.before:
            raise HarkbackError(
                f"{self.path} changed while it was being edited", fix="Run the command again."
            )
        try:
            if self.after is None:
                self.path.unlink()
            else:
                _replace(self.path.resolve(), self.after)  # a link into a dotfiles repository stays a link
        except OSError as error:
            raise HarkbackError(f"{self.path} cannot be written: {error.strerror}") from None


def content_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise HarkbackError(f"{path} cannot be read: {error.strerror}") from None


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.touch(_OWNER_ONLY)  # settings, and so their backups, hold API keys
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
