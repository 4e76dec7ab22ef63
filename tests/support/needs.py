"""Programs that some tests need."""

import os

import pytest


def require(found, what, install_command):
    """Returns `found`. Without it the test is skipped, except in CI, where everything must be there."""
    if not found:
        message = f"{what} is missing; install it with: {install_command}"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    return found
