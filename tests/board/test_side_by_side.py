"""One scene, five YOLOs."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from yolo_viz import Scene, evaluate, example_scene
from yolo_viz.board.frame import frame_of
from yolo_viz.families import FAMILIES
from yolo_viz.scene.changes import changed
from yolo_viz.scene.view import View


def shown(scene, chosen=None):
    *pictures, table = (
        item for row in frame_of(scene, View(mode="families", object=chosen)).rows for item in row.items
    )
    return dict(zip(FAMILIES, pictures, strict=True)), table


@pytest.mark.parametrize("name", FAMILIES)
def test_a_familys_picture_has_the_cells_of_its_own_board(name):
    scene = Scene(width=600, height=400, classes=["a"], boxes=[{"xyxy": [310, 45, 520, 170]}])
    own = changed(scene, {"loss": FAMILIES[name].default_loss}).scene
    cells = {tuple(place[:3]) for place in evaluate(own).assignment.positives(1)[0]}
    zoom = np.divide((600, 400), (own.width, own.height))
    expected = sorted((zoom * own.cell_sizes[scale] * (column, row)).tolist() for scale, row, column in cells)
    drawn = sorted(mark.xyxy[:2] for mark in shown(scene)[0][name].marks if mark.kind == "area")
    assert cells
    np.testing.assert_allclose(drawn, expected, atol=0.06)


def test_a_lost_object_is_crossed_out_and_named():
    scene = example_scene("lost-on-the-coarse-grid")
    pictures, table = shown(scene, chosen=1)
    assert [mark.kind for mark in pictures["v1"].marks] == ["cross"]
    assert dict(table.rows)["v1"] == "lost"
    assert dict(table.rows)["v4"].endswith("on 14×14")


def test_a_variant_is_shown_under_its_own_name():
    assert shown(example_scene("yolov10-one-point"))[0]["v8"].title.startswith("YOLOv10")


def test_a_large_photo_is_compared_at_each_familys_own_size():
    boxes = [{"xyxy": [240, 240, 560, 560]}, {"xyxy": [320, 320, 640, 640]}]
    table = shown(Scene(width=1792, height=1792, boxes=boxes))[1]
    assert table.rows[1][table.header.index("v4")] == "lost"


def test_a_released_link_to_the_families_drawer_opens_this_view():
    assert View(drawer="families").mode == "families"


def test_it_follows_a_drag(app_url, page):
    board = BoardDriver(page, app_url)
    board.press("Five YOLOs")
    expect(page.locator("[data-drawing=picture]")).to_have_count(len(FAMILIES))
    board.drag((10, 10), (110, 60), release=False)
    expect(page.locator(".yv-table tbody tr")).to_have_count(4)
