"""`python -m yolo_viz.training.process [RUN_FOLDER]`: one run in a process of its own. See runs.py."""

import gc
import os
import signal
import sys
import threading
import time
from importlib import import_module

import psutil

from yolo_viz.errors import InputError
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.training.execution import execute
from yolo_viz.training.runs import Run

_POLL_SECONDS = 0.2
_SECONDS_TO_SAVE = 60


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C at the server ends an idle one without a traceback
    parent = psutil.Process(os.getppid())
    if len(sys.argv) > 1:
        folder = sys.argv[1]
    else:
        start_for_networks()
        import_module("yolo_viz.training.loop")
        gc.freeze()  # or a full collection, which walks all of TensorFlow, stalls the run now and then
        if not (folder := os.fsdecode(sys.stdin.buffer.readline()).rstrip("\r\n")):
            return 0
    try:
        run = Run(folder)
        threading.Thread(target=_watch, args=(parent, run), daemon=True).start()
        return 1 if execute(run).fault else 0
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


def _watch(parent: psutil.Process, run: Run) -> None:
    """Turn a dead parent or a request to stop into SIGTERM, which is heard during start-up too."""
    while os.getppid() == parent.pid and parent.is_running() and not run.stop_file.exists():
        time.sleep(_POLL_SECONDS)
    signal.raise_signal(signal.SIGTERM)
    time.sleep(_SECONDS_TO_SAVE)
    os._exit(1)


if __name__ == "__main__":
    status = main()
    sys.stderr.flush()
    os._exit(status)  # unloading TensorFlow takes a second that the next run in the queue would wait for
