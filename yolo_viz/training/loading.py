"""Import TensorFlow with the settings that it reads only once."""

import os
import platform
import sys
from importlib import import_module


def load_tensorflow() -> None:
    if "tensorflow" in sys.modules:
        return
    if platform.machine().lower() in ("x86_64", "amd64"):
        # TensorFlow turns oneDNN on by itself only for recent CPUs. It is a fifth faster with plain AVX2 too.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        import_module("tensorflow")
        return
    # The notices of the import itself ignore the log level, and would tear up a progress bar.
    stderr = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            import_module("tensorflow")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
