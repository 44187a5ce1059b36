"""Diagnose once for all reruns and visitors, and a large scene outside the server's process."""

import hashlib
import pickle
import threading
from collections.abc import Callable

import streamlit as st
from cachetools import LRUCache, cached

from yolo_viz.checks.encoder.setup import Setup
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import Layout
from yolo_viz.runtime import low_priority
from yolo_viz.scene.model import Scene

_LIGHT_VALUES = 30_000  # up to here, the work takes less time than starting a process
_SLOTS_A_BOX = 8
_SECONDS = 120
_KEPT_BYTES = 32 * 2**20
_turns = threading.Semaphore(2)


def computed[Result](
    job: Callable[[], Result], scene: Scene, layout: Layout, doing: str, least: int = 0
) -> Result:
    """The result of `job`, a partial of a library function that works on a target, or on `least` values."""
    setup = Setup(scene, layout)
    # A slot costs far less than a box: the search tries every mistake on each box.
    values = max(
        (len(scene.boxes) + setup.slots.count // _SLOTS_A_BOX) * max(setup.depth, len(scene.classes)), least
    )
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
