"""Installing as a user does. PYTHONS names further interpreters to try, separated as in PATH."""

import json
import os
import subprocess
import sys
import urllib.request
from http.cookiejar import CookieJar
from pathlib import Path

import pytest

from tests.support.running import block_of, prompt

ROOT = Path(__file__).parents[1]
PYTHONS = [sys.executable, *filter(None, os.environ.get("PYTHONS", "").split(os.pathsep))]
UV = [sys.executable, "-m", "uv"]
UV_CACHE = subprocess.check_output([*UV, "cache", "dir"], text=True).strip()
FACT = "The staging API listens on port 8443."
INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(scope="module", params=["wheel", "git"])
def source(request, tmp_path_factory):
    if request.param == "git":
        return f"git+{ROOT.as_uri()}"
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [*UV, "build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT], check=True
    )
    return str(*folder.glob("*.whl"))


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("installer", ["uv", "pipx"])
def test_demo_hook_mcp_and_ui(installer, python, source, tmp_path, monkeypatch):
    place = tmp_path / "mes outils é"
    scripts = place / "bin"
    settings = {"UV_TOOL_DIR": place, "UV_TOOL_BIN_DIR": scripts, "PIPX_HOME": place, "PIPX_BIN_DIR": scripts}
    for name, value in (settings | {"HARKBACK_HOME": place / "données", "UV_CACHE_DIR": UV_CACHE}).items():
        monkeypatch.setenv(name, str(value))
    install = [*UV, "tool"] if installer == "uv" else [sys.executable, "-m", "pipx"]
    subprocess.run([*install, "install", "--python", python, source], check=True)
    harkback = scripts / "harkback"

    assert "whole loop" in subprocess.check_output([harkback, "demo"], text=True)

    for payload in (prompt(FACT, "first"), prompt("Which port does the staging API use?", "second")):
        output = subprocess.check_output([scripts / "harkback-hook"], input=json.dumps(payload), text=True)
    assert FACT in block_of(output)

    with subprocess.Popen(
        [harkback, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        search = {"name": "memory_search", "arguments": {"query": "staging port"}}
        for number, (method, params) in enumerate((("initialize", INITIALIZE), ("tools/call", search))):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            answer = server.stdout.readline()
    assert FACT in answer

    with subprocess.Popen([harkback, "ui", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(
                word for line in server.stdout for word in line.split() if word.startswith("http://127.0.0.1")
            )
            browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(CookieJar()))
            assert b"Overview" in browser.open(link).read()
        finally:
            server.terminate()
