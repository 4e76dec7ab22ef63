"""The settings, resolved."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from harkback import project
from harkback.errors import ConfigError
from harkback.home import home_folder
from harkback.records.memory import digest
from harkback.settings import (
    FILE_NAME,
    Settings,
    identifier,
    note_taker_name,
    one_of,
    read_file,
    read_leniently,
    seconds,
    switch,
    text,
    whole_number,
)
from harkback.urls import SQLITE_PREFIX, check_url, hide_password, sqlite_path

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
LOG_NAME = "failures.log"
_DECIDE_WHERE = {"url", "agent_id", "enabled"}  # a turn is stored, if at all

_SIMPLE: dict[str, tuple[Any, object]] = {
    "enabled": (switch, True),
    "max_items": (whole_number(1), 5),
    "max_tokens": (whole_number(1), 800),
    "max_rules": (whole_number(0), 20),
    "ingest": (one_of("raw", "heuristic"), "raw"),
    "retrieval_mode": (one_of("auto", "hybrid", "lexical", "composite"), "auto"),
    "turn_keyed": (switch, True),
    "secrets": (one_of("redact", "drop"), "redact"),
    "max_records": (whole_number(1), 100_000),
    "warm": (switch, True),
    "warm_idle": (seconds, 900.0),
    "brief_tokens": (whole_number(0), 960),
    "tools": (switch, True),
    "note_taker": (note_taker_name, "off"),
    "note_taker_model": (text, ""),
    "note_taker_tokens": (whole_number(0), 200_000),
}


@dataclass(frozen=True, init=False, repr=False)
class MemoryConfig:
    """Each setting is the argument, else HARKBACK_<NAME>, else its line in config.toml, else the default."""

    url: str
    agent_id: str
    enabled: bool
    max_items: int
    max_tokens: int
    max_rules: int
    ingest: str
    retrieval_mode: str
    turn_keyed: bool
    secrets: str
    max_records: int
    author: str
    model: str
    log_path: Path
    home: Path
    warm: bool
    warm_idle: float
    brief_tokens: int
    tools: bool
    note_taker: str
    note_taker_model: str
    note_taker_tokens: int
    url_source: str = field(init=False, compare=False)
    directory: Path = field(init=False, compare=False)  # whose settings these are
    identity: project.Identity = field(init=False)
    registry: project.Registry = field(init=False, compare=False)
    mistakes: tuple[str, ...] = field(init=False)  # those that `lenient` went on in spite of
    _settings: Settings = field(init=False, compare=False)

    def __init__(
        self,
        url: str | None = None,
        agent_id: str | None = None,
        *,
        enabled: bool | None = None,
        max_items: int | None = None,
        max_tokens: int | None = None,
        max_rules: int | None = None,
        ingest: str | None = None,
        retrieval_mode: str | None = None,
        turn_keyed: bool | None = None,
        secrets: str | None = None,
        max_records: int | None = None,
        author: str | None = None,
        model: str | os.PathLike[str] | None = None,
        log_path: str | os.PathLike[str] | None = None,
        home: str | os.PathLike[str] | None = None,
        warm: bool | None = None,
        warm_idle: float | None = None,
        brief_tokens: int | None = None,
        tools: bool | None = None,
        note_taker: str | None = None,
        note_taker_model: str | None = None,
        note_taker_tokens: int | None = None,
    ) -> None:
        arguments = {name: value for name, value in locals().items() if name != "self"}
        vars(self).update(_resolve(arguments, os.environ, Path.cwd()))

    @classmethod
    def from_env(
        cls, environ: Mapping[str, str] | None = None, directory: str | os.PathLike[str] | None = None
    ) -> Self:
        """The settings of a process with this environment and working directory; by default, ours."""
        config = cls.__new__(cls)
        environ = os.environ if environ is None else environ
        vars(config).update(_resolve({}, environ, Path(directory or ".").absolute()))
        return config

    def for_agent(self, agent_id: str) -> Self:
        """The same settings for another project."""
        if agent_id == self.agent_id:
            return self
        other = copy(self)
        vars(other).update(agent_id=agent_id, identity=project.Identity(agent_id))
        return other

    @property
    def former_agent_id(self) -> str | None:
        """What the repository was called before it had a remote."""
        return self.identity.former_id

    @property
    def confidence_decay(self) -> bool:
        """Read at each use, so that a running program can be switched."""
        return self._settings.get("confidence_decay", switch, True)

    @property
    def unknown_settings(self) -> list[str]:
        """Names in config.toml that do nothing. They are no error, since a newer Harkback may know them."""
        known = {item.name for item in fields(self) if item.init} - {"home"} | {"confidence_decay"}
        return sorted(set(self._settings.file) - known)

    def is_chosen(self, name: str) -> bool:
        """Whether a setting was given, and is not just its default."""
        return self._settings.find(name)[1] is not None

    @property
    def index_folder(self) -> Path:
        if path := sqlite_path(self.url):
            return path.with_name(f"{path.name}.index")
        return self.home / "index" / digest(hide_password(self.url))

    def __repr__(self) -> str:
        shown = {item.name: getattr(self, item.name) for item in fields(self) if item.init}
        shown["url"] = hide_password(self.url)
        return f"MemoryConfig({', '.join(f'{name}={value!r}' for name, value in shown.items())})"


def lenient(environ: Mapping[str, str], directory: Path) -> MemoryConfig:
    """A hook's settings, in which a bad value gives way to the default and is listed in `mistakes`.

    If a mistake leaves in doubt where turns belong, or whether to keep them, `url` is "": they have to wait.
    """
    config = MemoryConfig.__new__(MemoryConfig)
    vars(config).update(_resolve({}, environ, directory.absolute(), is_lenient=True))
    return config


def _resolve(
    arguments: Mapping[str, Any], environ: Mapping[str, str], directory: Path, *, is_lenient: bool = False
) -> dict[str, Any]:
    home = directory / Path(arguments.get("home") or home_folder(environ, str(directory))).expanduser()
    settings = read_leniently(home, environ) if is_lenient else Settings(arguments, environ, read_file(home))
    settings.get("confidence_decay", switch, True)  # a bad value should fail now, not in a turn

    url = settings.get("url", lambda url: check_url(text(url)), f"{SQLITE_PREFIX}{home / 'memory.db'}")
    if url.startswith(SQLITE_PREFIX):
        path = _located(settings, "url", url.removeprefix(SQLITE_PREFIX), home, directory)
        url = f"{SQLITE_PREFIX}{path}"
    model = settings.get("model", text, DEFAULT_MODEL)
    if (folder := _located(settings, "model", model, home, directory)).is_dir():
        model = str(folder)
    # Reading the settings creates no home. The first write does, and saves the registry.
    is_in_use = settings.get("enabled", switch, True) and os.path.isdir(home)  # noqa: PTH112 (never raises)
    registry = project.Registry(home, writable=is_in_use)
    agent_id = settings.get("agent_id", identifier, "")
    identity = project.Identity(agent_id) if agent_id else project.identify(directory, registry, environ)

    resolved = dict(
        {name: settings.get(name, parse, default) for name, (parse, default) in _SIMPLE.items()},
        url=url,
        url_source=settings.find("url")[0],
        agent_id=identity.id,
        author=settings.get("author", identifier, "") or project.author(directory, environ),
        model=model,
        log_path=_log_path(settings, home, directory),
        home=home,
        directory=directory,
        identity=identity,
        registry=registry,
        _settings=settings,
    )
    mistakes = settings.mistakes or {}
    if mistakes.keys() & _DECIDE_WHERE:
        resolved.update(url="", tools=False, note_taker="off")
    return resolved | {"mistakes": tuple(dict.fromkeys(mistakes.values()))}


def in_folder(config: MemoryConfig, directory: Path) -> MemoryConfig:
    """The same settings and project, at work in another folder."""
    other = copy(config)
    vars(other).update(directory=directory)
    return other


def uses_model(config: MemoryConfig) -> bool:
    return config.retrieval_mode in ("auto", "hybrid")


def resolve_log_path(environ: Mapping[str, str] | None = None, directory: str = ".") -> Path:
    """Where failures are logged. This works even when the settings are what is broken."""
    environ, base = os.environ if environ is None else environ, Path(directory).absolute()
    home = Path(home_folder(environ, str(base)))
    try:
        return _log_path(Settings({}, environ, read_file(home)), home, base)
    except ConfigError:
        return _log_path(Settings({}, environ, {}), home, base)


def _log_path(settings: Settings, home: Path, directory: Path) -> Path:
    return _located(
        settings, "log_path", settings.get("log_path", text, str(home / LOG_NAME)), home, directory
    )


def _located(settings: Settings, name: str, path: str, home: Path, directory: Path) -> Path:
    """A setting's path, made absolute. config.toml serves every folder, so its paths count from its own."""
    base = home if settings.find(name)[0] == FILE_NAME else directory
    return base / os.path.expanduser(path)  # noqa: PTH111 (never raises)
