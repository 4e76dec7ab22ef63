"""Failures that a command's exit code hides."""

import pytest

from harkback.harness.complaints import has_failed, hides_failure

DENIED = "error: open a.db: permission denied"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("cd api && npm test 2>&1 | tail -5", "npm error code ENOENT\nnpm error A log is in a.log", True),
        ("make test; echo done", "make: *** No rule to make target 'test'.\ndone", True),
        ("git push origin main 2>&1 | tail", "error: src refspec main does not match any", True),
        ("rg TODO | head", "zsh:1: command not found: rg", True),
        ("rg TODO | head", "bash: line 1: rg: command not found", True),
        ("poetry run pytest 2>&1 | tail", "Command not found: pytest", True),
        ("make check 2>&1 | tail", "cc a.c\nmake: *** [Makefile:4: check] Error 127", True),
        ("yarn jest 2>&1 | tail", 'yarn run v1\nerror Command "jest" not found.\ninfo See the docs', True),
        ('pytest -q; echo "exit: $?"', "exit: 1", True),
        ("docker compose logs api | tail", DENIED, False),
        ("journalctl -u api | tail", DENIED, False),
        ("make test 2>&1 | tail", "12 passed", False),
        ("tool --help | head", "Usage: tool [--skip-missing]", False),
        ("make test", DENIED, False),
        ("cd api && make test", DENIED, False),
        ("make test || true", DENIED, False),
        ("cat app.log | tail", DENIED, False),
        ("grep -r denied . | head", f"a.log: {DENIED}", False),
        ("git diff | tail", "+    raise KeyError('a: not found')", False),
    ],
)
def test_the_output_tells_only_where_the_exit_code_cannot(command, output, expected):
    assert hides_failure(command, output) == expected


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("bundle exec rspec", "Could not locate Gemfile or .bundle/ directory", True),
        ("cat a.txt", "cat: a.txt: No such file or directory", True),
        ("cd web && ls", "bash: cd: web: No such file or directory", True),
        ("tail -20 server.log", DENIED, False),
        ("git log --oneline", "a1b2c3d Say what is missing: jq not found", False),
    ],
)
def test_without_an_exit_code_the_output_tells(command, output, expected):
    assert has_failed(command, output) == expected
