"""Commands to one server: each is sent once, and none waits past its deadline.

redis-py's client resends a command whose reply was lost, and its timeouts apply to each step of
connecting and not at all to the name lookup. So this uses its connections directly.
"""

import os
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import redis

from harkback.store.valkey.url import Address, ServerUrl

CHUNK_BYTES = 65_536  # sent at a time, so that the timeout measures silence rather than size
LEAST_WAIT = 0.05

# redis-py lets ValueError through when the other end speaks some other protocol.
FAILURES = (redis.RedisError, OSError, ValueError)


class Node:
    def __init__(self, address: Address, url: ServerUrl) -> None:
        self.address = address
        self._url = url
        self._idle: list[Any] = []

    def send(self, command: tuple[Any, ...], deadline: float) -> Any:
        """A large reply may outlast the deadline, as long as it keeps arriving."""
        connection = self._idle_connection() or self._connect(deadline)
        patience = _seconds_until(deadline)
        packed = memoryview(b"".join(connection.pack_command(*command)))
        chunks = [packed[start : start + CHUNK_BYTES] for start in range(0, len(packed), CHUNK_BYTES)]
        try:
            connection.send_packed_command(chunks)
            reply = connection.read_response(timeout=patience)
        except (redis.ReadOnlyError, redis.ConnectionError, redis.TimeoutError):
            # After a failover the name may lead to another machine.
            connection.disconnect()
            self.close()
            raise
        except redis.ResponseError:
            self._idle.append(connection)
            raise
        self._idle.append(connection)  # only with its reply read, which would go to the next command
        return reply

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().disconnect()

    def _idle_connection(self) -> Any:
        """One that neither the server has closed nor a parent process shares, if there is any."""
        with suppress(IndexError):
            while True:
                connection = self._idle.pop()
                with suppress(redis.ConnectionError):
                    if connection.pid == os.getpid() and not connection.can_read():
                        return connection
                connection.disconnect()
        return None

    def _connect(self, deadline: float) -> Any:
        connection: Any = (redis.SSLConnection if self._url.tls else redis.Connection)(
            host=self.address.host,
            port=self.address.port,
            socket_timeout=self._url.wait,
            socket_connect_timeout=self._url.wait,
            protocol=2,  # with no driver_info, this spares the round trips of HELLO and CLIENT SETINFO
            driver_info=None,
            **self._url.options,
        )
        connected: Future[None] = Future()

        def connect() -> None:
            try:
                connected.set_result(connection.connect())
            except FAILURES as error:
                connected.set_exception(error)

        threading.Thread(target=connect, daemon=True).start()
        try:
            connected.result(_seconds_until(deadline))
        except TimeoutError:
            raise redis.TimeoutError("Timeout connecting") from None
        return connection


def _seconds_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), LEAST_WAIT)
