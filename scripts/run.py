"""Set up a virtual environment if needed, then start the app or run the tests. Needs only Python.

python scripts/run.py app [OPTIONS OF yolo-viz app]
python scripts/run.py test [OPTIONS OF pytest]
python scripts/run.py lint
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = {
    "app": [["yolo_viz", "app"]],
    "test": [["pytest"]],
    "lint": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]],
}


def install() -> None:
    """Again only when the list of dependencies has changed."""
    wanted = (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    installed = ENVIRONMENT / "installed"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    print("Installing into .venv. TensorFlow is large, so this takes a few minutes.", flush=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-r", "requirements.txt", "-e", "."], cwd=ROOT):
        sys.exit("The installation failed; pip says why above.")
    installed.write_bytes(wanted)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("yolo-viz needs Python 3.11 or later.")
    name, options = sys.argv[1], sys.argv[2:]
    install()
    if name == "test" and not any(map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])):
        subprocess.call(
            [PYTHON, "-m", "playwright", "install", "chromium"]
        )  # without one, browser tests skip
    for command in COMMANDS[name]:
        arguments = [os.fspath(PYTHON), "-m", *command, *options]
        if name == "app" and os.name == "posix":
            os.execv(PYTHON, arguments)  # so that stopping this process stops the app
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the command's to handle
        if status := subprocess.call(arguments, cwd=None if name == "app" else ROOT):
            sys.exit(status)


if __name__ == "__main__":
    main()
