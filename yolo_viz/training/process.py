"""`python -m yolo_viz.training.process [RUN_FOLDER]`: one run in a process of its own.

Without RUN_FOLDER it is the queue's child: it gets ready, and is told the folder as one line of its input.
It saves and exits when the run is asked to stop, on SIGTERM, and when its parent ends or lets go of it.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

import psutil

from yolo_viz.errors import InputError
from yolo_viz.runtime.processes import parent_pipe, when_parent_lets_go
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.training.execution import execute
from yolo_viz.training.runs import Run

_POLL_SECONDS = 0.2
_SECONDS_TO_SAVE = 60


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C at the server ends an idle one without a traceback
    if len(sys.argv) > 1:
        folder, parent = sys.argv[1], psutil.Process(os.getppid())
        _stop_when(lambda: os.getppid() != parent.pid or not parent.is_running())
    else:
        folder = _get_ready_and_wait()
    try:
        run = Run(folder)
        _stop_when(run.stop_file.exists)
        return 1 if execute(run).fault else 0
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


def _get_ready_and_wait() -> str:
    folder: Future[str] = Future()
    pipe = parent_pipe()

    def listen() -> None:
        if not (line := pipe.readline().rstrip(b"\r\n")):
            os._exit(0)
        when_parent_lets_go(_stop)
        folder.set_result(os.fsdecode(line))

    threading.Thread(target=listen, daemon=True).start()
    start_for_networks()
    from yolo_viz.training import loop

    gc.freeze()  # or a full collection, which walks all of TensorFlow, stalls the run now and then
    if not folder.done():
        loop.rehearse()
    return folder.result()


def _stop_when(condition: Callable[[], bool]) -> None:
    def watch() -> None:
        while not condition():
            time.sleep(_POLL_SECONDS)
        _stop()

    threading.Thread(target=watch, daemon=True).start()


def _stop() -> None:
    """As a signal, which is heard during start-up too. Sent from within, it can be handled on Windows."""
    signal.raise_signal(signal.SIGTERM)
    time.sleep(_SECONDS_TO_SAVE)
    os._exit(1)


if __name__ == "__main__":
    status = main()
    sys.stderr.flush()
    os._exit(status)  # unloading TensorFlow takes a second that the next run in the queue would wait for
