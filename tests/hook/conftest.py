import pytest

from harkback.hook import control
from tests.support.running import compaction, run_hook, wait_until


@pytest.fixture(autouse=True)
def _keywords_only(monkeypatch):
    """These tests are about the plumbing, and loading the model would double their time."""
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")


@pytest.fixture
def start_warm(home, monkeypatch):
    """A function that has a hook start the warm process, and returns its id."""
    homes = []

    def start(home=home):
        monkeypatch.setenv("HARKBACK_WARM", "on")
        monkeypatch.setenv("HARKBACK_HOME", str(home))
        homes.append(home)
        run_hook(compaction("starter"))
        wait_until((home / "warm.sock").is_socket)
        return control.running(home)

    yield start
    for each in {home, *homes}:
        control.stop(each)


@pytest.fixture(params=["cold", "warm"])
def either_way(request, start_warm):
    if request.param == "warm":
        start_warm()
