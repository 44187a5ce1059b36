from random import Random

import numpy as np
import pytest
from PIL import Image

from yolo_viz import InputError, Scene
from yolo_viz.detection.precision import Truth
from yolo_viz.families import FAMILIES
from yolo_viz.io.pictures import to_data_url
from yolo_viz.networks.shipped import model_file, predict_scene
from yolo_viz.scene.shapes import paint_scene, scatter
from yolo_viz.training.scoring import detect, score

pytestmark = pytest.mark.slow
every_family = pytest.mark.parametrize("loss", [family.default_loss for family in FAMILIES.values()])


def found_in(scene, threshold=0.01):
    return detect(scene, [scale[None] for scale in predict_scene(scene)], threshold)[0]


def test_each_model_is_small():
    assert max(model_file(family).stat().st_size for family in FAMILIES.values()) < 1_200_000


@every_family
@pytest.mark.parametrize(("smallest", "largest"), [(0.08, 0.16), (0.16, 0.5), (0.5, 0.95)])
def test_it_finds_shapes_of_every_size(loss, smallest, largest):
    random, side, scenes = Random(0), Scene(loss=loss).width, []
    for _ in range(20):
        sizes = [(random.uniform(smallest, largest), random.uniform(smallest, largest)) for _ in range(3)]
        rows = scatter(random, sizes, overlap=0.1)
        boxes = [{"xyxy": [edge * side for edge in row[:4]], "class": row[4]} for row in rows]
        scenes.append(Scene(loss=loss, boxes=boxes))
    assert score("abc", [Truth(scene.labels) for scene in scenes], list(map(found_in, scenes))).map50 > 0.9


@every_family
def test_it_sees_nothing_in_an_empty_picture(loss):
    scene = Scene(loss=loss)
    assert [scale.shape for scale in predict_scene(scene)] == scene.prediction_shapes
    assert len(found_in(scene, 0.1)) == 0


def test_it_looks_at_the_photo_when_there_is_one():
    drawn = Scene(width=800, height=400, boxes=[{"xyxy": (400, 50, 700, 250), "class": 2}])
    photo = to_data_url(Image.fromarray(paint_scene(drawn, 300)))
    assert np.allclose(
        found_in(drawn.replace(boxes=(), picture=photo))[0, [0, 1, 2, 3, 5]], drawn.labels[0], atol=30
    )


@pytest.mark.parametrize(
    ("fields", "needs"),
    [
        ({"grid": 5}, "at 7$"),
        ({"boxes_per_cell": 3}, "at 2$"),
        ({"classes": ("cat", "dog")}, "3 classes"),
        ({"loss": "v4-tiny", "width": 448}, "224x224"),
        ({"loss": "v4-tiny", "anchors": [[(9, 9)] * 3] * 2}, "default anchors"),
    ],
)
def test_it_says_which_settings_it_needs(fields, needs):
    with pytest.raises(InputError, match=needs):
        predict_scene(Scene(**fields))
