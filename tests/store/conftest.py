import uuid
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from harkback.store.opening import open_store
from harkback.urls import sqlite_path
from tests.support.servers import PATIENT, Cluster, Server, TlsServer

TEAM_GUIDE = Path(__file__).parents[2] / "docs" / "teams.md"


@pytest.fixture(scope="session")
def valkey(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("valkey")) as server:
        yield server


@pytest.fixture(scope="session")
def redis(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("redis"), "redis-server") as server:
        yield server


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """TLS, and the user that the team guide sets up."""
    (acl,) = (
        line for line in TEAM_GUIDE.read_text("utf-8").splitlines() if line.startswith("ACL SETUSER member")
    )
    with TlsServer(tmp_path_factory.mktemp("guarded"), requirepass="for-the-admin") as server:
        server.call(*acl.split())
        server.url = server.url.replace("://", "://member:PASSWORD@")
        yield server


@pytest.fixture(params=["sqlite", "valkey", "redis", "cluster", "guarded"])
def server(request):
    return None if request.param == "sqlite" else request.getfixturevalue(request.param)


@pytest.fixture
def url(server, tmp_path):
    if server is None:
        return f"sqlite:///{tmp_path}/store/memory.db"
    return f"{server.url}{'&' if '?' in server.url else '?'}{PATIENT}"


@pytest.fixture
def store(url):
    with closing(open_store(url)) as store:
        yield store


@pytest.fixture
def connect():
    """Opens stores, and closes them after the test."""
    stores = []
    yield lambda url: stores.append(open_store(url)) or stores[-1]
    for store in stores:
        store.close()


@pytest.fixture
def agent():
    """A new one for each test, since the tests share their servers."""
    return f"example.com/acme/{uuid.uuid4().hex}"


@pytest.fixture
def damage(server, url):
    """Overwrites an entry behind the store's back."""

    def in_the_file(agent, key, junk):
        with closing(apsw.Connection(str(sqlite_path(url)))) as db:
            db.execute("UPDATE entries SET data = ?1, vitals = ?1 WHERE key = ?2", (junk, key))

    def on_the_server(agent, key, junk):
        entries = f"harkback:{{{agent}}}:entries"
        (server.holder(entries) if isinstance(server, Cluster) else server).call("HSET", entries, key, junk)

    return on_the_server if server else in_the_file
