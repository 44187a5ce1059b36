"""Call a function in a process of its own, at low priority and in bounded time and memory.

Heavy Python work in the server's process, or in the loss's, would hold its GIL and stall everyone's board.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from yolo_viz.errors import InputError
from yolo_viz.runtime.paths import IMPORT_ROOT

MEMORY = 4 * 2**30


class TooHeavyError(Exception):
    """The process ran out of time or memory."""


def call(job: Callable[..., object], seconds: float, progress: Callable[..., None] | None = None) -> bytes:
    """The job's result, pickled. With `progress`, the job gets a keyword of that name which leads to it."""
    with subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=IMPORT_ROOT,
        # NumPy's BLAS would reserve memory for a thread a core, which counts against the limit.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    ) as process:
        assert process.stdin
        assert process.stdout
        timer = threading.Timer(seconds, process.kill)
        timer.daemon = True
        timer.start()
        try:
            with process.stdin:
                pickle.dump((job, bool(progress)), process.stdin)
            while isinstance(message := pickle.load(process.stdout), tuple) and progress:
                progress(*message)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise TooHeavyError from None
        finally:
            timer.cancel()
            process.kill()
    if isinstance(message, InputError):
        raise message
    return message


def _send(message: object) -> None:
    sys.stdout.buffer.write(pickle.dumps(message))
    sys.stdout.buffer.flush()


def _main() -> None:
    if sys.platform != "win32":
        import resource

        os.nice(19)
        with contextlib.suppress(ValueError, OSError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    gc.disable()  # millions of small objects, no cycles, and the process ends soon
    due = 0.0

    def progress(*state: Any) -> None:
        nonlocal due
        if time.monotonic() >= due:
            _send(state)
            due = time.monotonic() + 0.1

    job, tells_progress = pickle.load(sys.stdin.buffer)
    with contextlib.suppress(MemoryError):  # ending without an answer says so
        try:
            _send(pickle.dumps(job(progress=progress) if tells_progress else job()))
        except InputError as error:
            _send(error)


if __name__ == "__main__":
    _main()
