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
        if "venv" in command:
            run.ENVIRONMENT.mkdir(exist_ok=True)
            run.PYTHON.unlink(missing_ok=True)
            run.PYTHON.write_text("#!/bin/sh")
            run.PYTHON.chmod(0o755)
            Pip.made_with = command[0]
            return 0
        Pip.calls.append(command[-1])
        return command[-1] in Pip.failing

    if os.name != "posix":
        pytest.skip("the stand-ins are shell scripts")
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", tmp_path / ".venv" / "python")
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


def test_another_python_finds_the_right_one_or_says_at_once_that_it_is_missing(pip, tmp_path, monkeypatch):
    right = sys.executable
    monkeypatch.setattr(sys, "executable", "/bin/false")
    with pytest.raises(SystemExit, match=f"needs Python {run.VERSION}"):
        run.set_up("app")
    assert not pip.calls
    (tmp_path / f"python{run.VERSION}").symlink_to(os.path.realpath(right))
    run.set_up("app")
    assert pip.made_with == f"python{run.VERSION}"


def test_an_environment_of_another_python_is_made_again(pip):
    run.set_up("app")
    run.PYTHON.write_text("#!/bin/sh\nexit 1")
    pip.made_with = None
    run.set_up("app")
    assert pip.made_with == sys.executable


@pytest.mark.parametrize(
    ("system", "machine", "has_build"),
    [
        ("linux", "x86_64", True),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", False),
        ("win32", "arm64", False),
    ],
)
def test_it_says_at_once_where_there_is_no_tensorflow(system, machine, has_build):
    assert (run.why_no_tensorflow(system, machine) is None) == has_build
