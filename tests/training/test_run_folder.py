import signal
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from yolo_viz import InputError, Scene, predict
from yolo_viz.io.pictures import from_data_url
from yolo_viz.io.writing import replacing
from yolo_viz.training import execution
from yolo_viz.training.differences import differences
from yolo_viz.training.recorder import Recorder
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run, write_record
from yolo_viz.training.settings import RunSettings

STORED = Path(__file__).parent / "stored_run_v1"


@pytest.fixture
def run(tmp_path):
    return Run.create(tmp_path / "run", RunSettings())


@pytest.mark.slow
def test_a_run_stored_by_the_first_release_still_opens_and_predicts(tmp_path):
    run = Run(STORED)
    assert (run.settings.data, run.status().state, run.plan().input_size) == ("scene", "finished", (56, 56))
    assert run.history()["total"].values[-1] < run.history()["total"].values[0]
    last = run.snapshot_steps()[-1]
    assert run.snapshot(last).evaluation.map50 == 1
    scene = run.snapshot_scene(last)
    from_data_url(scene.picture).save(tmp_path / "picture.png")
    [result] = predict(run, tmp_path / "picture.png")
    assert result["boxes"][0]["class"] == "triangle"
    assert result["boxes"][0]["xyxy"] == pytest.approx(scene.boxes[0].xyxy, abs=25)


def test_a_folder_with_anything_in_it_is_never_trained_into(run):
    with pytest.raises(InputError, match="is not empty"):
        Run.create(run.folder, RunSettings())
    with pytest.raises(InputError, match="not a training run"):
        Run(run.folder.parent)


def test_a_run_is_training_only_while_a_process_holds_it(run):
    write_record(run.status_file, Status(state="training", step=7))
    with FileLock(run.lock_file):
        assert run.status().state == "training"
        with pytest.raises(InputError, match="cannot be resumed"):
            run.resume()
    assert (run.status().state, run.status().fault, run.status().step) == ("failed", "killed", 7)


def test_a_waiting_run_stops_and_resumes_without_a_process(run):
    run.request_stop()
    assert run.status().state == "stopped"
    run.resume()
    assert run.status().state == "waiting"


def test_a_half_written_line_of_history_is_left_for_the_next_reading(run):
    run.history_file.write_bytes(b'{"step":1,"seconds":0,"total":3}\n{"step":2,"seco')
    assert run.history()["total"].values.tolist() == [3]


def test_the_history_of_a_long_run_stays_short_and_keeps_its_end(run):
    recorder = Recorder(run, Status(), None)
    for step in range(1, 200_002):
        recorder.add_step(step, step / 50, {"total": 1}, is_last=step == 200_001)
    recorder.report()
    steps = run.history()["total"].steps
    assert len(steps) < 2500
    assert (steps[0], steps[-1]) == (1, 200_001)


def test_runs_differ_in_what_has_no_name_too(tmp_path):
    def differ(*fields):
        return differences(
            [Run.create(tempfile.mkdtemp(dir=tmp_path), RunSettings(**each)) for each in fields]
        )

    copies = [{"dataset": "set", "label_copy": name} for name in ("voc", "coco")]
    assert differ(*copies) == ["label copy voc", "label copy coco"]
    assert differ({"scene": Scene()}, {"scene": Scene(grid=5)}) == ["scene A", "scene B"]
    assert differ({"seed": 1}, {}, {}) == ["seed 1", "seed 0", "seed 0"]


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(OSError), replacing(path) as partial:
        partial.write_text("ne")
        raise OSError
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_signal_never_interrupts_tensorflows_import(run, monkeypatch):
    imports = []

    def signalled_import():
        signal.raise_signal(signal.SIGTERM)
        imports.append("whole")

    monkeypatch.setattr(execution, "start_for_networks", signalled_import)
    status = execution.execute(run)
    assert (imports, status.state, status.step) == (["whole"], "stopped", 0)
