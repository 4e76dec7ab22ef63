"""Everything that Harkback knows about one client."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harkback.harness.adapter import Adapter
from harkback.harness.launch import Launch
from harkback.harness.settings.files import PluginFiles, SettingsFile

Files = list[SettingsFile | PluginFiles]


class Problem(NamedTuple):
    problem: str
    fix: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Client:
    name: str
    title: str
    program: str
    adapter: Adapter
    folder: Callable[[Mapping[str, str]], Path]  # where its settings are, given the environment
    files: Callable[[Path, Launch], Files]
    # What still keeps the installed files from working: a consent step, or a switch that is off.
    obstacles: Callable[[Path, Launch], Iterable[Problem]] = lambda folder, launch: ()
    has_own_plugin: Callable[[Path], bool] = lambda folder: False  # wired from its marketplace instead
    note: str = ""  # shown after an install
