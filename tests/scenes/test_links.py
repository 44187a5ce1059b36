import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.strategies import any_scene
from yolo_viz import InputError, evaluate, example_scene
from yolo_viz.scene.links import link_text, parse_link
from yolo_viz.scene.model import parse_scene
from yolo_viz.scene.view import View

STORED = json.loads((Path(__file__).parent.parent / "stored" / "scenes_v1.json").read_text())
LINK = link_text(example_scene(), View())


@given(any_scene)
def test_a_link_holds_the_whole_scene_and_view(scene):
    scene, view = scene.replace(prediction=None), View(mode="gradients", cell=(0, 0), inputs=True, revealed=2)
    link = parse_link(link_text(scene, view))
    assert (link.scene, link.view) == (scene, view)


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["name"])
def test_links_and_files_of_version_1_keep_their_meaning(compiled, stored):
    link = parse_link(stored["link"])
    assert link.scene == parse_scene(stored["file"].encode(), "scene.json")
    assert link.view.cell == (1, 2)
    assert evaluate(link.scene).total == pytest.approx(stored["total"], rel=1e-4, abs=1e-4)


@given(st.integers(1, len(LINK) - 1))
def test_a_link_cut_short_gets_a_message(length):
    with pytest.raises(InputError, match="damaged"):
        parse_link(LINK[:length])


def packed(data):
    return "1." + base64.urlsafe_b64encode(zlib.compress(data)).decode()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2" + LINK[1:], "version 2"),
        (LINK[:40] + "AAAA" + LINK[44:], "damaged"),
        ("1.é", "damaged"),
        (packed(b" " * 3_000_000), "damaged"),
        (packed(b'{"scene": {"grid": 0}}'), "scene.grid"),
        ("1." + "A" * 7000, "longer than the limit"),
    ],
    ids=["later", "mistyped", "accent", "bomb", "invalid", "long"],
)
def test_a_bad_link_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        parse_link(text)


def test_a_photo_or_a_large_prediction_has_no_link():
    scene = example_scene("anchors")
    assert link_text(scene.replace(picture="data:image/png;base64,AAAA"), View()) is None
    noise = [np.random.RandomState(0).rand(*shape) for shape in scene.prediction_shapes]
    assert link_text(scene.with_prediction(noise), View()) is None
