import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from yolo_viz.training import curves as charts
from yolo_viz.training.gallery import Gallery, gallery_html
from yolo_viz.training.records import ClassCurve, Scores
from yolo_viz.training.runs import Curve
from yolo_viz.training.settings import RunSettings


def curve(*values):
    steps = np.arange(1, len(values) + 1)
    return Curve(steps, steps / 10, np.array(values, float))


def lines(chart):
    return {series["name"]: series["data"] for series in chart["series"]}


@given(st.integers(1, 5000))
def test_a_thinned_curve_is_short_keeps_its_shape_and_reaches_the_last_step(count):
    thin = charts.thinned(curve(*range(1, count + 1)))
    assert min(count, charts.MOST_POINTS / 2) <= len(thin.steps) <= charts.MOST_POINTS
    assert thin.steps[-1] == count
    assert thin.values == pytest.approx((thin.steps + np.append(0, thin.steps[:-1]) + 1) / 2)


def test_every_term_has_a_line_along_the_budget_and_zero_leaves_a_gap():
    chart = charts.terms_chart(RunSettings(seconds=5), {"coord": curve(2, 0)})
    assert list(lines(chart)) == ["total", "class", "object", "noobject", "coord", "weight decay"]
    assert (lines(chart)["coord"], chart["xAxis"]["max"]) == ([[0.1, 2], [0.2, None]], 5)


def test_a_scale_shows_its_own_curves():
    history = {"cls": curve(1), "stride32/cls": curve(2), "stride16/cls": curve(3)}
    history |= {"stride16/mae_classes": curve(0.5), "stride16/mae_boxes_y1": curve(4)}
    history |= {"stride16/mae_boxes": curve(5)}
    drawn = map(lines, charts.scale_charts(RunSettings(loss="v4-tiny"), history, 16))
    terms, corners, others = drawn
    assert terms["cls"] == [[1, 3]]
    assert (corners, others) == ({"y1": [[1, 4]], "mae_boxes": [[1, 5]]}, {"mae_classes": [[1, 0.5]]})


def test_comparisons_read_the_evaluation():
    curves = [
        ClassCurve(name=name, ap50=level, precision=[level] * 101) for name, level in [("a", 1), ("b", 0.5)]
    ]
    counts = {"right_scores": range(20), "wrong_scores": [7] * 20, "true_boxes": 360}
    scored = Scores(pictures=1, map50=0.75, map75=0, curves=curves, **counts)
    runs = [charts.Compared("done", "#000", {}, scored), charts.Compared("waiting", "#fff", {}, None)]
    assert lines(charts.precision_recall_chart(runs, None))["done"][30] == [0.3, 0.75]
    assert lines(charts.precision_recall_chart(runs, "b"))["done"][100] == [1, 0.5]
    assert lines(charts.confidence_chart(runs, right=True))["done"][5] == [0.25, 5]
    assert lines(charts.confidence_chart(runs, right=False))["done"][5] == [0.25, 7]
    assert charts.recall_at(scored, 0.25) == sum(range(5, 20)) / 360


def test_boxes_lie_where_they_are_and_a_class_name_stays_text():
    gallery = Gallery((200, 100), ("<b>x</b>",), ["data:,"], [np.array([[20, 30, 100, 90, 0]])])
    html = gallery_html(gallery, [np.array([[-10, 20, 60, 50, 0.5, 0]])])
    assert re.search(r'yvs-faint" [^>]*left:10.00%;top:30.00%;width:40.00%;height:60.00%', html)
    assert re.search(r'yvs-dashed" [^>]*left:0.00%;top:20.00%;width:30.00%;height:30.00%', html)
    assert "&lt;b&gt;x&lt;/b&gt; 0.50" in html


def test_a_crowded_picture_labels_only_the_best_detection_of_each_class():
    gallery = Gallery((100, 100), ("common", "rare"), ["data:,"], [np.zeros((0, 5))])
    found = np.array([[20, 20, 40, 40, 0.9 - rank / 100, rank == 11] for rank in range(12)])

    def always_shown(rows):
        return re.findall(r'"yvs-box yvs-dashed"[^>]*><span>(.*?)<', gallery_html(gallery, [rows]))

    assert always_shown(found) == ["rare 0.79", "common 0.90"]
    assert len(always_shown(found[:8])) == 8
