"""The line and its bounds. No queue is started here, so nothing trains."""

import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.drawn_sets import STYLES, write_set
from yolo_viz.errors import InputError
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.training.queue import TrainingQueue, run_number
from yolo_viz.training.queue_limits import QueueFull, QueueLimits
from yolo_viz.training.records import Status
from yolo_viz.training.runs import write_record
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data

DEFAULT = RunSettings()
RUN_BYTES = NETWORKS["small"].disk_bytes


def queue_in(folder, **limits):
    return TrainingQueue(folder, QueueLimits(**{"trainers": 1, "disk_left_free": 0} | limits))


def test_sixty_at_once_on_two_servers_are_queued_or_told_to_wait(tmp_path):
    servers = [queue_in(tmp_path, queued=40), queue_in(tmp_path, queued=40)]

    def press_start(student):
        try:
            return servers[student % 2].submit(f"student{student}", DEFAULT)[0]
        except QueueFull as refusal:
            return str(refusal)

    with ThreadPoolExecutor(60) as pool:
        answers = list(pool.map(press_start, range(60)))
    refusals = [answer for answer in answers if isinstance(answer, str)]
    assert refusals == ["The queue is full, with 40 runs. Please wait a minute and try again."] * 20
    assert sorted(servers[0].place(run) for run in answers if run not in refusals) == list(range(40))
    assert len(list(tmp_path.glob("visitors/*/*"))) == 40


def test_a_pair_is_queued_whole_or_not_at_all(tmp_path):
    queue = queue_in(tmp_path)
    queue.submit("ada", DEFAULT)
    with pytest.raises(QueueFull, match="2 runs waiting or training at once, and you have 1"):
        queue.submit("ada", DEFAULT, DEFAULT)
    assert len(queue.runs("ada")) == 1
    assert list(map(run_number, queue.submit("bob", DEFAULT, DEFAULT))) == [1, 2]


def test_a_resumed_run_goes_to_the_back_and_needs_room(tmp_path):
    queue = queue_in(tmp_path, queued=2)
    (first,), (second,) = queue.submit("ada", DEFAULT), queue.submit("bob", DEFAULT)
    queue.stop(first)
    assert (queue.status(first).state, queue.place(first), queue.place(second)) == ("stopped", None, 0)
    (third,) = queue.submit("cy", DEFAULT)
    with pytest.raises(QueueFull):
        queue.resume(first)
    assert queue.status(first).state == "stopped"
    queue.delete(third)
    queue.resume(first)
    assert (queue.status(first).state, queue.place(first)) == ("waiting", 1)


@pytest.mark.parametrize(
    ("limits", "visitor", "cause"),
    [
        ({"disk_each": int(1.5 * RUN_BYTES)}, "ada", "your runs take"),
        ({"disk": int(1.5 * RUN_BYTES)}, "bob", "runs on this server take"),
        ({"disk_left_free": 2**60}, "bob", "disk is nearly full"),
        ({"saved_each": 1}, "ada", "1 saved runs"),
    ],
)
def test_disk_is_bounded_by_refusing_and_never_by_deleting(tmp_path, limits, visitor, cause):
    (run,) = queue_in(tmp_path).submit("ada", DEFAULT)
    with pytest.raises(QueueFull, match=cause):
        queue_in(tmp_path, **limits).submit(visitor, DEFAULT)
    assert list(tmp_path.glob("visitors/*/*")) == [run.folder]


def test_a_run_out_of_the_line_counts_as_what_it_takes(tmp_path):
    queue = queue_in(tmp_path, disk=int(1.5 * RUN_BYTES))
    queue.stop(*queue.submit("ada", DEFAULT))
    (run,) = queue.submit("ada", DEFAULT)
    queue.stop(run)
    with run.model_file.open("wb") as file:
        file.truncate(RUN_BYTES)
    with pytest.raises(QueueFull):
        queue.submit("bob", DEFAULT)
    queue.delete(run)
    assert queue.submit("bob", DEFAULT)


@pytest.mark.parametrize("source", ["upload", "upload.zip"])
def test_an_upload_is_copied_into_the_run_and_counted(tmp_path, source):
    write_set(tmp_path / "upload", STYLES["square"], {"": 4})
    shutil.make_archive(tmp_path / "upload", "zip", tmp_path / "upload")
    settings = RunSettings(dataset=str(tmp_path / source))
    with pytest.raises(QueueFull):
        queue_in(tmp_path / "runs", disk=RUN_BYTES + 999).submit("ada", settings, copy_data=True)
    (run,) = queue_in(tmp_path / "runs").submit("ada", settings, copy_data=True)
    shutil.rmtree(tmp_path / "upload")
    (tmp_path / "upload.zip").unlink()
    assert load_data(run.settings).training_count == 3


def test_a_run_that_cannot_fit_its_memory_never_queues_and_is_told_a_batch_that_does(tmp_path):
    queue = queue_in(tmp_path)
    with pytest.raises(InputError, match=r"can have 4\.0 GB\. A batch of \d+ or fewer") as refusal:
        queue.submit("ada", RunSettings(network="nilboy", batch=128))
    assert not queue.runs("ada")
    largest = int(re.search(r"(\d+) or fewer", str(refusal.value))[1])
    assert largest >= NETWORKS["nilboy"].batch
    assert queue.submit("ada", RunSettings(network="nilboy", batch=largest))


def test_a_folder_that_cannot_be_written_is_refused_without_its_path(tmp_path):
    (tmp_path / "line").write_text("in the way")
    with pytest.raises(QueueFull) as refusal:
        queue_in(tmp_path).submit("ada", DEFAULT)
    assert tmp_path.name not in str(refusal.value)
    assert not list(tmp_path.glob("visitors/*/*"))


def test_a_deleted_runs_number_never_comes_back(tmp_path):
    first, second = queue_in(tmp_path).submit("ada", DEFAULT, DEFAULT)
    for run in (second, first):
        queue_in(tmp_path).delete(run)
    assert run_number(*queue_in(tmp_path).submit("ada", DEFAULT)) == 3


def test_a_run_that_a_restart_stopped_resumes_though_its_ticket_is_left(tmp_path):
    (run,) = queue_in(tmp_path).submit("ada", DEFAULT)
    write_record(run.status_file, Status(state="stopped", step=9))
    queue_in(tmp_path, queued_each=1).resume(run)
    assert run.status().state == "waiting"


@pytest.mark.parametrize("name", ["", "..", "a/b", "a-b"])
def test_a_visitor_is_one_folder(tmp_path, name):
    with pytest.raises(InputError, match="visitor's name"):
        queue_in(tmp_path).runs(name)


def test_a_stored_runs_folder_still_opens(tmp_path):
    folder = tmp_path / "visitors/ada/12-0badcafe"
    folder.mkdir(parents=True)
    (folder / "settings.json").write_text('{"version": 1, "steps": 5}')
    (tmp_path / "line").mkdir()
    (tmp_path / "line/01800000000000000000-ada-12-0badcafe").touch()
    queue = queue_in(tmp_path)
    (run,) = queue.runs("ada")
    assert (run_number(run), queue.place(run), queue.status(run).state) == (12, 0, "waiting")


ACTIONS = st.tuples(st.sampled_from(["submit", "stop", "resume", "delete"]), st.sampled_from("abc"))


@given(st.lists(ACTIONS, max_size=12))
def test_the_line_is_first_come_first_served_within_its_bounds(actions):
    with tempfile.TemporaryDirectory() as folder:
        queue, line = queue_in(folder, queued=4), []
        for action, visitor in actions:
            runs = queue.runs(visitor)
            has_room = len(line) < 4 and sum(run.folder in line for run in runs) < 2
            if action in ("stop", "delete") and runs:
                getattr(queue, action)(runs[0])
                line = [each for each in line if each != runs[0].folder]
            elif action == "submit" and has_room:
                line.append(queue.submit(visitor, DEFAULT)[0].folder)
            elif action == "submit":
                with pytest.raises(QueueFull):
                    queue.submit(visitor, DEFAULT)
            elif runs and has_room:
                queue.resume(runs[0])
                line += [runs[0].folder] * (runs[0].folder not in line)
        places = {run.folder: queue.place(run) for visitor in "abc" for run in queue.runs(visitor)}
        assert places == dict.fromkeys(places) | {each: place for place, each in enumerate(line)}
