import io
from random import Random

import numpy as np
import pytest
from PIL import Image

from tests.datasets.sets import PHOTO, ROW, photos, read, write
from tests.review.spoilt_sets import write_spoilt_set
from tests.training.drawn_sets import STYLES, write_set
from yolo_viz import InputError, read_dataset
from yolo_viz.review.trainings import predictions_of_run, training_settings
from yolo_viz.training.execution import execute
from yolo_viz.training.folds import deal, fold_file, holding_out
from yolo_viz.training.lookalikes import lookalike_groups
from yolo_viz.training.runs import Run
from yolo_viz.training.splitting import split_pictures
from yolo_viz.training.symmetries import SYMMETRIES, symmetries_of, with_symmetries


@pytest.fixture(scope="module")
def with_copies(tmp_path_factory):
    """Twelve pictures. The first three have a copy, and the fourth has lost its labels."""
    folder = tmp_path_factory.mktemp("copies")
    write_spoilt_set(folder, count=12)
    small, again = io.BytesIO(), io.BytesIO()
    Image.open(folder / "images/0001.png").resize((150, 150)).save(small, "PNG")
    Image.open(folder / "images/0002.png").save(again, "JPEG", quality=70)
    copies = {
        "0.png": (folder / "images/0000.png").read_bytes(),
        "1.png": small.getvalue(),
        "2.jpg": again.getvalue(),
    }
    for name, data in copies.items():
        labels = (folder / f"labels/000{name[0]}.txt").read_text()
        write(folder, {f"images/copy{name}": data, f"labels/copy{name[0]}.txt": labels})
    (folder / "labels/0003.txt").unlink()
    return read_dataset(folder)


def test_copies_are_found_though_resized_or_saved_again(with_copies):
    groups = lookalike_groups(with_copies, range(15))
    assert [group for group in groups if len(group) > 1] == [[0, 12], [1, 13], [2, 14]]


def test_roboflows_augmented_copies_are_one_picture(tmp_path):
    files = {}
    for name, colour in {"a_jpg.rf.1": "red", "a_jpg.rf.2": "white", "b_jpg.rf.3": "black"}.items():
        Image.new("RGB", (9, 9), colour).save(tmp_path / f"{name}.png")
        files[f"{name}.txt"] = ROW
    assert lookalike_groups(read(tmp_path, files), range(3)) == [[0, 1], [2]]


@pytest.mark.parametrize("seed", range(4))
def test_no_model_trains_on_a_picture_that_it_scores_or_on_its_copy(seed, with_copies):
    folds = deal(with_copies, 2, seed)
    assert sorted(folds[0] + folds[1]) == list(range(15))
    for fold, other in (folds, folds[::-1]):
        trained, _, _ = split_pictures(holding_out(with_copies, fold), seed)
        assert set(trained) == set(other) - {3}
        assert all((index in fold) == (index + 12 in fold) for index in range(3))


def test_a_set_of_one_picture_and_its_copies_is_refused(tmp_path):
    with pytest.raises(InputError, match="at least 2 different pictures"):
        deal(read(tmp_path, photos("a.jpg") | {"b.jpg": PHOTO, "a.txt": ROW, "b.txt": ROW}), 2, 0)


@pytest.mark.parametrize(
    ("style", "used", "unused"),
    [
        ("wide, mirrored classes", {"flip"}, {"mirror", "negative"}),
        ("mixed sizes, colour decides", {"mirror", "flip"}, {"negative", "swap red and blue"}),
    ],
)
def test_only_changes_that_keep_the_classes_are_trained_with(style, used, unused, tmp_path):
    dataset = read_dataset(write_set(tmp_path, STYLES[style], {"": 50}))
    found = set(symmetries_of(dataset, range(50)))
    assert used <= found
    assert not unused & found


def test_boxes_follow_their_picture_through_every_symmetry():
    picture = Image.new("RGB", (20, 10))
    picture.paste((200, 90, 30), (2, 1, 8, 4))
    draw = with_symmetries(lambda *_: (picture, [[0.1, 0.1, 0.4, 0.4, 2]]), list(SYMMETRIES))
    for seed in range(12):
        changed, [row] = draw(Random(seed), (20, 10))
        rows, columns = np.nonzero((np.asarray(changed) != changed.getpixel((0, 0))).any(axis=-1))
        drawn = [columns.min() / 20, rows.min() / 10, (columns.max() + 1) / 20, (rows.max() + 1) / 10, 2]
        assert row.tolist() == pytest.approx(drawn)


@pytest.mark.slow
def test_a_review_that_is_stopped_and_resumed_scores_each_picture_once(with_copies, tmp_path, monkeypatch):
    monkeypatch.setattr("yolo_viz.training.recorder.REPORT_SECONDS", 0)
    monkeypatch.setattr("yolo_viz.training.fold_loop._PICTURES_AT_ONCE", 4)
    monkeypatch.setattr("yolo_viz.training.fold_loop._LOWEST_SCORE", 0.001)
    settings = training_settings(with_copies, steps=10).replace(loss="v1-paper")  # the quickest to trace
    run, messages = Run.create(tmp_path, settings), []
    stopped = execute(run, lambda status: status.progress > 0.96 and run.request_stop())
    assert (stopped.state, fold_file(run, 0).exists(), fold_file(run, 1).exists()) == ("stopped", True, False)
    run.resume()
    assert execute(run, lambda status: messages.append(status.message)).state == "finished"
    assert {message for message in messages if " model " in message} == {"Scoring with model 2 of 2: 100%"}
    for number, fold in enumerate(deal(with_copies, 2, 0)):
        rows = np.load(fold_file(run, number))
        assert set(rows[:, -1]) == set(fold)
        assert len(np.unique(rows, axis=0)) == len(rows)
    assert predictions_of_run(run, with_copies).images == list(range(15))
