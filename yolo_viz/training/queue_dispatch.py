"""Give the runs at the front of the line a low-priority process each, and see them to their end."""

import contextlib
import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from yolo_viz.errors import InputError
from yolo_viz.runtime.paths import IMPORT_ROOT
from yolo_viz.training.queue_limits import QueueLimits
from yolo_viz.training.queue_line import Line, Ticket
from yolo_viz.training.runs import KILLED, Run

TRAINER = (sys.executable, "-m", "yolo_viz.training.process")
_TICK_SECONDS = 0.2
_log = logging.getLogger(__name__)


def start_trainer(command: Sequence[str]) -> subprocess.Popen[bytes]:
    """A process that imports TensorFlow and then waits to be told its run."""
    process = subprocess.Popen(
        ["nice", "-n", "19", *command] if os.name == "posix" else command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        cwd=IMPORT_ROOT,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            # Out of memory, Linux then kills the trainer and spares the server.
            Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")
            # A merely nice process still makes its core look busy, so edits would crowd onto the other one.
            os.sched_setscheduler(process.pid, os.SCHED_IDLE, os.sched_param(0))
    return process


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.communicate()


class Turn:
    """One run in one process."""

    def __init__(self, ticket: Ticket, run: Run, claim: FileLock, process: subprocess.Popen[bytes]) -> None:
        self.ticket, self.run, self.claim, self.process = ticket, run, claim, process
        self.training_since: float | None = None
        self.stopping_since: float | None = None
        self.yielding = False
        assert process.stdin
        with contextlib.suppress(OSError):  # it is dead already, which the next tick reports
            os.write(process.stdin.fileno(), os.fsencode(run.folder) + b"\n")

    def supervise(self, tickets: list[Ticket], limits: QueueLimits) -> None:
        now = time.monotonic()
        if not self.run.settings_file.exists():
            self.process.kill()
        elif self.stopping_since is not None:
            if now - self.stopping_since > limits.stop_seconds:
                self.process.kill()
        elif self.ticket not in tickets:
            self.stopping_since = now
            # It cannot see the request before it has the run, nor after a quick resume has withdrawn it.
            if self.run.written_status().state == "waiting" or not self.run.stop_file.exists():
                self.process.terminate()
        elif self.training_since is None:
            self.training_since = now if self.run.status().state == "training" else None
        elif now - self.training_since > limits.turn_seconds and any(
            waiting.visitor != self.ticket.visitor for waiting in tickets[limits.trainers :]
        ):
            self.stopping_since, self.yielding = now, True
            self.run.request_stop()

    def settle(self, line: Line) -> None:
        """After the process has ended."""
        _end(self.process)
        with line.locked():
            self.claim.release()
            still_wanted = self.ticket in line.tickets()
            if still_wanted:
                line.leave(self.run.folder)
            if not self.run.settings_file.exists():  # deleted, though the process may have written since
                shutil.rmtree(self.run.folder, ignore_errors=True)
            elif still_wanted:
                state = self.run.status().state
                if state == "stopped" and self.yielding:
                    self.run.resume()
                    line.join(self.run.folder)
                elif state == "waiting" and self.process.returncode < 0:
                    self.run.fail("killed", KILLED)
                elif state == "waiting":
                    self.run.fail("error", "The training process could not start. The server's log says why.")


class Dispatcher(threading.Thread):
    """Each server has one. They all serve the same line, and a lock in a run's folder says who has it."""

    def __init__(self, line: Line, limits: QueueLimits, command: Sequence[str]) -> None:
        super().__init__(name="training queue", daemon=True)
        self._line, self._limits, self._command = line, limits, command
        self._turns: list[Turn] = []
        self._spare: subprocess.Popen[bytes] | None = None
        self._warm_until = 0.0
        self._closing = False
        self.wake = threading.Event()

    def warm_up(self) -> None:
        self._warm_until = time.monotonic() + self._limits.warm_seconds

    def close(self) -> None:
        self._closing = True
        self.wake.set()
        self.join()

    def run(self) -> None:
        while not self._closing:
            self.wake.clear()
            try:
                self._tend_turns()
                self._begin_turns()
                self._tend_spare()
            except Exception:  # a full disk, say: the queue must outlive it
                _log.exception("The training queue met a fault")
                time.sleep(2)
            self.wake.wait(_TICK_SECONDS)
        self._end_all()

    def _tend_turns(self) -> None:
        for turn in list(self._turns):
            if turn.process.poll() is None:
                turn.supervise(self._line.tickets(), self._limits)
            else:
                self._turns.remove(turn)
                turn.settle(self._line)

    def _begin_turns(self) -> None:
        for ticket in self._line.tickets()[: self._limits.trainers]:
            if len(self._turns) < self._limits.trainers and (claimed := self._claim(ticket)):
                spare, self._spare = self._spare, None
                process = spare if spare and spare.poll() is None else start_trainer(self._command)
                self._turns.append(Turn(ticket, *claimed, process))

    def _claim(self, ticket: Ticket) -> tuple[Run, FileLock] | None:
        folder = self._line.run_folder(ticket)
        with self._line.locked():
            if ticket not in self._line.tickets():
                return None
            try:
                run, claim = Run(folder), FileLock(folder / "claim", blocking=False)
                claim.acquire()
                if run.status().state == "waiting":
                    return run, claim
                claim.release()
            except Timeout:
                return None
            except InputError:
                pass  # removed or damaged by hand
            self._line.leave(folder)  # otherwise its server ended while it trained: its visitor can resume it
            return None

    def _tend_spare(self) -> None:
        """The spare stands in an idle trainer's place, so it adds nothing to the most memory in use."""
        wanted = time.monotonic() < self._warm_until and len(self._turns) < self._limits.trainers
        if wanted and not self._spare:
            self._spare = start_trainer(self._command)
        elif self._spare and not wanted:
            _end(self._spare)
            self._spare = None

    def _end_all(self) -> None:
        if self._spare:
            _end(self._spare)
        for turn in self._turns:
            turn.process.terminate()
        for turn in self._turns:
            with contextlib.suppress(subprocess.TimeoutExpired):
                turn.process.wait(self._limits.stop_seconds)
            _end(turn.process)
            turn.claim.release()
