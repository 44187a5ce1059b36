"""Diagnose once for all reruns and visitors, and a large scene outside the server's process."""

import hashlib
import pickle
import threading
from collections.abc import Callable
from typing import TypeVar

import streamlit as st
from cachetools import LRUCache, cached

from yolo_viz.errors import InputError
from yolo_viz.runtime import low_priority
from yolo_viz.scene.model import Scene

Result = TypeVar("Result")

_LIGHT_VALUES = 30_000  # up to here, the work takes less time than starting a process
_SECONDS = 120
_KEPT_BYTES = 32 * 2**20
_turns = threading.Semaphore(2)


def computed(job: Callable[[], Result], scene: Scene, channels: int, doing: str) -> Result:
    """The result of `job`, a partial of a library function, which works on targets of so many channels."""
    values = (len(scene.boxes) + scene.grid**2) * max(channels, len(scene.classes))
    with st.spinner(doing):
        return pickle.loads(_pickled_result(job, values <= _LIGHT_VALUES))


@cached(
    LRUCache(_KEPT_BYTES, getsizeof=lambda result: len(result) + 1000),
    key=lambda job, is_light: hashlib.sha256(pickle.dumps(job)).digest(),
    condition=threading.Condition(),
)
def _pickled_result(job: Callable[[], object], is_light: bool) -> bytes:
    if is_light:
        return pickle.dumps(job())
    try:
        with _turns:
            return low_priority.call(job, _SECONDS)
    except low_priority.TooHeavyError:
        raise InputError(
            "The server is too busy for so large a scene. Try again, or use `yolo-viz check`."
        ) from None
