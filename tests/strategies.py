"""Random non-square scenes, with boxes on grid lines, over the border and in shared cells."""

import numpy as np
from hypothesis import strategies as st

from yolo_viz.families.catalogue import V1, V4
from yolo_viz.scene.model import Scene


@st.composite
def scenes(draw, family):
    width, height = draw(st.sampled_from([(96, 64), (100, 70), (64, 128)]))
    classes = ["a", "b", "c"][: draw(st.integers(1, 3))]
    sides = st.sampled_from([family.original, family.mended])
    boxes = []
    for _ in range(draw(st.integers(0, 5))):
        x, y = 4 * draw(st.integers(-2, width // 4)), 4 * draw(st.integers(-2, height // 4))
        xyxy = [x, y, x + 4 * draw(st.integers(1, 16)), y + 4 * draw(st.integers(1, 12))]
        boxes.append({"xyxy": xyxy, "class": draw(st.integers(0, len(classes) - 1))})
    random = np.random.RandomState(draw(st.integers(0, 1000)))
    fields = {
        "loss": f"{family.name}-{draw(sides)}",
        "switches": {name: draw(sides) for name in family.switches},
        "weights": {name: draw(st.sampled_from([0.5, 1, 3])) for name in family.weights},
    }
    if family is V1:
        fields |= {"grid": draw(st.integers(1, 6)), "boxes_per_cell": draw(st.integers(1, 3))}
    else:
        strides = draw(st.sampled_from([[32], [32, 16]]))
        anchors = [random.uniform(8, 60, (draw(st.integers(1, 3)), 2)).round(1).tolist() for _ in strides]
        fields |= {
            "strides": strides,
            "anchors": anchors,
            "liable_threshold": draw(st.sampled_from([0.3, 0.5])),
        }
    scene = Scene(width=width, height=height, classes=classes, boxes=boxes, **fields)
    low, high = (-0.2, 1.2) if family is V1 else (-1.5, 1.5)
    return scene.with_prediction(
        [random.uniform(low, high, shape).astype(np.float32) for shape in scene.prediction_shapes]
    )


any_scene = scenes(V1) | scenes(V4)
