import uuid
from contextlib import closing

import pytest

from harkback.store.opening import open_store


@pytest.fixture(params=["sqlite"])
def url(request, tmp_path):
    return f"sqlite:///{tmp_path}/store/memory.db"


@pytest.fixture
def store(url):
    with closing(open_store(url)) as store:
        yield store


@pytest.fixture
def agent():
    """A new one for each test, since the tests share their servers."""
    return f"example.com/acme/{uuid.uuid4().hex}"
