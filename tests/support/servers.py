"""Real Valkey and Redis servers, on free loopback ports."""

import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS as SLOTS

from tests.support.needs import require
from tests.support.running import wait_until

HOST = "127.0.0.1"
INSTALL = {
    "valkey-server": "micromamba install -c conda-forge valkey-server",
    "redis-server": "apt-get install redis-server",
}
DURABLE = {"appendonly": "yes", "appendfsync": "always"}
PATIENT = "socket_timeout=60"  # a URL option, for tests that a busy machine must not fail


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`settings` are the server's own, with _ for -. Without any it keeps nothing on disk."""

    def __init__(self, folder, program="valkey-server", **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://{HOST}:{self.port}"
        self._program = require(shutil.which(program), program, INSTALL[program])
        self._settings = {"bind": HOST, "port": self.port, "save": ""} | settings
        self.process = None

    def start(self):
        options = [
            word
            for name, value in self._settings.items()
            for word in (f"--{name.replace('_', '-')}", str(value))
        ]
        log = self.folder / "server.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [self._program, *options], cwd=self.folder, stdout=output, stderr=subprocess.STDOUT
            )
        # By its log: whatever answers on the port might be another program that took it first.
        wait_until(lambda: "Ready to accept" in log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self):
        self.kill()
        yield
        self.start()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def call(self, *command):
        """The raw reply to one command."""
        connection = redis.Connection(
            HOST, self.port, password=self._settings.get("requirepass"), protocol=2, socket_timeout=60
        )
        try:
            connection.send_command(*command)
            return connection.read_response()
        finally:
            connection.disconnect()

    def info(self, section="default"):
        return dict(line.partition(":")[::2] for line in self.call("INFO", section).decode().splitlines())

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()


class TlsServer(Server):
    """`url` leads to its TLS port and trusts its certificate. `call` uses the plain one."""

    def __init__(self, folder, program="valkey-server", **settings):
        self.certificate, self.key = Path(folder, "certificate.pem"), Path(folder, "key.pem")
        self.tls_port = free_port()
        tls = {"tls_port": self.tls_port, "tls_cert_file": self.certificate, "tls_key_file": self.key}
        super().__init__(folder, program, **tls | {"tls_auth_clients": "no"} | settings)
        self.url = f"rediss://{HOST}:{self.tls_port}?ssl_ca_certs={self.certificate}"
        openssl = require(shutil.which("openssl"), "openssl", "apt-get install openssl")
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
        files = ("-out", self.certificate, "-keyout", self.key)
        subprocess.run(
            [openssl, *request.split(), f"subjectAltName=IP:{HOST}", *files], check=True, capture_output=True
        )


class Cluster:
    """Three primaries."""

    def __init__(self, folder, **settings):
        self._folder, self._settings = Path(folder), settings
        self._running = ExitStack()
        self.nodes = []

    def __enter__(self):
        with self._running:
            for n in range(3):
                self._add_node().call("CLUSTER", "ADDSLOTSRANGE", n * SLOTS // 3, (n + 1) * SLOTS // 3 - 1)
            self._wait_until_agreed()
            self._running = self._running.pop_all()
        self.url = f"redis+cluster://{HOST}:{self.nodes[0].port}"
        return self

    def __exit__(self, *exception):
        self._running.close()

    def holder(self, key):
        slot = self.nodes[0].call("CLUSTER", "KEYSLOT", key)
        shards = self.nodes[0].call("CLUSTER", "SLOTS")
        port = next(primary[1] for first, last, primary, *_ in shards if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def add_replica(self, primary):
        replica = self._add_node()
        self._wait_until_agreed()
        replica.call("CLUSTER", "REPLICATE", primary.call("CLUSTER", "MYID"))
        wait_until(lambda: replica.info()["master_link_status"] == "up")
        wait_until(lambda: all(b"slave" in node.call("CLUSTER", "NODES") for node in self.nodes))
        return replica

    def _add_node(self):
        bus_port = free_port()
        node = Server(
            self._folder / f"node-{len(self.nodes)}",
            cluster_enabled="yes",
            cluster_port=bus_port,
            repl_diskless_sync_delay=0,
            **self._settings,
        )
        self._running.enter_context(node)
        for other in self.nodes:
            other.call("CLUSTER", "MEET", HOST, node.port, bus_port)
        self.nodes.append(node)
        return node

    def _wait_until_agreed(self):
        def agrees(node):
            known = node.call("CLUSTER", "NODES")
            everyone = known.count(b" connected") == len(self.nodes) and b"handshake" not in known
            return everyone and b"cluster_state:ok" in node.call("CLUSTER", "INFO")

        wait_until(lambda: all(map(agrees, self.nodes)))
