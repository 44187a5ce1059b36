"""Import TensorFlow, with the settings that it reads only then."""

import gc
import os
import platform
import sys
from importlib import import_module

from yolo_viz.errors import InputError


def start_on_cpu() -> None:
    """One scene is too little work for a GPU, whose memory is better left to trainings."""
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    _import_once()


def start_for_networks() -> None:
    if platform.machine().lower() in ("x86_64", "amd64"):
        # TensorFlow turns oneDNN on by itself only for recent CPUs. It is a fifth faster with plain AVX2 too.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    _import_once()


def _import_once() -> None:
    if "tensorflow" in sys.modules:
        return
    stderr, was_collecting = os.dup(2), gc.isenabled()
    try:
        gc.disable()  # the import makes many objects and little garbage: collecting adds a tenth to its time
        if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "3":
            # The notices of the import itself ignore the log level, and would tear up a progress bar.
            with open(os.devnull, "w") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), 2)
        import_module("tensorflow")
    except Exception as error:  # a missing library or a clash of versions can raise nearly anything
        cause = error.__cause__ or error.__context__ or error
        raise InputError(
            f"TensorFlow could not be loaded: {type(cause).__name__}: {str(cause)[:300]}"
        ) from error
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        if was_collecting:
            gc.enable()
