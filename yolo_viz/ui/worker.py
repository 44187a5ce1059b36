"""The server's end of the one process that runs TensorFlow for it.

In the server's own process TensorFlow would slow every Streamlit rerun. A process pool will not do either:
each further worker costs 600 MB, and a single one makes a class wait behind one heavy scene. So one process
serves several connections, each in its own thread.
"""

import contextlib
import pickle
import secrets
import subprocess
import threading
from multiprocessing.connection import Client, Connection
from typing import Any

from yolo_viz.errors import InputError
from yolo_viz.runtime.processes import kill_child, start_child, tell_child


class _Worker:
    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._address: Any = None
        self._idle: list[Connection] = []
        self._lock = threading.Lock()
        self.process = start_child("yolo_viz.worker.process", stdout=subprocess.PIPE)
        tell_child(self.process, self._key)

    def ask(self, request: tuple[str, tuple[Any, ...]]) -> tuple[Any, Exception | None]:
        with self._lock:
            assert self.process.stdout
            self._address = self._address or pickle.load(self.process.stdout)
            if isinstance(self._address, InputError):  # in its place, the reason why it could not start
                return None, InputError(*self._address.args)
            connection = self._idle.pop() if self._idle else None
        connection = connection or Client(self._address, authkey=self._key)
        connection.send(request)
        reply = connection.recv()
        self._idle.append(connection)
        return reply

    def stop(self) -> None:
        kill_child(self.process)


_current: _Worker | None = None
_replacing = threading.Lock()


def start(instead_of: _Worker | None = None) -> _Worker:
    """The running worker. One that has died, or that is given as broken, is replaced."""
    global _current
    with _replacing:
        if _current is None or _current is instead_of or _current.process.poll() is not None:
            stop()
            _current = _Worker()
        return _current


def stop() -> None:
    if _current:
        with contextlib.suppress(OSError):
            _current.stop()


def call(function: str, *arguments: Any) -> Any:
    """Run "package.module:function" in the worker. Its result must not hold anything of TensorFlow's."""
    worker = None
    for _ in range(2):
        worker = start(instead_of=worker)
        try:
            result, error = worker.ask((function, arguments))
        except OSError, EOFError, ValueError:  # ValueError: another thread closed the dead worker's pipe
            continue
        if error:
            raise error
        return result
    raise WorkerLostError("The process that computes the loss stopped twice. The server's log may say why.")


class WorkerLostError(InputError):
    """Not the visitor's fault, but theirs to read."""
