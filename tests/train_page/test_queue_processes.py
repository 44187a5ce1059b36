"""Real processes, however they and their server end."""

import os
import subprocess
import sys

import psutil
import pytest

from tests.browser import ROOT
from tests.train_page.idle_trainer import TRAINER
from tests.train_page.waiting import children_running, is_gone, until
from yolo_viz.training.queue import TrainingQueue
from yolo_viz.training.queue_limits import QueueLimits
from yolo_viz.training.settings import RunSettings

pytestmark = pytest.mark.slow
SHORT, ENDLESS = RunSettings(steps=5), RunSettings(steps=10**6)


def serving(folder, trainer=TRAINER, **limits):
    return TrainingQueue(folder, QueueLimits(trainers=1, disk_left_free=0, **limits), trainer)


def trainers(parent=None):
    return children_running(parent or os.getpid(), TRAINER)


def reaches(run, state):
    until(lambda: run.status().state == state)


def test_two_servers_train_one_run_at_a_time_in_the_background(tmp_path):
    with serving(tmp_path) as one, serving(tmp_path) as other:
        (first,), (second,) = one.submit("ada", ENDLESS), other.submit("bob", SHORT)
        reaches(first, "training")
        (trainer,) = trainers()
        assert 0 < trainer.nice() < 10  # behind edits, but never starved by other programs
        assert (one.status(second).state, one.place(second)) == ("waiting", 1)
        other.stop(first)
        reaches(second, "finished")
        reaches(first, "stopped")
        step = first.status().step
        other.resume(first)
        until(lambda: first.status().step > step)
    assert first.status().state == "stopped"
    assert not trainers()


def test_a_killed_or_deleted_run_makes_way_for_the_next(tmp_path):
    with serving(tmp_path) as queue:
        killed, deleted = queue.submit("ada", ENDLESS, ENDLESS)
        reaches(killed, "training")
        trainers()[0].kill()
        reaches(deleted, "training")
        assert (killed.status().fault, queue.place(killed), killed.can_resume()) == ("killed", None, True)
        queue.delete(deleted)
        reaches(*queue.submit("bob", SHORT), "finished")
        assert not deleted.folder.exists()


@pytest.mark.parametrize(
    ("code", "fault"), [("exit(1)", "error"), ("import os; os.kill(os.getpid(), 9)", "killed")]
)
def test_a_process_that_dies_before_it_has_its_run_fails_it(tmp_path, monkeypatch, code, fault):
    (tmp_path / "dying.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with serving(tmp_path, "dying") as queue:
        (run,) = queue.submit("ada", SHORT)
        reaches(run, "failed")
        assert run.status().fault == fault


def test_a_long_run_lets_another_visitor_go_first_and_then_carries_on(tmp_path):
    with serving(tmp_path, turn_seconds=0) as queue:
        (long,), (short,) = queue.submit("ada", ENDLESS), queue.submit("bob", SHORT)
        reaches(short, "finished")
        step = long.status().step
        until(lambda: long.status().step > step > 0)


def test_the_warm_process_takes_the_run_and_none_stays_once_nobody_looks(tmp_path):
    with serving(tmp_path, warm_seconds=1) as queue:
        queue.warm_up()
        spare = until(trainers)
        (run,) = queue.submit("ada", ENDLESS)
        reaches(run, "training")
        assert trainers() == spare
        queue.stop(run)
        until(lambda: is_gone(spare[0]) and not trainers())


SERVER = f"""
import sys, time
from yolo_viz.training.queue import TrainingQueue
from yolo_viz.training.queue_limits import QueueLimits
TrainingQueue(sys.argv[1], QueueLimits(trainers=2), {TRAINER!r}).start().warm_up()
time.sleep(300)
"""


def test_no_process_outlives_a_killed_server_and_the_next_one_carries_on(tmp_path):
    (interrupted,) = serving(tmp_path).submit("ada", ENDLESS)
    with subprocess.Popen([sys.executable, "-c", SERVER, tmp_path], cwd=ROOT) as server:
        try:
            reaches(interrupted, "training")
            children = psutil.Process(server.pid).children()
        finally:
            server.kill()
    assert len(children) == 2  # the trainer and the warm one
    until(lambda: all(map(is_gone, children)))
    (waiting,) = serving(tmp_path).submit("bob", SHORT)
    with serving(tmp_path) as queue:
        reaches(waiting, "finished")
        status = queue.status(interrupted)
        assert status.state == "stopped"
        queue.resume(interrupted)
        until(lambda: interrupted.status().step > status.step)
