"""Runs in popoto's own environment. Reads one call a line, as JSON, and writes one result a line."""

import dataclasses
import json
import logging
import os
import sys
import time
from urllib.parse import urlsplit

from popoto import redis_db
from popoto.integrations import MemoryConfig, MemoryService

NO_TOKEN_LIMIT = 10**9


class Worker:
    def __init__(self) -> None:
        wanted = urlsplit(os.environ["POPOTO_MEMORY_URL"])
        bound = redis_db.POPOTO_REDIS_DB.connection_pool.connection_kwargs
        if (bound["host"], bound["port"]) != (wanted.hostname, wanted.port):
            sys.exit("popoto is not bound to the benchmark's server")
        config = MemoryConfig.from_env(os.environ)
        self._service = MemoryService(config)
        self._unbounded = MemoryService(dataclasses.replace(config, max_tokens=NO_TOKEN_LIMIT))

    def set_clock(self, now: float) -> None:
        """popoto takes no clock, and reads this one."""
        time.time = lambda: now

    def capture(self, text: str, session: str) -> list[str]:
        return list(self._service.capture(text, session))

    def injected(self, query: str, session: str) -> list[str]:
        """Its block names no keys, but it notes them for the session."""
        self._service.assemble(query, session)
        return sorted(self._service._injected_keys(session) or ())

    def search(self, query: str, limit: int) -> list[str]:
        return [result["key"] for result in self._service.search(query, limit)]

    def search_deep(self, query: str, limit: int) -> list[str]:
        """Its search stops at the block's token budget, long before five sessions have come up."""
        return [result["key"] for result in self._unbounded.search(query, limit)]

    def time_assemble(self, query: str, session: str) -> tuple[float, bool]:
        """Seconds taken, and whether there was a block."""
        start = time.perf_counter()
        block = self._service.assemble(query, session)
        return time.perf_counter() - start, bool(block)

    def status(self) -> dict[str, object]:
        status = self._service.status()
        return {name: status[name] for name in ("record_count", "counters", "log_tail")}


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # one for each query without a match; failures are read from its log
    worker = Worker()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), flush=True)
