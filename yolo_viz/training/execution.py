"""Take a run over in this process, train it, and leave a true status however that ends."""

import contextlib
import errno
import signal
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from yolo_viz.errors import InputError
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.training.recorder import Recorder
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run

DISK_IS_FULL = "The disk is full. Free some space, and resume."
_LOCK_SECONDS = 2  # readers take the lock for a moment, to see whether a trainer has it


class _StoppedEarly(BaseException):
    """Before the first step there is nothing to save, and no reason to finish reading or downloading."""


def execute(run: Run, on_status: Callable[[Status], None] | None = None) -> Status:
    """Train until the run is finished, stopped or failed, and return that status. Only a bug raises."""
    try:
        with FileLock(run.lock_file, timeout=_LOCK_SECONDS):
            if run.written_status().state == "finished":
                return run.status()
            recorder = Recorder(run, run.written_status(), on_status)
            imported = threading.Event()
            with _stopping_on_signals(recorder, imported) as signalled:
                _train_and_record_the_end(
                    recorder, lambda: signalled.is_set() or run.stop_file.exists(), imported
                )
            return recorder.status
    except Timeout:
        raise InputError(f"{run.folder}: another process is training this run") from None


def _train_and_record_the_end(
    recorder: Recorder, should_stop: Callable[[], bool], imported: threading.Event
) -> None:
    run = recorder.run
    try:
        recorder.begin()
        if should_stop():
            raise _StoppedEarly
        start_for_networks()  # seconds, so the status goes first
        if run.settings.folds:
            from yolo_viz.training.fold_loop import train_folds as train
        else:
            from yolo_viz.training.loop import train_run as train
        imported.set()
        if should_stop():
            raise _StoppedEarly
        finished = train(recorder, should_stop)
    except _StoppedEarly:
        recorder.end(state="stopped", message="")
    except FloatingPointError as error:
        recorder.end(state="failed", fault="nan", message=f"{error} Try a lower learning rate.")
    except MemoryError:
        recorder.end(state="failed", fault="memory", message="Out of memory. Try a smaller batch or network.")
    except InputError as error:
        recorder.end(state="failed", fault="input", message=_without_folders(str(error), run))
    except Exception as error:
        if is_full_disk(error):
            recorder.end(state="failed", fault="disk", message=DISK_IS_FULL)
        else:
            recorder.end(
                state="failed", fault="error", message=f"Training failed with {type(error).__name__}."
            )
            raise
    except BaseException:  # such as SystemExit, from whoever is told the status
        recorder.end(state="stopped", message="")
        raise
    else:
        recorder.end(state="finished" if finished else "stopped", message="")
        if finished:  # it is two or three times the model's size, and only of use to a resume
            run.checkpoint_file.unlink(missing_ok=True)


@contextlib.contextmanager
def _stopping_on_signals(recorder: Recorder, imported: threading.Event) -> Iterator[threading.Event]:
    signalled = threading.Event()

    def stop(*_: object) -> None:
        is_first = not signalled.is_set()
        signalled.set()
        # An exception in the middle of TensorFlow's import can abort the process.
        if is_first and imported.is_set() and recorder.status.state == "starting":
            raise _StoppedEarly

    in_main_thread = threading.current_thread() is threading.main_thread()  # no other may set handlers
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield signalled
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def is_full_disk(error: BaseException | None) -> bool:
    """h5py and zipfile meet a full disk, fail again while they close, and raise that second error."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    return error is not None and is_full_disk(error.__context__)


def _without_folders(message: str, run: Run) -> str:
    """Visitors read the status, and must learn nothing of the server's folders."""
    for path in map(
        Path, filter(None, (run.settings.images_folder, run.settings.dataset, run.settings.backbone))
    ):
        message = message.replace(str(path), path.name)
    return message
