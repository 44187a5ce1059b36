"""Random non-square scenes, with boxes on grid lines, over the border and in shared cells."""

import numpy as np
from hypothesis import strategies as st

from yolo_viz.families import FAMILIES
from yolo_viz.scene.model import Scene


@st.composite
def scenes(draw, family, strides=([32, 16],)):
    """Each number of scales traces a graph of its own, so by default there is only one."""
    width, height = draw(st.sampled_from([(96, 64), (100, 70), (64, 128)]))
    classes = ["a", "b", "c"][: draw(st.integers(1, 3))]
    boxes = []
    for _ in range(draw(st.integers(0, 5))):
        x, y = 4 * draw(st.integers(-2, width // 4)), 4 * draw(st.integers(-2, height // 4))
        xyxy = [x, y, x + 4 * draw(st.integers(1, 16)), y + 4 * draw(st.integers(1, 12))]
        boxes.append({"xyxy": xyxy, "class": draw(st.integers(0, len(classes) - 1))})
    random = np.random.RandomState(draw(st.integers(0, 1000)))
    fields = {
        "loss": draw(st.sampled_from([*family.variants])),
        "switches": {name: draw(st.sampled_from([*one.sides])) for name, one in family.switches.items()},
        "weights": {name: draw(st.sampled_from([0.5, 1, 3])) for name in family.weights},
    }
    if family.grid_kind == "cells":
        fields |= {"grid": draw(st.integers(1, 6)), "boxes_per_cell": draw(st.integers(1, 3))}
    else:
        fields["strides"] = draw(st.sampled_from(strides))
    if family.has_anchors:
        shapes = [(draw(st.integers(1, 3)), 2) for _ in fields["strides"]]
        fields["anchors"] = [random.uniform(8, 60, shape).round(1).tolist() for shape in shapes]
    if "liable_threshold" in family.options.model_fields:
        fields["liable_threshold"] = draw(st.sampled_from([0.3, 0.5]))
    scene = Scene(width=width, height=height, classes=classes, boxes=boxes, **fields)
    low, high = (-1.5, 1.5) if family.has_probabilities else (-0.2, 1.2)
    return scene.with_prediction(
        [random.uniform(low, high, shape).astype(np.float32) for shape in scene.prediction_shapes]
    )


any_scene = st.one_of(*map(scenes, FAMILIES.values()))
v1_or_v4_scene = scenes(FAMILIES["v1"]) | scenes(FAMILIES["v4"], strides=([32], [32, 16]))
