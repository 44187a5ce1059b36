"""Set up a virtual environment if needed, then start the app or run the tests. Needs only Python.

python scripts/run.py app [OPTIONS OF yolo-viz app]
python scripts/run.py test [OPTIONS OF pytest]
python scripts/run.py quick [OPTIONS OF pytest]     all tests but the slow ones
python scripts/run.py lint
"""

import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
# Two at a time, as each has a server, a browser and TensorFlow. A file's tests share fixtures.
PYTEST = [PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile"]
COMMANDS = {
    "app": [[PYTHON, "-m", "yolo_viz", "app"]],
    "test": [PYTEST],
    "quick": [[*PYTEST, "-m", "not slow"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check", "."],
        [PYTHON, "-m", "ruff", "format", "--check", "."],
        [SCRIPTS / "lint-imports", "--no-logo"],
        [PYTHON, "-m", "mypy"],
    ],
}
PARTS = {"app": ["-e", "."], "gpu": ["-e", ".[gpu]"], "tools": ["-r", "requirements.txt"]}

# Where TensorFlow has a wheel. The version is the newest Python that it is built for.
VERSION = (ROOT / ".python-version").read_text().strip()
MACHINES = {"linux": ("x86_64", "aarch64"), "darwin": ("arm64",), "win32": ("amd64",)}
IS_RIGHT_VERSION = f"import sys; sys.exit('%d.%d' % sys.version_info[:2] != '{VERSION}')"


def right_python():
    """A command that starts the Python we need, whichever one started this script. None if there is none."""
    commands = [sys.executable], [f"python{VERSION}"], ["py", f"-{VERSION}"]
    return next((command for command in commands if succeeds([*command, "-c", IS_RIGHT_VERSION])), None)


def why_no_tensorflow(system, machine):
    if machine not in MACHINES.get(system, ()):
        return (
            f"TensorFlow has no build for this Python ({system}, {machine}). It runs on 64-bit Linux, "
            "on Macs with Apple silicon, and on Windows with an x64 Python."
        )
    return None


def python_machine():
    """What this Python was built for. An x64 Python runs on an ARM Windows, and has its wheels."""
    if sys.platform == "win32":
        return sysconfig.get_platform().rpartition("-")[2]
    return platform.machine() if sys.maxsize > 2**32 else "32-bit"


def has_nvidia_driver():
    return succeeds(["nvidia-smi", "-L"])


def succeeds(command):
    try:
        return subprocess.run(command, cwd=ROOT, capture_output=True, timeout=60).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def installed(part, notice):
    """Install `part`, unless that was done since the dependencies last changed."""
    wanted = (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{part}"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print(notice, flush=True)
        if subprocess.call([PYTHON, "-m", "pip", "install", "-q", *PARTS[part]], cwd=ROOT):
            return False
        stamp.write_bytes(wanted)
    return True


def create_environment():
    python = right_python()
    if not python:
        sys.exit(
            f"yolo-viz needs Python {VERSION}, the newest that TensorFlow is built for, and this is "
            f"{platform.python_version()}. Install {VERSION} beside it, and run this again."
        )
    if subprocess.call([*python, "-m", "venv", "--clear", ENVIRONMENT], cwd=ROOT):
        sys.exit("The virtual environment could not be made; Python says why above.")


def set_up(name):
    is_new = not succeeds([PYTHON, "-c", f"import pip; {IS_RIGHT_VERSION}"])
    if is_new:
        create_environment()
    try:
        if not installed("app", "Installing into .venv. TensorFlow is large, so this takes a few minutes."):
            sys.exit("The installation failed; pip says why above.")
    except BaseException:
        if is_new:  # leave no half-filled one behind
            shutil.rmtree(ENVIRONMENT, ignore_errors=True)
        raise
    if name != "app":
        if not installed("tools", "Installing the development tools."):
            sys.exit("The installation failed; pip says why above.")
    elif has_nvidia_driver():
        if sys.platform != "linux":
            print("TensorFlow uses an NVIDIA card only on Linux and WSL 2, so trainings will use the CPU.")
        elif not installed("gpu", "Found an NVIDIA driver. Installing its libraries, about 3.5 GB."):
            print("They could not be installed, as pip says above, so trainings will use the CPU.")


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    reason = why_no_tensorflow(sys.platform, python_machine())
    if reason:
        sys.exit(reason)
    name, options = sys.argv[1], sys.argv[2:]
    set_up(name)
    if name == "test" and not any(map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])):
        subprocess.call([PYTHON, "-m", "playwright", "install", "chromium"])  # or the browser tests skip
    for command in COMMANDS[name]:
        arguments = [*map(os.fspath, command), *options]
        if name == "app" and os.name == "posix":
            sys.stdout.flush()
            os.execv(PYTHON, arguments)  # so that stopping this process stops the app
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the command's to handle
        status = subprocess.call(arguments, cwd=None if name == "app" else ROOT)
        if status:
            sys.exit(status)


if __name__ == "__main__":
    main()
