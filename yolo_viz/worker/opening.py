"""Open a visitor's file, which the server has put on disk. Free of TensorFlow, so that it can run apart."""

import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from yolo_viz.errors import InputError
from yolo_viz.io.json_files import read_bytes
from yolo_viz.io.plain_json import to_json
from yolo_viz.runtime import low_priority

_LARGEST_IN_PLACE = 2**20  # bytes. Parsing more would hold the GIL, and so every edit, for tens of ms
_SECONDS = 120


def opened(parse: Callable[[bytes], Any], upload: Path) -> bytes:
    """The scene that `parse` makes of the file, as the board takes it. `parse` must be picklable."""
    job = partial(_parsed, parse, upload)
    if upload.stat().st_size <= _LARGEST_IN_PLACE:
        return job()
    try:
        return pickle.loads(low_priority.call(job, _SECONDS))
    except low_priority.TooHeavyError:
        raise InputError("this file takes more time or memory to open than the server allows") from None


def _parsed(parse: Callable[[bytes], Any], upload: Path) -> bytes:
    return to_json({"scene": parse(read_bytes(upload)).for_board(), "notices": []})
