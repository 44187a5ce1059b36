import numpy as np

from tests.encoder.reference import load_case
from yolo_viz import check_target
from yolo_viz.checks.encoder.differences import channel_pages, comparison_rows, decoded_marks
from yolo_viz.plots import palette


def differing(rows):
    return [panel.title for panel in rows[2].items if panel.values.any()]


def test_maps_show_theirs_the_right_one_and_the_difference():
    scene, target, layout, _ = load_case("wh-swapped")
    diagnosis = check_target(scene, target, layout)
    rows = comparison_rows(diagnosis)
    theirs, right, difference = ({panel.title: panel.values for panel in row.items} for row in rows)
    assert list(theirs) == ["classes", "conf", "x", "y", "w", "h"]
    assert np.array_equal(theirs["w"][..., 0], target[..., 23])
    assert np.allclose(theirs["w"], right["h"])
    assert np.allclose(difference["w"], theirs["w"] - right["w"], atol=1e-6)
    assert differing(rows) == ["w", "h"]
    assert {mark.colour for mark in decoded_marks(diagnosis)} == {palette.FAULT}


def test_a_crowd_of_wrong_boxes_is_drawn_without_names():
    scene, target, layout, _ = load_case("wh-swapped")
    assert all(mark.label for mark in decoded_marks(check_target(scene, target, layout)))
    target[:] = target[target.any(axis=-1)][0]
    assert {mark.label for mark in decoded_marks(check_target(scene, target, layout))} == {""}


def test_the_overview_finds_a_fault_in_a_repeated_or_unused_channel():
    for case, channel, title in (("correct-box-twice", 7, "w 2"), ("correct-classes-first", 27, "unused 3")):
        scene, target, layout, _ = load_case(case)
        target[0, 0, channel] = np.nan
        diagnosis = check_target(scene, target, layout)
        assert differing(comparison_rows(diagnosis)) == [title]
        assert differing(comparison_rows(diagnosis, page=channel // 6)) == [title]
        assert [page for page, name in enumerate(channel_pages(diagnosis)) if "≠" in name] == [channel // 6]
        assert palette.FAULT not in {mark.colour for mark in decoded_marks(diagnosis)}
