import pytest

from harkback import MemoryLifecycle
from tests.dashboard.visiting import dashboard


@pytest.fixture
def service(make_service):
    """Keywords only: no page depends on the model."""
    return make_service(retrieval_mode="lexical", agent_id="shop", author="first")


@pytest.fixture
def lifecycle(service):
    return MemoryLifecycle(service)


@pytest.fixture
def site(service, clock):
    with dashboard(service.config, clock) as visitor:
        yield visitor
