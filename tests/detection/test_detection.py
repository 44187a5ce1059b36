import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from yolo_viz.detection.nms import candidates, detections, nms_steps, winners
from yolo_viz.detection.overlaps import ious
from yolo_viz.detection.precision import Truth, match, mean_average_precision, precision_curves

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def random_boxes(random, count):
    """On a coarse lattice, so that IoUs tie and land on the thresholds."""
    corner = random.integers(0, 5, (count, 2))
    return np.column_stack([corner, corner + random.integers(2, 7, (count, 2)), random.integers(0, 2, count)])


def random_candidates(random, count):
    boxes = random_boxes(random, count)
    return candidates(boxes[:, :4], random.integers(1, 9, count) / 8, np.eye(2)[boxes[:, 4]], 0)


def our_map(found, truths, least_iou=0.5):
    matches = [match(*pair, least_iou) for pair in zip(found, truths, strict=True)]
    return mean_average_precision(precision_curves(found, truths, matches))


def as_coco(rows, pictures):
    coco = COCO()
    coco.dataset = {
        "images": [{"id": index} for index in range(pictures)],
        "categories": [{"id": 0}, {"id": 1}],
        "annotations": [
            {"id": n, "image_id": image, "bbox": [x0, y0, x1 - x0, y1 - y0], "area": 1, "iscrowd": crowd}
            | {"category_id": int(rest[-1]), "score": rest[0]}
            for n, (image, crowd, (x0, y0, x1, y1, *rest)) in enumerate(rows, start=1)
        ],
    }
    coco.createIndex()
    return coco


@given(seeds, st.sampled_from([0.5, 0.75]))
def test_map_is_that_of_pycocotools_with_crowds_and_ties(random, least_iou):
    found = [random_candidates(random, random.integers(12)) for _ in range(3)]
    truths = [Truth(*(random_boxes(random, random.integers(n)) for n in (6, 2))) for _ in range(3)]
    true_rows = [
        (i, crowd, row) for i, t in enumerate(truths) for crowd in (0, 1) for row in t[crowd].tolist()
    ]
    found_rows = [(i, 0, row) for i, rows in enumerate(found) for row in rows.tolist()]
    scoring = COCOeval(as_coco(true_rows, 3), as_coco(found_rows, 3), "bbox")
    scoring.params.iouThrs = np.array([least_iou])
    scoring.evaluate()
    scoring.accumulate()
    precision = scoring.eval["precision"][0, :, :, 0, -1]
    expected = precision[precision >= 0].mean() if (precision >= 0).any() else 0
    assert our_map(found, truths, least_iou) == pytest.approx(expected)


def test_a_difficult_box_excuses_its_matches_but_not_what_merely_lies_inside_it():
    truth = Truth(np.array([[0, 0, 10, 20, 0]]), difficult=np.array([[50, 0, 90, 30, 0]]))
    on_it, inside, right = [50, 0, 90, 28, 0.9, 0], [50, 0, 60, 10, 0.8, 0], [0, 0, 10, 20, 0.5, 0]
    assert our_map([np.array([on_it, on_it, right])], [truth]) == 1
    assert our_map([np.array([inside, right])], [truth]) == 0.5


@given(seeds, st.integers(0, 300), st.sampled_from([0, 0.25, 0.5, 0.9]))
def test_nms_and_its_steps_are_those_of_the_plain_loop(random, count, nms_iou):
    boxes = random_candidates(random, count)
    overlap, left, expected = ious(boxes, boxes), list(range(count)), []
    while left and len(expected) < 100:
        best = left.pop(0)
        victims = [i for i in left if boxes[i, 5] == boxes[best, 5] and overlap[best, i] > nms_iou]
        left = [i for i in left if i not in victims]
        expected.append((best, victims, overlap[best, victims].tolist()))
    assert winners(boxes, nms_iou) == [step[0] for step in expected]
    assert [(w, v.tolist(), i.tolist()) for w, v, i in nms_steps(boxes, nms_iou)] == expected


def test_detections_lie_in_the_picture_with_scores_up_to_one():
    xyxy = [[90, -5, 120, 20], [200, 0, 300, 9], [5, 5, 5, 9], [-np.inf, 0, np.inf, 9], [0, 0, np.nan, 9]]
    boxes = candidates(xyxy, [1.3, 0.9, 0.8, 0.7, 0.6], [[0, 1]] * 5, 0.2)
    assert detections(boxes, 0.45, (100, 50)).tolist() == [[90, 0, 100, 20, 1, 1], [0, 0, 100, 9, 0.7, 1]]
