"""What a user is told about a server that cannot be used, or that may lose data."""

import socket
import sys
import threading
import traceback

import pytest

from harkback.errors import StoreError
from tests.support.servers import DURABLE, HOST, PATIENT, Server, TlsServer


@pytest.fixture
def diagnose(connect):
    def refusal(url):
        with pytest.raises(StoreError) as raised:
            connect(url).health()
        assert "hunter2" not in "".join(traceback.format_exception(raised.value, limit=0)) + raised.value.fix
        return f"{raised.value} {raised.value.fix}"

    return refusal


def with_password(url):
    return url.replace("://", "://:hunter2@")


@pytest.mark.parametrize("credentials", ["", ":hunter2@", "member:hunter2@", "nobody:hunter2@"])
def test_wrong_credentials(guarded, diagnose, credentials):
    assert "refused the user name or password" in diagnose(
        f"redis://{credentials}{HOST}:{guarded.port}?{PATIENT}"
    )


def test_a_password_that_the_server_does_not_want(valkey, diagnose):
    assert "refused the user name or password" in diagnose(f"{with_password(valkey.url)}?{PATIENT}")


def test_an_untrusted_certificate(guarded, diagnose):
    message = diagnose(f"rediss://:hunter2@{HOST}:{guarded.tls_port}?{PATIENT}")
    assert "failed the TLS handshake" in message
    assert "ssl_ca_certs" in message


def test_a_certificate_for_another_name(guarded, diagnose):
    assert "failed the TLS handshake" in diagnose(f"{guarded.url.replace(HOST, 'localhost')}&{PATIENT}")


def test_a_client_certificate(tmp_path, connect, diagnose):
    with TlsServer(tmp_path, tls_auth_clients="yes", tls_ca_cert_file=tmp_path / "certificate.pem") as server:
        url = f"{server.url}&{PATIENT}"
        assert "client certificate" in diagnose(url)
        store = connect(f"{url}&ssl_certfile={server.certificate}&ssl_keyfile={server.key}")
        assert store.health().server.startswith("Valkey")


def test_the_wrong_scheme(guarded, valkey, cluster, connect, diagnose):
    assert "rediss:// if it requires TLS" in diagnose(f"redis://{HOST}:{guarded.tls_port}")
    assert "redis:// if it has no TLS" in diagnose(f"rediss://{HOST}:{valkey.port}?socket_timeout=0.3")
    assert "is not a cluster" in diagnose(f"redis+cluster://{HOST}:{valkey.port}?{PATIENT}")

    stranger = next(node for node in cluster.nodes if node is not cluster.holder("{a}"))
    store = connect(f"{stranger.url}?{PATIENT}")
    assert "redis+cluster://" in store.health().warnings[-1][1]
    with pytest.raises(StoreError, match="is part of a cluster"):
        store.head("a")


def test_a_database_that_is_not_there(valkey, diagnose):
    assert "has no such database" in diagnose(f"{valkey.url}/99?{PATIENT}")


def test_a_server_that_is_down(tmp_path, diagnose):
    with Server(tmp_path) as server, server.down():
        assert f"{HOST}:{server.port} cannot be reached" in diagnose(with_password(server.url))


def test_a_replica(tmp_path, diagnose):
    with Server(tmp_path / "primary") as primary, Server(tmp_path / "replica") as replica:
        replica.call("REPLICAOF", HOST, primary.port)
        assert "is a read-only replica" in diagnose(f"{replica.url}?{PATIENT}")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (b"HTTP/1.1 400 Bad Request hunter2\r\n\r\n", "is not Valkey or Redis"),
        (b"* OK IMAP ready\r\n", "is not Valkey or Redis"),
        (b"-ERR unknown command 'AUTH', with args beginning with: 'hunter2'\r\n", "refused a command"),
    ],
)
def test_some_other_program(diagnose, reply, message):
    def answer():
        client, _ = listener.accept()
        with client:
            client.recv(65_536)
            client.sendall(reply)

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        assert message in diagnose(f"redis://:hunter2@{HOST}:{listener.getsockname()[1]}?{PATIENT}")


def test_the_missing_extra(valkey, diagnose, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    monkeypatch.delitem(sys.modules, "harkback.store.valkey.servers", raising=False)
    assert "harkback[valkey]" in diagnose(with_password(valkey.url))


@pytest.mark.parametrize("program", ["valkey-server", "redis-server"])
@pytest.mark.parametrize(
    ("settings", "risks"),
    [
        (DURABLE, []),
        ({}, ["has no persistence"]),
        ({"save": "60 1"}, ["has only snapshots"]),
        (DURABLE | {"maxmemory_policy": "allkeys-lru"}, ["policy allkeys-lru: when full, it may lose whole"]),
        ({"maxmemory_policy": "volatile-ttl"}, ["has no persistence", "may lose sessions"]),
    ],
)
def test_a_server_that_may_lose_data(tmp_path, connect, program, settings, risks):
    with Server(tmp_path, program, **settings) as server:
        health = connect(f"{server.url}?{PATIENT}").health()
    assert health.server.lower().startswith(program.removesuffix("-server"))
    for risk, (problem, fix) in zip(risks, health.warnings, strict=True):
        assert risk in problem
        assert fix


def test_a_user_who_may_not_see_the_settings(tmp_path, connect):
    with Server(tmp_path) as server:
        store = connect(f"{server.url}?{PATIENT}")
        server.call("ACL", "SETUSER", "default", "-config")
        assert "no append-only persistence" in store.health().warnings[0][0]
        server.call("ACL", "SETUSER", "default", "-info")
        assert "does not show its persistence" in store.health().warnings[0][0]
