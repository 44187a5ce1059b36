import os
from pathlib import Path

import pytest

from yolo_viz.checks.homework.sandbox import Sandbox


@pytest.fixture(scope="session")
def solution():
    return (Path(__file__).parent / "solution.py").read_text()


@pytest.fixture(scope="session")
def sandbox():
    sandbox = Sandbox(confined=True, seconds=5, megabytes=512)
    if obstacle := sandbox.obstacle():
        # A container may forbid namespaces, so only a missing program is the set-up's fault.
        assert not (os.environ.get("CI") and "not installed" in obstacle)
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no sandbox works here: {obstacle}")
    return sandbox
