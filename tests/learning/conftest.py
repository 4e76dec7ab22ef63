import pytest

from harkback import MemoryLifecycle


@pytest.fixture
def lifecycle(lexical):
    return MemoryLifecycle(lexical)


@pytest.fixture
def store(lexical):
    """Captures one passage, and returns its key."""

    def capture(text="The staging database runs on Postgres 16.", **details):
        (key,) = lexical.capture(text, **details)
        return key

    return capture


@pytest.fixture
def repeat(lexical):
    def report(key, outcome, times):
        for _ in range(times):
            assert lexical.correct(key, outcome)

    return report
