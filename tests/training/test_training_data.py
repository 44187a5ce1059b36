import json
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from tests.training.drawn_sets import STYLES, write_set
from yolo_viz import Box, InputError, LossSettings, Scene, read_dataset
from yolo_viz.families import LOSSES
from yolo_viz.geometry import Grid
from yolo_viz.scene.shapes import paint_scene
from yolo_viz.training.captchas import CHARACTERS, random_captcha
from yolo_viz.training.data import captcha_data, scene_data, shapes_data
from yolo_viz.training.framing import boxes_in, framed, jittered
from yolo_viz.training.scoring import score
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data
from yolo_viz.training.splitting import split_pictures

seeds = st.integers(0, 2**32 - 1)
SQUARE = STYLES["square"]


def extent(mask):
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


@pytest.mark.parametrize(("class_index", "filled"), [(0, np.pi / 4), (1, 1), (2, 0.5), (4, 1)])
def test_each_class_is_painted_as_its_shape_and_fills_its_box(class_index, filled):
    box = Box(xyxy=(80, 30, 240, 90), class_index=class_index)
    picture = paint_scene(Scene(width=400, height=100, classes=tuple("abcde"), boxes=(box,)), 200)
    painted = (picture != picture[0, 0]).any(axis=-1)
    assert (picture.dtype, picture.shape) == (np.uint8, (200, 200, 3))
    assert extent(painted) == [40, 60, 120, 180]
    assert painted.sum() / (80 * 120) == pytest.approx(filled, abs=0.03)
    assert painted[65, 80]  # the triangle's apex is at the top centre


def test_a_small_shape_stays_visible_inside_a_later_and_enormous_one():
    boxes = (Box(xyxy=(200, 200, 250, 250), class_index=1), Box(xyxy=(-1e6, -1e6, 1e6, 1e6)))
    picture = paint_scene(Scene(boxes=boxes), 448)
    assert extent((picture != picture[0, 0]).any(axis=-1)) == [200, 200, 250, 250]


@given(seeds, st.integers(0, 10**6))
def test_generated_shapes_are_seeded_and_none_is_lost_to_a_shared_cell(seed, step):
    data = shapes_data(RunSettings())
    pictures, labels = data.training_batch(seed, step, 4, (56, 56))
    assert np.array_equal(pictures, data.training_batch(seed, step, 4, (56, 56))[0])
    assert not np.array_equal(pictures, data.training_batch(seed, step + 1, 4, (56, 56))[0])
    for rows in labels:
        boxes = rows[rows[:, 4] >= 0, :4]
        assert len(boxes) and boxes.min() >= 0 and boxes.max() <= 448
        assert Grid.stretched(7, (448, 448)).kept(boxes).all()


@given(seeds, st.sampled_from([(480, 180), (120, 45), (112, 112)]))
def test_a_captchas_boxes_hold_ink_and_a_cell_each(seed, size):
    image, rows = random_captcha(Random(seed), size)
    boxes, grey = np.array(rows)[:, :4], np.asarray(image.convert("L"))
    assert 4 <= len(rows) <= 6 and boxes.min() >= 0 and boxes.max() <= 1
    assert Grid.strided(32, (480, 180)).kept(boxes * (480, 180, 480, 180)).all()
    for x0, y0, x1, y1 in np.rint(boxes * (size * 2)).astype(int):
        assert (grey[y0:y1, x0:x1] < 180).mean() > 0.1


def test_captchas_under_v4_are_the_originals_task():
    data = captcha_data(RunSettings(network="csp", data="captchas"))
    assert len(CHARACTERS) == 31
    assert data.loss.prediction_shapes == [(6, 15, 3, 36), (12, 30, 3, 36)]
    assert data.input_size("csp") == (480, 180)


def test_given_anchors_are_stretched_with_the_frame():
    settings = RunSettings(data="captchas", loss="v4-tiny", anchors=[[(112, 112)], [(56, 224), (224, 56)]])
    assert np.allclose(np.vstack(captcha_data(settings).loss.anchors), [(240, 90), (120, 180), (480, 45)])


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(
    "source", [{"data": "shapes"}, {"data": "captchas"}, {"scene": Scene(loss="v8-yolo26")}]
)
def test_every_loss_keeps_its_own_options_on_any_data(loss, source):
    own = LOSSES[loss].variants[loss].options
    made, usual = load_data(RunSettings(loss=loss, **source)).loss, LossSettings(loss=loss)
    assert all(made.options[name] == usual.options[name] for name in {*own, "reg_max"} & set(usual.options))


def test_a_run_whose_snapshots_could_not_be_opened_is_refused():
    with pytest.raises(InputError, match="the limit is 2,500,000"):
        load_data(RunSettings(loss="v3", scene=Scene(classes=tuple(map(str, range(2000))))))


def test_yolov5s_weights_are_scaled_to_the_runs_classes_and_size():
    weights = shapes_data(RunSettings(loss="v5", weights={"object": 2})).loss.term_weights
    assert weights == pytest.approx({"box": 0.05, "object": 2 * (224 / 640) ** 2, "class": 0.5 * 3 / 80})


def test_a_large_photos_scene_trains_under_the_other_family():
    scene = Scene(width=4000, height=3000, boxes=(Box(xyxy=(1000, 0, 3000, 1500)),))
    data = scene_data(RunSettings(scene=scene, loss="v4-tiny"), scene)
    assert data.held_out_batch([0], (56, 42))[1][0].objects.tolist() == [[56, 0, 168, 84, 0]]


@given(seeds, st.integers(0, 100), st.integers(0, 50))
def test_augmented_boxes_stay_on_their_objects(seed, x, y):
    picture = Image.new("RGB", (200, 100))
    ImageDraw.Draw(picture).rectangle((x, y, x + 99, y + 49), "red")
    area = jittered(np.array([0, 0.1, 1, 0.9]), Random(seed))
    canvas, area = framed(picture, area, (120, 90), (0, 0, 0))
    rows = boxes_in(area, np.array([[x / 200, y / 100, (x + 100) / 200, (y + 50) / 100, 2]]))
    painted = np.asarray(canvas)[..., 0] > 127
    if len(rows):
        assert rows[0] * (120, 90, 120, 90, 1) == pytest.approx([*extent(painted), 2], abs=1)
    else:
        assert painted.mean() < 0.4 * 0.5 * 0.4 * 1.2**2


def split_names(folder, seed=0):
    dataset = read_dataset(folder)
    training, held_out, _ = split_pictures(dataset, seed)
    return [{dataset.keys[index].split("/")[-1] for index in side} for side in (training, held_out)]


def names(**counts):
    return {f"{split}{number}.png" for split, count in counts.items() for number in range(count)}


def test_a_sets_own_validation_split_is_held_out_and_its_test_split_left_alone(tmp_path):
    write_set(tmp_path, SQUARE, {"train": 4, "val": 2, "test": 3})
    assert split_names(tmp_path) == [names(train=4), names(val=2)]


def test_a_copy_of_a_held_out_picture_is_not_trained_on_unless_nothing_else_is_left(tmp_path):
    write_set(tmp_path, SQUARE, {"train": 2, "val": 2})
    for number, kept, said in (
        (0, {"train1.png"}, "1 picture left out: 1 also held out"),
        (1, names(train=2), "the same pictures"),
    ):
        copy = (tmp_path / f"images/val/val{number}.png").read_bytes()
        (tmp_path / f"images/train/train{number}.png").write_bytes(copy)
        assert split_names(tmp_path) == [kept, names(val=2)]
        data = load_data(RunSettings(dataset=str(tmp_path)))
        assert said in (data.left_out or data.summary)


def test_a_trainval_list_trains_on_both_and_scores_on_test(tmp_path):
    write_set(tmp_path, SQUARE, {"train": 4, "val": 2, "test": 3})
    paths = [f"images/{name[:-5]}/{name}" for name in sorted(names(train=4, val=2))]
    (tmp_path / "trainval.txt").write_text("\n".join(paths))
    for split, count in {"val": 2, "test": 3}.items():
        (tmp_path / f"{split}.txt").write_text(
            "\n".join(f"images/{split}/{name}" for name in names(**{split: count}))
        )
    assert split_names(tmp_path) == [names(train=4, val=2), names(test=3)]


def test_without_a_labelled_split_the_seed_holds_out_a_fifth(tmp_path):
    write_set(tmp_path, SQUARE, {"train": 20, "test": 3})
    for labels in (tmp_path / "labels" / "test").iterdir():
        labels.unlink()
    training, held_out = split_names(tmp_path)
    assert (len(training), len(held_out), training | held_out) == (16, 4, names(train=20))
    assert split_names(tmp_path)[1] == held_out != split_names(tmp_path, seed=1)[1]


def test_one_labelled_picture_is_refused(tmp_path):
    with pytest.raises(InputError, match="at least 2 pictures"):
        split_names(write_set(tmp_path, SQUARE, {"": 1}))


@pytest.mark.parametrize(("style", "grid", "side"), [("square", 7, 112), ("small objects", 14, 224)])
def test_small_objects_get_a_finer_grid_and_more_pixels(tmp_path, style, grid, side):
    path = str(write_set(tmp_path, STYLES[style], {"": 10}))
    data = load_data(RunSettings(dataset=path))
    assert (data.loss.grid, data.input_size("small")) == (grid, (side, side))


def write_coco(folder, boxes, stated_sizes=None):
    """Eight different 200x200 pictures, each with `boxes`: rows of x, y, width, height and iscrowd."""
    images, annotations = [], []
    for number in range(8):
        Image.new("RGB", (200, 200), (number, 0, 0)).save(folder / f"{number}.png")
        side = (stated_sizes or {}).get(number, 200)
        images.append({"id": number, "file_name": f"{number}.png", "width": side, "height": side})
        annotations += [
            {"image_id": number, "category_id": 1, "bbox": box[:4], "iscrowd": box[4]} for box in boxes
        ]
    annotations = [each | {"id": index} for index, each in enumerate(annotations, start=1)]
    fields = {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "person"}]}
    (folder / "labels.json").write_text(json.dumps(fields))
    return str(folder)


def test_a_crowd_is_not_trained_on_and_excuses_the_detections_in_it(tmp_path):
    data = load_data(RunSettings(dataset=write_coco(tmp_path, [[10, 10, 180, 180, 1], [80, 80, 40, 40, 0]])))
    _, labels = data.training_batch(0, 0, 8, (56, 56))
    assert labels.shape == (8, 1, 5) and (labels[..., 2] - labels[..., 0]).max() < 120
    [truth] = data.held_out_batch([0], (56, 56))[1]
    found = np.array([[30, 30, 90, 90, 0.9, 0], [100, 30, 160, 90, 0.8, 0], [*truth.objects[0, :4], 0.5, 0]])
    scores = score(["person"], [truth], [found])
    assert (scores.map50, sum(scores.wrong_scores), scores.true_boxes) == (1, 0, 1)


def test_unlabelled_undecodable_and_mismatched_pictures_are_left_out_and_counted(tmp_path):
    path = write_coco(tmp_path, [[80, 80, 40, 40, 0]], stated_sizes={0: 400})
    (tmp_path / "1.png").write_bytes((tmp_path / "1.png").read_bytes()[:120])
    for name, colour in [("new.png", "red"), ("newer.png", "blue")]:
        Image.new("RGB", (200, 200), colour).save(tmp_path / name)
    data = load_data(RunSettings(dataset=path))
    assert data.left_out.startswith("4 pictures left out: 2 unlabelled, ")
    assert "1 undecodable" in data.left_out and "1 size-mismatched" in data.left_out
    assert set.union(*split_names(tmp_path)) == {f"{number}.png" for number in range(2, 8)}


@pytest.mark.parametrize(("has_yaml", "used"), [(False, 8), (True, 10)])
def test_a_picture_without_a_label_file_is_background_only_in_a_yaml_set(tmp_path, has_yaml, used):
    write_set(tmp_path, SQUARE, {"train": 10, "val": 2})
    for number in (0, 1):
        (tmp_path / "labels" / "train" / f"train{number}.txt").unlink()
    if has_yaml:
        (tmp_path / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [disc, box, up]\n")
    assert load_data(RunSettings(dataset=str(tmp_path))).training_count == used
