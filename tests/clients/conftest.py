import os
import subprocess
import sys
from pathlib import Path

import pytest

from harkback.config import DEFAULT_MODEL
from harkback.recall.encoder import fetch_model
from tests.clients.mock_model import MockModel
from tests.clients.workstation import REPOSITORY, TOOLS, Workstation
from tests.support.needs import require


@pytest.fixture(scope="session")
def installed_scripts(tmp_path_factory):
    """The wheel with its declared dependencies alone, outside the checkout, in an awkwardly named folder."""
    require(any(TOOLS.glob("*/installed")), "a client to test with", "scripts/install-clients")
    folder = tmp_path_factory.mktemp("package")
    environment = folder / "l'outil à moi"

    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True, cwd=folder)

    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, REPOSITORY)
    uv("venv", "--python", sys.executable, environment)
    pinned = REPOSITORY / "constraints.txt"
    uv("pip", "install", "--python", environment, "--constraint", pinned, *folder.glob("*.whl"))
    fetch_model(DEFAULT_MODEL)
    return environment / "bin"


@pytest.fixture
def workstation(installed_scripts, tmp_path):
    with MockModel() as model:
        machine = Workstation(tmp_path, installed_scripts, model)
        yield machine
        machine.harkback("stop")


@pytest.fixture
def user(monkeypatch):
    """The throwaway HOME, on a machine where no client is on the PATH and no model is wanted."""
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("HARKBACK_RETRIEVAL_MODE", "lexical")
    return Path(os.environ["HOME"])
