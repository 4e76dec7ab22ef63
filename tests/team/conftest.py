from contextlib import closing, contextmanager
from types import SimpleNamespace

import apsw
import pytest

from harkback import MemoryConfig, MemoryService
from harkback.hook import control
from tests.support.servers import DURABLE, PATIENT, Server
from tests.team.machines import variables


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "server", **DURABLE) as server:
        yield server


@pytest.fixture
def url(server):
    return f"{server.url}?{PATIENT}"


@pytest.fixture(params=["sqlite", "valkey"])
def either(request, tmp_path):
    """A store's `url`, and `out()`, within which it takes no write."""
    if request.param == "valkey":
        return SimpleNamespace(url=request.getfixturevalue("url"), out=request.getfixturevalue("server").down)

    @contextmanager
    def locked():
        with closing(apsw.Connection(str(tmp_path / "shared.db"))) as other:
            other.execute("BEGIN EXCLUSIVE")
            yield

    return SimpleNamespace(url=f"sqlite:///{tmp_path}/shared.db", out=locked)


@pytest.fixture
def machine(tmp_path):
    """Makes the service of one teammate, with a home of their own. Its `variables` set up their hook."""
    services = []

    def make(name, url, *, clock=None, **settings):
        environ = variables(tmp_path / name, url, **settings)
        services.append(MemoryService(MemoryConfig.from_env(environ), **({"clock": clock} if clock else {})))
        services[-1].variables = environ
        return services[-1]

    yield make
    for service in services:
        control.stop(service.config.home)
        service.close()
