"""One run, in processes that each end in another way."""

import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

from yolo_viz import InputError, Run, Scene
from yolo_viz.training.execution import execute
from yolo_viz.training.settings import RunSettings

TRAINER = [sys.executable, "-m", "yolo_viz.training.process"]
pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def start():
    started = []

    def start(command, **options):
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_run_outlives_its_server_a_kill_and_the_death_of_its_parent(tmp_path, start):
    run = Run.create(tmp_path, RunSettings(scene=Scene(boxes=[{"xyxy": (9, 99, 200, 400)}]), steps=10**6))

    def trained_past(step):
        wait_until(lambda: run.status().state == "training" and run.status().step > step)

    warm = start(TRAINER, stdin=subprocess.PIPE)
    warm.stdin.write(f"{run.folder}\n".encode())
    warm.stdin.flush()
    trained_past(5)
    with pytest.raises(InputError, match="another process"):
        execute(run)
    warm.stdin.close()  # as when a server ends
    assert warm.wait(60) == 0
    stopped = run.status()
    assert (stopped.state, stopped.step) == ("stopped", np.load(run.checkpoint_file)["step"])

    run.resume()
    killed = start([*TRAINER, run.folder])
    trained_past(stopped.step + 5)
    killed.kill()
    killed.wait()
    assert (run.status().state, run.status().fault) == ("failed", "killed")

    run.resume()
    parent = start(
        [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *TRAINER, run.folder]
    )
    trained_past(stopped.step)
    [orphan] = psutil.Process(parent.pid).children()
    parent.send_signal(signal.SIGKILL)
    wait_until(lambda: run.status().is_over)
    wait_until(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)
    assert (run.status().state, run.status().step) == ("stopped", np.load(run.checkpoint_file)["step"])
    assert (np.diff(run.history()["total"].steps) > 0).all()  # the killed process's steps are not there twice


def test_a_request_to_stop_is_heard_during_start_up(tmp_path, start):
    run = Run.create(tmp_path, RunSettings())
    process = start([*TRAINER, run.folder])
    wait_until(lambda: run.status().state == "starting")
    run.request_stop()
    assert process.wait(60) == 0
    assert (run.status().state, run.status().step, run.plan()) == ("stopped", 0, None)
