"""Start the app and Chromium, for tests, benchmarks and screenshots."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parent.parent
expect.set_options(timeout=60_000)


class RunningApp(NamedTuple):
    url: str
    process: subprocess.Popen
    log: Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process, log):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.02)
    raise RuntimeError(f"the server did not start:\n{log.read_text()}")


@contextlib.contextmanager
def running_app(folder, *flags, command=None, env=None, port=None):
    """The app on a loopback port, keeping its runs and log in `folder`."""
    port, log = port or free_port(), Path(folder) / "server.log"
    command = command or [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--server.port", str(port), "--server.address", "127.0.0.1", *flags],
            cwd=folder,
            env=os.environ | {"YOLO_VIZ_RUNS": str(Path(folder) / "runs")} | (env or {}),
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        wait_for_port(port, process, log)
        yield RunningApp(f"http://127.0.0.1:{port}", process, log)
    finally:
        process.terminate()
        try:
            process.wait(15)
        except subprocess.TimeoutExpired:
            process.kill()


def launch_chromium(playwright):
    """The Chromium on PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return playwright.chromium.launch(
        executable_path=next(found, None), args=["--disable-gpu", "--disable-quic"]
    )
