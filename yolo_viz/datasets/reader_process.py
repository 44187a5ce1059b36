"""Read a set in a process of its own, at low priority and in bounded memory, so that a server stays quick."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from pathlib import Path

from yolo_viz.datasets import limits
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.reading import Progress, read_dataset
from yolo_viz.errors import InputError


def read_in_process(path: Path, copy: str | None, most_bytes: int, progress: Progress) -> tuple[Dataset, int]:
    """The set, and its size when serialised. Errors name the set but not the folder that it is in."""
    command = [sys.executable, "-m", __name__, str(path), copy or "", str(most_bytes)]
    # NumPy's BLAS would reserve memory for a thread a core, which counts against the limit.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment
    ) as process:
        assert process.stdout
        timer = threading.Timer(limits.SERVER_SECONDS, process.kill)
        timer.daemon = True
        timer.start()
        try:
            while isinstance(message := pickle.load(process.stdout), tuple):
                progress(*message)
        except (EOFError, pickle.UnpicklingError):
            message = _too_large(path)
        finally:
            timer.cancel()
            process.kill()
    if isinstance(message, InputError):
        raise message
    return pickle.loads(message), len(message)


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path.name}: could not be read within the app's {limits.SERVER_SECONDS // 60} minutes and "
        f"{limits.SERVER_MEMORY // 2**30} GB of memory. `yolo-viz audit` has neither limit"
    )


def _send(message: object) -> None:
    sys.stdout.buffer.write(pickle.dumps(message))
    sys.stdout.buffer.flush()


def _main(path: Path, copy: str, most_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        os.nice(19)
        with contextlib.suppress(ValueError, OSError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (limits.SERVER_MEMORY, limits.SERVER_MEMORY))
    gc.disable()  # millions of small objects, no cycles, and the process ends soon
    due = 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            _send((stage, done, total))
            due = time.monotonic() + 0.1

    try:
        result = pickle.dumps(read_dataset(path, copy, progress))
        if len(result) > most_bytes:
            raise InputError(
                f"{path.name}: its boxes and findings take more than the app's limit of "
                f"{most_bytes // 2**20} MB. `yolo-viz audit` has no such limit"
            )
        _send(result)
    except InputError as error:
        _send(InputError(str(error).replace(str(path), path.name)))
    except MemoryError:
        _send(_too_large(path))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
