"""The one way to start a child process, which ends with its parent.

The parent holds the child's standard input open. That closes however the parent ends, on every system, even
when a launcher stands between the two. Closing it is also how a parent asks its child to stop.

Children start as `python -m`, because Streamlit replaces `__main__`, which `multiprocessing` would run again.
"""

import contextlib
import functools
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

import psutil

from yolo_viz.runtime.paths import IMPORT_ROOT

# Edits go first, yet beside other busy programs a thread still gets three tenths of a core.
_BACKGROUND = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 4)


def start_child(
    module: str,
    *arguments: str,
    background: bool = False,
    stdout: int | None = None,
    env: Mapping[str, str] | None = None,
) -> subprocess.Popen[bytes]:
    """Run `python -m module`. A `background` child gives way to the server, for CPU and for memory."""
    child = subprocess.Popen(
        [sys.executable, "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        cwd=IMPORT_ROOT,
        env={**os.environ, **(env or {})},
    )
    if background:
        with contextlib.suppress(psutil.Error):
            psutil.Process(child.pid).nice(_BACKGROUND)
        with contextlib.suppress(OSError):  # out of memory, Linux then kills this child and spares the server
            Path(f"/proc/{child.pid}/oom_score_adj").write_text("1000")
    return child


def tell_child(child: subprocess.Popen[bytes], data: bytes) -> None:
    """A child that is dead already is no error here: whoever waits for it finds out."""
    assert child.stdin
    with contextlib.suppress(OSError):
        child.stdin.write(data)
        child.stdin.flush()


def ask_child_to_stop(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin
    with contextlib.suppress(OSError):
        child.stdin.close()


def kill_child(child: subprocess.Popen[bytes]) -> None:
    ask_child_to_stop(child)  # on Windows, `kill` may reach only the environment's launcher
    with child:
        child.kill()


@functools.cache
def parent_pipe() -> BinaryIO:
    """In a child: what its parent tells it."""
    pipe = os.fdopen(os.dup(0), "rb")
    # On Windows, loading a native library hangs while another thread waits on standard input itself.
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return pipe


def when_parent_lets_go(action: Callable[[], object] = lambda: os._exit(0)) -> None:
    """In a child that has read all it is told: act once the parent ends, or asks it to stop."""
    descriptor = parent_pipe().fileno()

    def watch() -> None:
        while os.read(descriptor, 4096):
            pass
        action()

    threading.Thread(target=watch, daemon=True).start()
