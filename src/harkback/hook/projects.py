"""The projects that the warm process has loaded."""

import gc
import threading
import time

from harkback.config import MemoryConfig
from harkback.service.hook_service import HookService

MOST_LOADED = 8
UNUSED_SECONDS = 300.0


class Projects:
    def __init__(self) -> None:
        self._loaded: dict[object, tuple[HookService, float]] = {}  # the longest unused first
        self._lock = threading.Lock()

    def service(self, config: MemoryConfig) -> HookService:
        key = config, config.confidence_decay
        with self._lock:
            service = self._loaded.pop(key)[0] if key in self._loaded else HookService(config)
            self._loaded[key] = service, time.monotonic()
        return service

    def all(self) -> list[HookService]:
        with self._lock:
            return [service for service, _ in self._loaded.values()]

    def unload_unused(self) -> None:
        with self._lock:
            surplus = len(self._loaded) - MOST_LOADED
            unused = [
                self._loaded.pop(key)[0]
                for place, (key, (_, used_at)) in enumerate(list(self._loaded.items()))
                if place < surplus or time.monotonic() - used_at > UNUSED_SECONDS
            ]
        while unused:
            unused.pop().close()
            gc.collect()  # a service and its parts refer to each other
