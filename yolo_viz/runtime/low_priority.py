"""Call a function in a process of its own, at low priority and in bounded time and memory.

Heavy Python work in the server's process, or in the loss's, would hold its GIL and stall everyone's board.
"""

import contextlib
import gc
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from yolo_viz.errors import InputError
from yolo_viz.runtime.processes import kill_child, parent_pipe, start_child, tell_child, when_parent_lets_go

MEMORY = 4 * 2**30


class TooHeavyError(Exception):
    """The process ran out of time or memory."""


def call(job: Callable[..., object], seconds: float, progress: Callable[..., None] | None = None) -> bytes:
    """The job's result, pickled. With `progress`, the job gets a keyword of that name which leads to it."""
    # NumPy's BLAS would reserve memory for a thread a core, which counts against the limit.
    child = start_child(__name__, background=True, stdout=subprocess.PIPE, env={"OPENBLAS_NUM_THREADS": "1"})
    assert child.stdout
    timer = threading.Timer(seconds, child.kill)
    timer.daemon = True
    timer.start()
    try:
        tell_child(child, pickle.dumps((job, bool(progress))))
        while isinstance(message := pickle.load(child.stdout), tuple) and progress:
            progress(*message)
    except EOFError, pickle.UnpicklingError:
        raise TooHeavyError from None
    finally:
        timer.cancel()
        kill_child(child)
    if isinstance(message, InputError):
        raise message
    return message


def _send(message: object) -> None:
    sys.stdout.buffer.write(pickle.dumps(message))
    sys.stdout.buffer.flush()


def _main() -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    gc.disable()  # millions of small objects, no cycles, and the process ends soon
    due = 0.0

    def progress(*state: Any) -> None:
        nonlocal due
        if time.monotonic() >= due:
            _send(state)
            due = time.monotonic() + 0.1

    job, tells_progress = pickle.load(parent_pipe())
    when_parent_lets_go()
    with contextlib.suppress(MemoryError):  # ending without an answer says so
        try:
            _send(pickle.dumps(job(progress=progress) if tells_progress else job()))
        except InputError as error:
            _send(error)


if __name__ == "__main__":
    _main()
