import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import harkback

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests get a throwaway HOME, but share the downloaded model.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("HF_HOME", str(CACHE / "huggingface"))
OTHER_PEOPLES_SETTINGS = (
    "HARKBACK_",
    "XDG_",
    "CLAUDE",
    "CODEX_",
    "HERMES_",
    "OPENCLAW_",
    "GEMINI_",
    "OPENCODE_",
)


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """HARKBACK_HOME. The test runs in an empty project folder, under an empty HOME."""
    root = tmp_path_factory.mktemp("machine")
    for name in [name for name in os.environ if name.startswith(OTHER_PEOPLES_SETTINGS)]:
        monkeypatch.delenv(name)
    for folder in ("user", "project"):
        (root / folder).mkdir()
    monkeypatch.setenv("HOME", str(root / "user"))
    monkeypatch.setenv("HARKBACK_HOME", str(root / "harkback"))
    monkeypatch.setenv("HARKBACK_WARM", "off")
    monkeypatch.setenv("HARKBACK_DEADLINE", "100")  # a busy machine must not change what a test sees
    monkeypatch.chdir(root / "project")
    return root / "harkback"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def make_service(clock):
    services = []

    def make(*, clock=clock, extractor=None, **config):
        services.append(
            harkback.MemoryService(harkback.MemoryConfig(**config), clock=clock, extractor=extractor)
        )
        return services[-1]

    yield make
    for service in services:
        service.close()


@pytest.fixture
def service(make_service):
    return make_service(retrieval_mode="hybrid")


@pytest.fixture
def lexical(make_service):
    return make_service(retrieval_mode="lexical")


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process."""
    from harkback.cli.app import main

    def run(*arguments, input=None):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((input or "").encode())))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(exit_code=ending.value.code or 0, stdout=printed.out, stderr=printed.err)

    return run
