"""The warm process's background work. It goes in small steps, and stands still while a hook is answered."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from harkback.budget import UNLIMITED
from harkback.config import MemoryConfig
from harkback.core import backlog, brief, tools
from harkback.core.project import Project
from harkback.hook.projects import Projects

HOUSEKEEPING_SECONDS = 30.0
LONGEST_PAUSE_SECONDS = 1.0


class Chores:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects
        self._changed = threading.Condition()
        self._due: dict[MemoryConfig, int] = {}  # the last used last, with how often each was called for
        self._answering = 0
        self._stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._answering or self._due)

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._changed:
            self._answering += 1
        try:
            yield
        finally:
            with self._changed:
                self._answering -= 1
                self._changed.notify_all()

    def add(self, config: MemoryConfig) -> None:
        with self._changed:
            self._due[config] = self._due.pop(config, 0) + 1
            self._changed.notify_all()

    def stop(self, seconds: float) -> None:
        """Store what is waiting and save the indexes, if that can be done in time."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        self._thread.join(seconds)

    def _pause(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._answering, LONGEST_PAUSE_SECONDS)

    def _run(self) -> None:
        while not self._stopping:
            with self._changed:
                called = self._changed.wait_for(lambda: self._due or self._stopping, HOUSEKEEPING_SECONDS)
            if not called:  # the store was out, perhaps: try again
                for project in filter(_has_unstored, self._projects.all()):
                    self.add(project.config)
            self._pause()
            if self._due and not self._stopping:
                self._step()
            self._projects.unload_unused()
        for project in self._projects.all():
            with project.failures.contained("capture"):
                backlog.drain_spool(project, UNLIMITED)
            project.close()

    def _step(self) -> None:
        """The project last used goes first, but for one that has turns to store."""
        with self._changed:
            configs = list(reversed(self._due))
        due = [self._projects.get(config) for config in configs]
        project = next(filter(_has_unstored, due), due[0])
        with self._changed:
            calls, is_unfinished = self._due[project.config], False
        with project.failures.contained("upkeep"):
            is_unfinished = backlog.step(project, pause=self._pause)
            if not is_unfinished:
                self._pause()
                tools.get_ready(project)
                self._pause()
                brief.get_ready(project)
        with self._changed:
            if not is_unfinished and self._due[project.config] == calls:
                del self._due[project.config]


def _has_unstored(project: Project) -> bool:
    return bool(project.spool.waiting())
