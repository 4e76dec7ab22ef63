"""The two kinds of file that wire a client: its own settings, and our plugin's files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harkback.errors import HarkbackError
from harkback.harness.settings.changes import Change, content_of
from harkback.harness.settings.document import Document, Language
from harkback.harness.settings.entries import Entry
from harkback.harness.settings.tree import SettingsError


@dataclass(frozen=True, slots=True)
class SettingsFile:
    path: Path
    language: Language
    entries: Sequence[Entry] = ()

    def read(self) -> Any:
        return self._edited(content_of(self.path), add=False, remove=False).data

    def is_installed(self) -> bool:
        settings = self.read()
        return any(entry.find(settings) for entry in self.entries)

    def install(self) -> list[Change]:
        before = content_of(self.path)
        after = self._edited(before, add=True, remove=False).content
        if after == before:
            return []
        self._check_writable()
        changes = [Change(self.path, before, after)]
        if before is not None and not self.is_installed():
            changes.insert(0, Change(self._backup, content_of(self._backup), before, shows_diff=False))
        return changes

    def uninstall(self) -> list[Change]:
        if not self.is_installed():
            return []
        self._check_writable()
        before, backup = content_of(self.path), content_of(self._backup)
        if backup is not None and self._installs_as(backup, before):
            return [Change(self.path, before, backup), Change(self._backup, backup, None, shows_diff=False)]
        document = self._edited(before, add=False, remove=True)
        was_ours = document.is_blank and backup is None and not self.path.is_symlink()
        return [Change(self.path, before, None if was_ours else document.content)]

    @property
    def _backup(self) -> Path:
        """The file as it last was without our entries."""
        return self.path.with_name(self.path.name + ".harkback-backup")

    def _installs_as(self, backup: bytes, content: bytes | None) -> bool:
        """Whether the user has changed nothing since, so that the backup is the exact way back."""
        try:
            return backup != content and self._edited(backup, add=True, remove=False).content == content
        except HarkbackError:
            return False

    def _edited(self, content: bytes | None, *, add: bool, remove: bool) -> Document:
        try:
            document = Document(content or b"", self.language)
            for entry in self.entries:
                if add and entry.wanted(document.data):
                    entry.add_to(document)
                elif add or remove:
                    entry.remove_from(document)
        except SettingsError as error:
            fix = "Harkback leaves it alone until it is corrected."
            raise HarkbackError(f"{self.path} {error}", fix=fix) from None
        return document

    def _check_writable(self) -> None:
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise HarkbackError(
                f"{self.path} is read-only", fix="Make it writable and run the command again."
            )


@dataclass(frozen=True, slots=True)
class PluginFiles:
    """Files that are wholly ours, by name within `folder`."""

    folder: Path
    contents: Mapping[str, bytes]

    def is_installed(self) -> bool:
        return any((self.folder / name).exists() for name in self.contents)

    def install(self) -> list[Change]:
        return self._changes(self.contents)

    def uninstall(self) -> list[Change]:
        compiled = [f"__pycache__/{path.name}" for path in self._compiled()]
        return self._changes(dict.fromkeys([*compiled, *self.contents]))

    def _compiled(self) -> list[Path]:
        sources = (name.removesuffix(".py") for name in self.contents if name.endswith(".py"))
        return [path for source in sources for path in self.folder.glob(f"__pycache__/{source}.*.pyc")]

    def _changes(self, contents: Mapping[str, bytes | None]) -> list[Change]:
        paths = ((self.folder / name, after) for name, after in contents.items())
        changes = (Change(path, content_of(path), after, shows_diff=False) for path, after in paths)
        return [change for change in changes if change.before != change.after]
