"""Standard output and error that any text can be written to, wherever they lead."""

import io
import re
import sys
from typing import Any, TextIO

from yolo_viz.errors import InputError

# Names from users' files could otherwise move the cursor, retitle the window or reverse the line.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


class _Destination(io.RawIOBase):
    """A reader that has left, such as `head`, stops nothing: the command still ends with its true status."""

    def __init__(self, stream: TextIO, must_arrive: bool) -> None:
        self._stream, self._must_arrive, self._lost = stream, must_arrive, False
        self._raw = getattr(stream.buffer, "raw", stream.buffer)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def write(self, data: Any) -> int:
        try:
            return len(data) if self._lost else self._raw.write(data) or 0
        except OSError as error:
            self._lost = True
            if self._must_arrive and not isinstance(error, BrokenPipeError):
                raise InputError(f"the output could not be written: {error.strerror}") from None
            return len(data)


class _PlainText(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(_CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text))
        return len(text)


def make_streams_safe() -> None:
    """Neither is a terminal afterwards. A progress bar, which has no user's text, takes `sys.__stderr__`."""
    sys.stdout, sys.stderr = _safe(sys.stdout, must_arrive=True), _safe(sys.stderr, must_arrive=False)


def _safe(stream: TextIO, must_arrive: bool) -> TextIO:
    buffer = io.BufferedWriter(_Destination(stream, must_arrive))
    return _PlainText(buffer, stream.encoding, errors="backslashreplace", line_buffering=True)
