"""What the board says of YOLOv3, YOLOv5 and YOLOv8, on the examples that are there to show it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from yolo_viz import Scene, evaluate, example_scene
from yolo_viz.board.frame import frame_of
from yolo_viz.plots.panels import panels_of
from yolo_viz.scene.links import link_text
from yolo_viz.scene.view import View

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("compiled")]


def maps(scene, **view):
    return {panel.name: panel for panel in panels_of(frame_of(scene, View(**view)).rows)}


def count(panels, state):
    """How many slots of all scales are in a state."""
    scales = [panel for name, panel in panels.items() if name.startswith("slots_")]
    return sum((panel.values == 1 + list(panel.categories).index(state)).sum() for panel in scales)


@pytest.mark.parametrize(
    ("example", "lost", "label", "words"),
    [
        (
            "v3-overwritten",
            0,
            "overwritten",
            "#1, listed later, also takes anchor 0 of cell (2, 2) at stride 32",
        ),
        ("v5-fits-no-anchor", 0, "fits no anchor", "33×23, one side is 4.6 times"),
        ("v8-between-the-points", 0, "no candidate", "grown"),
        ("v8-no-overlap", 0, "no overlap", "None of its 4 candidates"),
        ("v8-outbid", 1, "outbid", "went to #0"),
    ],
)
def test_a_lost_box_is_marked_with_its_reason(example, lost, label, words):
    flags = frame_of(example_scene(example), View()).drawing["flags"]
    assert [index for index, flag in enumerate(flags) if flag.lost] == [lost]
    assert flags[lost].label == label
    assert words in flags[lost].reason


def test_growing_small_boxes_mends_one_between_the_points():
    assert all(evaluate(example_scene("v8-between-the-points").replace(switches={})).assignment.positives(2))


def test_every_v3_slot_is_owned_ignored_or_background():
    panels = maps(example_scene("v3-one-slot-each"))
    owned, ignored, background = (count(panels, state) for state in ("owned", "ignored", "background"))
    assert (owned, owned + ignored + background) == (3, 3 * (20**2 + 10**2 + 5**2))
    assert ignored > 0


def test_v5_shows_the_two_nearest_neighbours():
    scene = Scene(loss="v5", boxes=[{"xyxy": [60, 30, 110, 60]}])  # at stride 16: x = 5.31, y = 2.81
    ratios, neighbours = (row.items[-1] for row in frame_of(scene, View()).rows[:2])
    assert ratios.rows[1] == ["16", "30×61: 2.03 ✓", "62×45: 1.5 ✓", "59×119: 3.97 ✓"]
    assert neighbours.rows[1] == ["16", "0.31", "0.81", "left, below"]
    assert np.argwhere(maps(scene)["slots_1"].values[..., 0]).tolist() == [[2, 4], [2, 5], [3, 5]]


def test_what_one_v8_object_loses_in_a_contest_the_other_wins():
    scene = example_scene("v8-contest")
    first, second = (maps(scene, object=index) for index in (0, 1))
    assert set(np.unique(first["contests"].values)) == {0, 1, 2}
    assert set(np.unique(first["contests"].values + second["contests"].values)) == {0, 3}
    assert count(first, "positive") + count(first, "picked, not kept") == scene.topk


@pytest.mark.parametrize("example", ["v3-one-slot-each", "v5-many-matches", "v8-best-points"])
def test_the_picture_shows_only_the_chosen_object(example):
    scene = example_scene(example)
    nothing, chosen = (frame_of(scene, View(object=index)) for index in (None, 2))
    assert not nothing.marks
    assert not len(nothing.drawing["answering"])
    cells = {tuple(slot[:3]) for slot in evaluate(scene).assignment.positives(3)[2]}
    assert sum(mark.kind == "cell" for mark in chosen.marks) == len(cells)


def test_a_points_histograms_peak_at_the_true_distances():
    scene = Scene(loss="v8", boxes=[{"xyxy": [58, 68, 93, 92]}], recipe={"source": "perfect"})
    parts = frame_of(scene, View(cell=(9, 9))).rows[-1].items[-1].parts  # its point is (76, 76)
    assert [bars.marker for bars in parts] == pytest.approx([2.25, 1, 2.125, 2])
    assert parts[0].values[:4] == pytest.approx([0, 0, 0.75, 0.25], abs=1e-4)


def test_a_click_on_a_point_shows_its_histograms_on_the_screen(page, app_url):
    board = BoardDriver(page, f"{app_url}/#{link_text(example_scene('v8-best-points'), View())}")
    page.mouse.click(*board.at(108, 124, side=160))
    expect(page.locator("[data-drawing=histograms]")).to_be_in_viewport(ratio=1)
