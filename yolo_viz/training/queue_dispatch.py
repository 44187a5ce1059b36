"""Give the runs at the front of the line a background process each, and see them to their end."""

import contextlib
import logging
import os
import shutil
import subprocess
import threading
import time

from filelock import FileLock, Timeout

from yolo_viz.errors import InputError
from yolo_viz.runtime.processes import ask_child_to_stop, kill_child, start_child, tell_child
from yolo_viz.training.queue_limits import QueueLimits
from yolo_viz.training.queue_line import Line, Ticket
from yolo_viz.training.runs import KILLED, Run

TRAINER = "yolo_viz.training.process"
_TICK_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Turn:
    """One run in one process."""

    def __init__(self, ticket: Ticket, run: Run, claim: FileLock, process: subprocess.Popen[bytes]) -> None:
        self.ticket, self.run, self.claim, self.process = ticket, run, claim, process
        self.training_since: float | None = None
        self.stopping_since: float | None = None
        self.yielding = False
        tell_child(process, os.fsencode(run.folder) + b"\n")

    def supervise(self, tickets: list[Ticket], limits: QueueLimits) -> None:
        now = time.monotonic()
        if not self.run.settings_file.exists():
            kill_child(self.process)
        elif self.stopping_since is not None:
            if now - self.stopping_since > limits.stop_seconds:
                kill_child(self.process)
        elif self.ticket not in tickets:
            self.stopping_since = now
            ask_child_to_stop(self.process)
        elif self.training_since is None:
            self.training_since = now if self.run.status().state == "training" else None
        elif now - self.training_since > limits.turn_seconds and any(
            waiting.visitor != self.ticket.visitor for waiting in tickets[limits.trainers :]
        ):
            self.stopping_since, self.yielding = now, True
            ask_child_to_stop(self.process)

    def settle(self, line: Line) -> None:
        """After the process has ended."""
        kill_child(self.process)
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

    def __init__(self, line: Line, limits: QueueLimits, trainer: str) -> None:
        super().__init__(name="training queue", daemon=True)
        self._line, self._limits, self._trainer = line, limits, trainer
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

    def _start_trainer(self) -> subprocess.Popen[bytes]:
        return start_child(self._trainer, background=True, stdout=subprocess.DEVNULL)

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
                process = spare if spare and spare.poll() is None else self._start_trainer()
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
            self._spare = self._start_trainer()
        elif self._spare and not wanted:
            kill_child(self._spare)
            self._spare = None

    def _end_all(self) -> None:
        if self._spare:
            kill_child(self._spare)
        for turn in self._turns:
            ask_child_to_stop(turn.process)
        for turn in self._turns:
            with contextlib.suppress(subprocess.TimeoutExpired):
                turn.process.wait(self._limits.stop_seconds)
            kill_child(turn.process)
            turn.claim.release()
