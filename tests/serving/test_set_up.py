"""The README's commands, with pip and the environment's creation replaced by stand-ins."""

import os
import subprocess
import sys

import pytest

from scripts import run


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """Records what is installed. Whatever is in `failing` fails."""

    class Pip:
        calls, failing = [], []

    def call(command, cwd):
        Pip.calls.append(command[-1])
        return command[-1] in Pip.failing

    def create(folder, clear, with_pip):
        folder.mkdir(exist_ok=True)
        run.PYTHON.touch()

    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", tmp_path / ".venv" / "python")
    monkeypatch.setattr(run.venv, "create", create)
    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    return Pip


@pytest.fixture
def driver(tmp_path):
    if sys.platform != "linux":
        pytest.skip("TensorFlow's NVIDIA libraries are for Linux")
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU 0")
    (tmp_path / "nvidia-smi").chmod(0o755)


def test_the_app_needs_no_development_tools_and_nothing_is_installed_twice(pip):
    run.set_up("app")
    assert pip.calls == ["."]
    for name in ("test", "lint", "app"):
        run.set_up(name)
    assert pip.calls == [".", "requirements.txt"]


def test_a_driver_brings_the_gpu_extra(pip, driver):
    run.set_up("app")
    run.set_up("app")
    assert pip.calls == [".", ".[gpu]"]


def test_without_the_gpu_extra_the_app_still_starts(pip, driver, capsys):
    pip.failing = [".[gpu]"]
    run.set_up("app")
    assert "will use the CPU" in capsys.readouterr().out


def test_a_failed_first_installation_leaves_no_environment(pip):
    pip.failing = ["."]
    with pytest.raises(SystemExit, match="failed"):
        run.set_up("app")
    assert not run.ENVIRONMENT.exists()


@pytest.mark.parametrize(
    ("version", "system", "machine", "reason"),
    [
        ((3, 11), "linux", "x86_64", None),
        ((3, 14), "darwin", "arm64", None),
        ((3, 10), "linux", "x86_64", "3.11 to 3.14, and this is 3.10"),
        ((3, 15), "linux", "x86_64", "3.11 to 3.14, and this is 3.15"),
        ((3, 12), "darwin", "x86_64", "no build"),
        ((3, 12), "win32", "arm64", "no build"),
    ],
)
def test_it_says_at_once_where_there_is_no_tensorflow(version, system, machine, reason):
    found = run.why_no_tensorflow(version, system, machine)
    assert reason in found if reason else found is None
