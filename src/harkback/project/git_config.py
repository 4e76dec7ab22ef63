"""Reads git's configuration files, with their includes. The format is close to INI, but is not."""

import os
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from harkback.project.repository import Repository, read_text, real

# Names and values in the order in which git reads them, so the last of a name wins.
Settings = list[tuple[str, str]]

MAX_INCLUDE_DEPTH = 10

_STATEMENT = re.compile(
    r"""[#;].*
      | \[ (?P<section>[\w.-]++) (?:[ \t]++ "(?P<subsection>(?:[^"\\\n]|\\.)*+)")? [ \t]*+ \]
      | (?P<name>[\w-]++) [ \t]*+
        (?: = [ \t]*+ (?P<value> (?: [^"\\\n#;] | \\[\s\S] | "(?:[^"\\\n]|\\[\s\S])*+"? )*+ ) )?
      | \S.*""",
    re.VERBOSE,
)
_QUOTING = re.compile(r'\\([\s\S])|"')
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b"}


def own_settings(repository: Repository, environ: Mapping[str, str]) -> Settings:
    return _Reader(repository, environ).read(repository.common_folder / "config")


def user_settings(repository: Repository | None, environ: Mapping[str, str]) -> Settings:
    reader = _Reader(repository, environ)
    return [setting for path in reader.user_files() for setting in reader.read(path)]


def parse(text: str) -> Iterator[tuple[str, str]]:
    """Each setting as `git config --list` names it. A line that git would refuse is skipped."""
    section = ""
    for found in _STATEMENT.finditer(text):
        if found["section"]:
            subsection = (
                "" if found["subsection"] is None else "." + re.sub(r"\\(.)", r"\1", found["subsection"])
            )
            section = found["section"].lower() + subsection
        elif found["name"]:
            value = _QUOTING.sub(
                lambda mark: _ESCAPES.get(mark[1], mark[1] or ""), (found["value"] or "").rstrip()
            )
            yield f"{section}.{found['name'].lower()}", value


class _Reader:
    def __init__(self, repository: Repository | None, environ: Mapping[str, str]) -> None:
        self._repository = repository
        self._environ = environ
        self._home = real(Path(environ.get("HOME") or os.path.expanduser("~")))  # noqa: PTH111 (never raises)

    def user_files(self) -> list[Path]:
        environ = self._environ
        system = (
            [] if environ.get("GIT_CONFIG_NOSYSTEM") else [environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")]
        )
        if "GIT_CONFIG_GLOBAL" in environ:
            return [Path(name) for name in (*system, environ["GIT_CONFIG_GLOBAL"])]
        xdg = Path(environ.get("XDG_CONFIG_HOME") or self._home / ".config")
        return [*map(Path, system), xdg / "git" / "config", self._home / ".gitconfig"]

    def read(self, path: Path, including: tuple[Path, ...] = ()) -> Settings:
        if path in including or len(including) > MAX_INCLUDE_DEPTH:
            return []
        settings: Settings = []
        for name, value in parse(read_text(path)):
            if self._includes(name, path) and "\0" not in value:
                settings += self.read(path.parent / self._expand_home(value), (*including, path))
            else:
                settings.append((name, value))
        return settings

    def _includes(self, name: str, path: Path) -> bool:
        if name == "include.path":
            return True
        condition = re.fullmatch(r"includeif\.gitdir(/i)?:(.+)\.path", name)
        if condition is None or self._repository is None:
            return False
        pattern = self._expand_home(condition[2])
        if pattern.startswith("./"):
            pattern = real(path).parent.as_posix() + pattern[1:]
        elif not Path(pattern).is_absolute():
            pattern = f"*/{pattern}"
        if pattern.endswith("/"):
            pattern += "*"
        folder = self._repository.git_folder.as_posix()
        return fnmatchcase(folder.lower(), pattern.lower()) if condition[1] else fnmatchcase(folder, pattern)

    def _expand_home(self, path: str) -> str:
        return self._home.as_posix() + path[1:] if path.startswith("~/") else path
