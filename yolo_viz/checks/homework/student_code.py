"""Call a submission's functions in their own process. Whatever comes back is data from a stranger."""

import base64
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import psutil

from yolo_viz import limits
from yolo_viz.checks.homework.assignment import FILE, POINTS
from yolo_viz.checks.homework.sandbox import Sandbox
from yolo_viz.checks.loss.calling import LossFailedError
from yolo_viz.runtime.processes import kill_child, tell_child

_CLOCK_PER_CPU_SECOND = 4  # for code that sleeps or waits, and so uses no CPU
_LONGEST_MESSAGE = 400


class CallFailedError(LossFailedError):
    """The student's function raised, or returned no numbers."""


class PartLost(BaseException):
    """No more can be learnt about this part. Not an Exception, which a check would note and go on from."""


class StudentCode:
    def __init__(self, files: Mapping[PurePosixPath, bytes], folder: Path, sandbox: Sandbox) -> None:
        self.files, self.folder, self.sandbox = files, folder, sandbox
        self.notes: dict[str, None] = {}  # in order, each once
        self._process: subprocess.Popen[bytes] | None = None
        self._limit_passed = ""
        self._unloadable: dict[PurePosixPath, str] = {}
        for path, source in files.items():
            try:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(source)
            except OSError, ValueError:
                self._unloadable[path] = "is in a file whose name cannot be used here"

    @contextlib.contextmanager
    def function(self, name: str) -> Iterator[Callable[..., np.ndarray]]:
        """One part's function, while its time lasts. If the process dies, the next part has a new one."""
        path = self._file_with(name)
        if path in self._unloadable:
            raise PartLost(self._unloadable[path])
        is_new, self._limit_passed = self._process is None, ""
        self._process = self._process or self.sandbox.start(self.folder)
        done = threading.Event()
        watch = threading.Thread(target=self._watch, args=(self._process, done), daemon=True)
        watch.start()
        try:
            if is_new:
                self._reply()
            self._load(name, path, is_new)
            yield lambda *arguments: self._call(name, arguments)
        except PartLost:
            self.close()
            raise
        finally:
            done.set()
            watch.join()
            if self._limit_passed:
                self.close()

    def close(self) -> None:
        if self._process:
            _kill_all(self._process)
            kill_child(self._process)
        self._process = None

    def _file_with(self, name: str) -> PurePosixPath:
        """Of the files that define it: a finished one before a stub, then the handout's, then the last."""

        def defines(source: bytes, function: str) -> bool:
            pattern = (
                rf"(?m)^(\xef\xbb\xbf)?(def +{function}\b|{function} *=|from .* import .*\b{function}\b)"
            )
            return bool(re.search(pattern.encode(), source))

        def rank(path: PurePosixPath) -> tuple[int, bool, int, str]:
            source = self.files[path]
            stubs = source.count(b"raise NotImplementedError")
            finished = sum(defines(source, part) for part in POINTS) - stubs
            return finished, path.name.lower() == FILE, -len(path.parts), path.stem

        found = [path for path, source in self.files.items() if defines(source, name)]
        found = found or [path for path in self.files if path.name.lower() == FILE or len(self.files) == 1]
        if not found:
            raise PartLost("is in none of the files")
        path = max(found, key=rank)
        if len(found) > 1:
            self.notes[f"Several files have `{name}`. That in {path} was marked."] = None
        return path

    def _load(self, name: str, path: PurePosixPath, is_new: bool) -> None:
        try:
            reply = self._ask({"function": name, "file": str(path)})
        except (PartLost, CallFailedError) as failure:
            reason = f"was never reached: {path} {failure}"
            if is_new:
                self._unloadable[path] = reason
            raise PartLost(reason) from None
        skipped = reply.get("skipped")
        for error in skipped[:3] if isinstance(skipped, list) else []:
            self.notes[f"A statement was skipped, as it raised {_plain(error)}."] = None
        if not reply.get("found"):
            raise PartLost(f"is not defined in {path}")

    def _call(self, name: str, arguments: tuple[Any, ...]) -> np.ndarray:
        reply = self._ask({"function": name, "arguments": [_packed(argument) for argument in arguments]})
        if reply.get("changed"):  # passed on, so that a check sees it as it would in its own process
            arguments[0][...] += 1
        try:
            return np.frombuffer(base64.b64decode(reply["data"])).reshape(reply["shape"])
        except LookupError, TypeError, ValueError, OverflowError:
            raise PartLost("wrote junk where its result should go") from None

    def _ask(self, call: dict[str, Any]) -> dict[str, Any]:
        assert self._process
        tell_child(self._process, json.dumps(call).encode() + b"\n")
        reply = self._reply()
        if "error" in reply:
            raise CallFailedError(_plain(reply["error"]))
        return reply

    def _reply(self) -> dict[str, Any]:
        assert self._process and self._process.stdout
        line = self._process.stdout.readline(limits.SUBMISSION_RESULT_BYTES)
        if not line:
            raise PartLost(self._why_it_ended(self._process))
        if len(line) == limits.SUBMISSION_RESULT_BYTES:
            raise PartLost("returned far more numbers than the task has")
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line), dict):
                return reply
        raise PartLost("wrote junk where its result should go")

    def _why_it_ended(self, process: subprocess.Popen[bytes]) -> str:
        status = process.wait()  # at the latest, until the watch kills it
        out_of_cpu = getattr(signal, "SIGXCPU", None)
        if out_of_cpu and status in (-out_of_cpu, 128 + out_of_cpu):
            return self._too_slow
        return self._limit_passed or f"ended its process (status {status})"

    @property
    def _too_slow(self) -> str:
        return f"ran past the time limit of {self.sandbox.seconds} s"

    def _watch(self, process: subprocess.Popen[bytes], done: threading.Event) -> None:
        deadline = time.monotonic() + self.sandbox.seconds * _CLOCK_PER_CPU_SECOND
        while not done.wait(0.25):
            memory = 0
            with contextlib.suppress(psutil.Error):
                memory = sum(member.memory_info().rss for member in _family(process))
            if memory > self.sandbox.megabytes * 2**20:
                self._limit_passed = f"used over {self.sandbox.megabytes} MB of memory"
            elif time.monotonic() > deadline:
                self._limit_passed = self._too_slow
            if self._limit_passed:
                _kill_all(process)
                return


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    parent = psutil.Process(process.pid)
    return [*parent.children(recursive=True), parent]


def _kill_all(process: subprocess.Popen[bytes]) -> None:
    """With all that it started, which would otherwise hold its pipes open."""
    with contextlib.suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            for member in _family(process):
                member.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _packed(argument: Any) -> Any:
    if not isinstance(argument, np.ndarray):
        return argument
    data = base64.b64encode(argument.tobytes()).decode()
    return {"type": argument.dtype.str, "shape": argument.shape, "data": data}


def _plain(message: Any) -> str:
    """One short line, so that a student's text cannot pass for a line of the feedback."""
    return "".join(letter if letter.isprintable() else " " for letter in str(message)[:_LONGEST_MESSAGE])
