"""Failures that a command's exit code hides."""

import pytest

from harkback.harness.complaints import hides_failure

DENIED = "error: open a.db: permission denied"


@pytest.mark.parametrize(
    ("command", "output", "has_failed"),
    [
        ("cd api && npm test 2>&1 | tail -5", "npm error code ENOENT\nnpm error A log is in a.log", True),
        ("make test; echo done", "make: *** No rule to make target 'test'.\ndone", True),
        ("git push origin main 2>&1 | tail", "error: src refspec main does not match any", True),
        ("rg TODO | head", "zsh:1: command not found: rg", True),
        ("rg TODO | head", "bash: line 1: rg: command not found", True),
        ("make test 2>&1 | tail", "12 passed", False),
        ("make test", DENIED, False),
        ("cd api && make test", DENIED, False),
        ("make test || true", DENIED, False),
        ("cat app.log | tail", DENIED, False),
        ("grep -r denied . | head", f"a.log: {DENIED}", False),
        ("git diff | tail", "+    raise KeyError('a: not found')", False),
    ],
)
def test_the_output_tells_only_where_the_exit_code_cannot(command, output, has_failed):
    assert hides_failure(command, output) == has_failed
