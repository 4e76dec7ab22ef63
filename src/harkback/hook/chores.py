"""The warm process's background work. It goes in small steps, and stands still while a hook is answered."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from harkback.config import MemoryConfig
from harkback.hook.projects import Projects

HOUSEKEEPING_SECONDS = 30.0
LONGEST_PAUSE_SECONDS = 1.0


class Chores:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects
        self._changed = threading.Condition()
        self._to_store: dict[MemoryConfig, None] = {}  # first come, first served
        self._to_index: dict[MemoryConfig, None] = {}  # the project last used goes first
        self._answering = 0
        self._working = False
        self._stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._answering or self._working or self._to_store or self._to_index)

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
            self._to_store[config] = None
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
        while self._to_store or not self._stopping:
            with self._changed:
                called = self._changed.wait_for(
                    lambda: self._to_store or self._to_index or self._stopping, HOUSEKEEPING_SECONDS
                )
            self._pause()
            self._working = True
            if self._to_store:
                self._store(next(iter(self._to_store.copy())))
            elif self._to_index:
                self._index(next(reversed(self._to_index)))
            elif not called:
                self._keep_house()
            self._working = False
        for service in self._projects.all():
            service.close()

    def _store(self, config: MemoryConfig) -> None:
        with self._changed:
            del self._to_store[config]
        self._to_index.pop(config, None)
        if self._projects.service(config).store_waiting(self._pause):
            self._to_index[config] = None
        self._projects.unload_unused()

    def _index(self, config: MemoryConfig) -> None:
        service = self._projects.service(config)

        def between_steps() -> None:
            """The index keeps up with the tick, or the next prompt would have to catch it up."""
            self._pause()
            service.index_step()
            self._pause()

        if not service.index_step():
            del self._to_index[config]
            service.keep_up(between_steps)
            self._projects.unload_unused()

    def _keep_house(self) -> None:
        for service in self._projects.all():
            if service.has_unstored:  # the store was out: try again
                service.store_waiting(self._pause)
        self._projects.unload_unused()
