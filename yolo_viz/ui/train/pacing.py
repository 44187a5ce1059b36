"""Keep a class that presses Start together from stalling everyone's board."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_TURN = 0.25  # a script that takes longer is waiting, for a data set or the worker, and not computing
_REST = 0.02
_entering = threading.Lock()
_ahead: threading.Event | None = None


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Sixty scripts at once would leave the board's requests a sixtieth of the GIL. One alone never waits."""
    global _ahead
    with _entering:
        if _ahead and not _ahead.is_set():
            _ahead.wait(_LONGEST_TURN)
            time.sleep(_REST)
        _ahead = done = threading.Event()
    try:
        yield
    finally:
        done.set()
