"""Whole runs, in this process."""

import errno
import io
import json
import sys
from random import Random

import keras
import numpy as np
import pytest
import tensorflow as tf
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from typer.testing import CliRunner

import yolo_viz
from tests.training.drawn_sets import Style, draw_picture, write_set
from yolo_viz import InputError, Run, Scene, TrainingError, predict, resume, train
from yolo_viz.cli.main import cli
from yolo_viz.training import loop
from yolo_viz.training.session import Session
from yolo_viz.training.settings import RunSettings

pytestmark = pytest.mark.slow
SCENE = Scene(boxes=[{"xyxy": (30, 200, 160, 420), "class": 2}, {"xyxy": (250, 40, 430, 120), "class": 0}])
TWO_COLOURS = Style(
    [(300, 150), (200, 200)], (50, 110), 2, "white", {"<b>": ("box", "red"), "=1": ("box", "cyan")}
)


@pytest.fixture(scope="module")
def shapes_run(tmp_path_factory):
    """From the command line: its result, and the run."""
    folder = tmp_path_factory.mktemp("shapes")
    arguments = ["train", "--data", "shapes", "--steps", "200", "--seed", "0", "--out", str(folder), "--json"]
    return CliRunner().invoke(cli, arguments, catch_exceptions=False), Run(folder)


def test_the_command_shows_progress_and_ends_with_one_line_of_json(shapes_run):
    result, run = shapes_run
    assert result.exit_code == 0
    assert "images/s" in result.stderr
    assert json.loads(result.stdout)["map50"] == run.status().map50 > 0.9
    assert run.snapshot(200).evaluation.pictures == 500


def test_history_and_tensorboard_hold_every_term(shapes_run):
    _, run = shapes_run
    history = run.history()
    terms = ["class", "object", "noobject", "coord"]
    assert set(history) == {*terms, "total", "weight_decay", "rate", "map50", "map75"}
    assert sum(history[term].values for term in terms) == pytest.approx(history["total"].values, rel=1e-4)
    scalars = EventAccumulator(str(run.tensorboard_folder)).Reload()
    for name, curve in history.items():
        assert [event.step for event in scalars.Scalars(name)] == curve.steps.tolist()
        assert [event.value for event in scalars.Scalars(name)] == pytest.approx(curve.values)


def test_the_saved_model_gives_the_last_snapshots_prediction(shapes_run):
    _, run = shapes_run
    pictures, [truth] = loop.load_data(run.settings).held_out_batch([1], run.plan().input_size)
    scene = run.snapshot_scene(200, example=1)
    assert np.allclose(
        keras.saving.load_model(run.model_file)(pictures)[0], scene.exact_prediction[0], atol=1e-4
    )
    assert np.allclose(scene.labels, truth.objects)
    assert run.snapshot_steps() == [0, 5, 10, 20, 30, 40, 50, 70, 100, 150, 200]


def test_predict_prints_a_line_an_image_in_the_upright_images_own_pixels(shapes_run, tmp_path):
    picture = Image.new("RGB", (900, 600), "white")
    picture.paste("navy", (500, 100, 800, 280))
    picture.save(tmp_path / "plain.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=exif)
    images = [str(tmp_path / name) for name in ("plain.png", "missing.png", "turned.jpg")]
    result = CliRunner().invoke(
        cli, ["predict", str(shapes_run[1].folder), *images, "--threshold", "0.01", "--json"]
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["image"] for line in lines] == images[::2]
    for best in (line["boxes"][0] for line in lines):
        assert (best["class"], best["xyxy"]) == ("rectangle", pytest.approx([500, 100, 800, 280], abs=45))
    assert result.exit_code == 2 and "missing.png" in result.stderr


def test_a_data_set_of_mixed_shapes_of_picture_trains_and_predicts_in_their_pixels(tmp_path):
    run = train(tmp_path / "run", write_set(tmp_path / "set", TWO_COLOURS, {"": 60}), steps=150, batch=8)
    assert run.status().map50 > 0.8
    picture, [row] = draw_picture(TWO_COLOURS._replace(sizes=[(150, 260)], most=1), Random(5))
    picture.save(tmp_path / "tall.png")
    best = predict(run, tmp_path / "tall.png", threshold=0.01)[0]["boxes"][0]
    assert (best["class"], best["xyxy"]) == (
        list(TWO_COLOURS.classes)[row[4]],
        pytest.approx(row[:4], abs=22),
    )


def test_v4_overfits_a_scene_and_logs_each_scale_with_the_boards_own_loss(tmp_path):
    run = train(tmp_path, SCENE, loss="v4-tiny", weights={"cls": 2}, seconds=1.5)
    history = run.history()
    assert run.status().seconds >= 1.5
    assert history["total"].values[-1] < history["total"].values[0]
    for name in ("boxes", "unconfidence", "mae_boxes", "mae_boxes_y1", "mae_confidence", "mae_classes"):
        assert {f"stride32/{name}", f"stride16/{name}"} <= set(history)
    assert history["cls"].values == pytest.approx(
        history["stride32/cls"].values + history["stride16/cls"].values, rel=1e-4
    )
    first, last = (yolo_viz.evaluate(run.snapshot_scene(step)) for step in (0, run.status().step))
    assert last.total < first.total and last.scene.term_weights["cls"] == 2


def test_a_three_scale_family_trains_and_its_snapshots_open_on_the_board(tmp_path):
    run = train(tmp_path, SCENE, loss="v8", steps=40)
    first, last = (yolo_viz.evaluate(run.snapshot_scene(step)) for step in (0, 40))
    assert run.status().map50 == 1 and last.total < first.total
    assert yolo_viz.Detector(run).plan.loss.strides == (8, 16, 32)


def no_space(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


def failing_at(monkeypatch, step, fault):
    """`fault` is called in place of step number `step`, two steps after a checkpoint."""
    take_step = Session.step
    monkeypatch.setattr(loop._Loop, "checkpoint_is_due", lambda self: self.step == step - 2)
    monkeypatch.setattr(
        Session, "step", lambda self, at, progress: fault() if at == step else take_step(self, at, progress)
    )


def test_the_same_seed_gives_the_same_run_through_a_full_disk_and_a_lack_of_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("yolo_viz.training.data.HELD_OUT", 16)
    settings = {"steps": 20, "batch": 4, "seed": 3}
    monkeypatch.setattr(loop, "RunSettings", lambda: RunSettings(batch=4, seed=3))
    loop.rehearse()  # which must leave no trace either
    straight = train(tmp_path / "straight", **settings)
    assert not loop._rehearsed

    def no_memory():
        raise tf.errors.ResourceExhaustedError(None, None, "OOM when allocating")

    with monkeypatch.context() as patch, pytest.raises(TrainingError, match="Out of memory"):
        failing_at(patch, 12, no_memory)
        train(tmp_path / "broken", **settings)
    run = Run(tmp_path / "broken")
    assert (run.status().state, run.status().fault) == ("failed", "memory")

    with monkeypatch.context() as patch, pytest.raises(TrainingError, match="disk is full"):
        patch.setattr(np, "savez", no_space)
        resume(run.folder)
    assert run.status().fault == "disk"
    assert np.load(run.checkpoint_file)["step"] == 10

    resume(run.folder)
    for name, curve in straight.history().items():
        assert run.history()[name].steps.tolist() == curve.steps.tolist()
        assert run.history()[name].values.tolist() == curve.values.tolist()
    assert np.array_equal(run.snapshot(20).predictions[0], straight.snapshot(20).predictions[0])
    assert not list(run.folder.rglob("*partial*"))
    with pytest.raises(InputError, match="It is finished"):
        resume(run.folder)


@pytest.fixture
def stopped(tmp_path, monkeypatch):
    """A run on two pictures, which stops after each step and learns nothing."""
    for name, colour in [("a", "red"), ("b", "blue")]:
        Image.new("RGB", (64, 64), colour).save(tmp_path / f"{name}.png")
    labels = tmp_path / "labels.csv"
    labels.write_text("filename,class,xmin,ymin,xmax,ymax\na.png,x,8,8,40,40\nb.png,x,8,8,40,40\n")
    monkeypatch.setattr(Session, "step", lambda *_: Run(tmp_path / "my run").request_stop() or {"total": 1})
    return train(tmp_path / "my run", labels, steps=9)


def test_a_resume_is_refused_while_a_box_or_a_picture_differs_or_the_checkpoint_is_cut(stopped, tmp_path):
    repainted = io.BytesIO()
    Image.new("RGB", (64, 64), "green").save(repainted, "PNG")
    changes = [
        (
            tmp_path / "labels.csv",
            lambda old: old.replace(b"b.png,x,8", b"b.png,x,9"),
            "the data has changed",
        ),
        (tmp_path / "a.png", lambda _: repainted.getvalue(), "the data has changed"),
        (stopped.checkpoint_file, lambda old: old[: len(old) // 2], r"checkpoint\.npz: is damaged"),
    ]
    for path, change, cause in changes:
        old = path.read_bytes()
        path.write_bytes(change(old))
        with pytest.raises(InputError, match=cause):
            resume(stopped.folder)
        path.write_bytes(old)
    result = CliRunner().invoke(cli, ["train", "--resume", str(stopped.folder), "--json"])
    fields = json.loads(result.stdout)
    assert (result.exit_code, fields["step"], fields["map50_step"]) == (130, 2, 0)
    assert f'--resume "{stopped.folder.as_posix()}"' in result.stderr


def test_a_run_that_the_first_release_stopped_resumes(stopped):
    with np.load(stopped.checkpoint_file) as saved:
        arrays = [saved[f"arr_{index}"] for index in range(len(saved) - 2)]
    weights = len(keras.saving.load_model(stopped.model_file).variables)
    np.savez(stopped.checkpoint_file, *arrays[:-weights], step=1, seconds=0)
    stopped.plan_file.write_text(stopped.plan().model_dump_json(exclude={"pictures_digest"}))
    stopped.status_file.write_text(stopped.status().model_dump_json(exclude={"map50_step", "left_out"}))
    assert stopped.status().map50_step == 0
    assert resume(stopped.folder).status().step == 2


def test_a_disk_too_full_to_resume_on_says_so_and_changes_nothing(tmp_path, monkeypatch):
    run = Run.create(tmp_path, RunSettings())
    run.request_stop()
    monkeypatch.setattr("pathlib.Path.write_bytes", no_space)
    with pytest.raises(TrainingError, match="disk is full"):
        resume(run.folder)
    assert run.status().state == "stopped"


def test_a_listener_that_exits_leaves_a_stopped_run_and_not_a_killed_one(tmp_path):
    with pytest.raises(SystemExit):
        train(tmp_path, on_status=sys.exit)
    assert Run(tmp_path).status().state == "stopped"


def test_a_run_is_found_from_another_working_directory(shapes_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shapes_run[1].folder)
    run = Run(".")
    monkeypatch.chdir(tmp_path)
    assert run.status().state == "finished"
    with pytest.raises(InputError, match="path of its file, not as ndarray"):
        predict(run, [np.zeros((9, 9, 3))])


def test_a_nan_stops_the_run_and_names_the_step_and_the_term(tmp_path):
    with pytest.raises(TrainingError, match=r"The class term became (NaN|infinite) at step 2\."):
        train(tmp_path, SCENE, rate=1e30, steps=50)
    run = Run(tmp_path)
    assert (run.status().fault, run.status().step, run.can_resume()) == ("nan", 2, False)
    assert run.history()["total"].steps.tolist() == [1]


def test_bad_data_leaves_the_folder_free_and_the_status_without_server_paths(tmp_path):
    (tmp_path / "set").mkdir()
    with pytest.raises(InputError, match=r"^set: "):
        train(tmp_path / "run", tmp_path / "set")
    assert not any((tmp_path / "run").iterdir())
    with pytest.raises(InputError, match=r"^set/model\.safetensors: cannot be read"):
        train(tmp_path / "run", SCENE, backbone=tmp_path / "set")
    with pytest.raises(InputError, match="shapez: no such file"):
        train(tmp_path / "run", "shapez")
