"""System programs that some tests need."""

import os

import pytest


def require(present, install_command):
    """Skip the test when a program is missing. In CI nothing may be missing."""
    if not present:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"a system program is missing; install it with: {install_command}")
