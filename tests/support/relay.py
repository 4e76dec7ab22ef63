"""A stand-in for the network between a client and a server on loopback."""

import socket
import threading
import time
from contextlib import suppress

from tests.support.servers import HOST


class Relay:
    """Counts requests, adds `delay` seconds to each round trip, and can lose a reply."""

    def __init__(self, server, delay=0.0):
        self.delay = delay
        self.requests = 0
        self.lost = 0
        self._marker = None
        self._server_port = server.port
        self._listener = socket.create_server((HOST, 0))
        self.url = f"redis://{HOST}:{self._listener.getsockname()[1]}"

    def lose_reply_to(self, marker):
        """The next request that holds these bytes is carried out, but its client is cut off."""
        self._marker = marker

    def __enter__(self):
        _in_background(self._accept)
        return self

    def __exit__(self, *exception):
        _cut(self._listener)

    def _accept(self):
        while True:
            client, _ = self._listener.accept()
            server = socket.create_connection((HOST, self._server_port))
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            unanswered = bytearray()
            _in_background(self._pass_requests, client, server, unanswered)
            _in_background(self._pass_replies, client, server, unanswered)

    def _pass_requests(self, client, server, unanswered):
        try:
            while data := client.recv(1 << 20):
                self.requests += not unanswered
                unanswered += data
                server.sendall(data)
        finally:
            _cut(server)

    def _pass_replies(self, client, server, unanswered):
        try:
            while data := server.recv(1 << 20):
                if self._marker and self._marker in unanswered:
                    self._marker = None
                    self.lost += 1
                    return
                if unanswered:
                    unanswered.clear()
                    time.sleep(self.delay)
                client.sendall(data)
        finally:
            _cut(client)


def _in_background(work, *arguments):
    def until_cut():
        with suppress(OSError):
            work(*arguments)

    threading.Thread(target=until_cut, daemon=True).start()


def _cut(end):
    with end, suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
