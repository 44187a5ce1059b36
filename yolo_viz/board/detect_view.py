"""The board's Detect view: one stage of a `Detection` as boxes on the picture, a table and charts."""

from dataclasses import dataclass

import numpy as np

from yolo_viz.board.detect import Detection
from yolo_viz.detection.precision import PrecisionCurve, mean_average_precision
from yolo_viz.plots import palette
from yolo_viz.plots.panels import Bars, Curve, Item, Mark, Row, Table
from yolo_viz.scene.view import View

_MOST_BOXES = 400  # on the picture
_MOST_LABELS = 8
_MOST_LINES = 9  # of the table
_MOST_CURVES = 3
_SCORE_BINS = 10
_RIGHT, _WRONG = palette.OBJECT_TERM, palette.FAULT


@dataclass
class Stage:
    caption: str
    marks: list[Mark]
    charts: list[Item]
    table: Table

    @property
    def rows(self) -> list[Row]:
        return [*([Row("", self.charts)] if self.charts else []), Row("", [self.table])]


def stage_of(detection: Detection, view: View) -> Stage:
    stages = {"boxes": _boxes, "threshold": _threshold, "nms": _nms, "matches": _matches, "curve": _curve}
    return stages[view.stage](detection, view.upto)


def moves_of(detection: Detection) -> dict[str, int]:
    """How many key presses each stage takes."""
    return {"nms": len(detection.rounds), "curve": len(detection.found)}


def _boxes(detection: Detection, _: int | None) -> Stage:
    boxes = detection.boxes[:_MOST_BOXES]
    drawn = f" The best {len(boxes)} are drawn." if len(boxes) < detection.predicted else ""
    caption = f"The network predicts {detection.predicted:,} boxes. A higher score is drawn stronger.{drawn}"
    marks = [
        _box(row, width=1 + 1.5 * min(row[4], 1), alpha=0.2 + 0.8 * min(row[4], 1)) for row in boxes[::-1]
    ]
    return Stage(caption, marks, [_scores(detection)], _table(detection, detection.boxes))


def _threshold(detection: Detection, _: int | None) -> Stage:
    boxes = detection.candidates
    caption = f"{len(boxes):,} of {detection.predicted:,} boxes score above {detection.threshold:g}."
    marks = [_box(row, _name(index, row)) for index, row in enumerate(boxes[:_MOST_BOXES])]
    fates = ["stays" if index < len(boxes) else "too low" for index in range(len(boxes) + _MOST_LINES)]
    table = _table(detection, detection.boxes, {"threshold": fates}, around=len(boxes))
    return Stage(caption, marks, [_scores(detection)], table)


def _nms(detection: Detection, upto: int | None) -> Stage:
    boxes, rounds = detection.candidates, detection.rounds[:upto]
    fates = np.full(
        len(boxes), "waiting" if len(rounds) < len(detection.rounds) else "beyond the best 100", object
    )
    is_waiting = np.ones(len(boxes), bool)
    for winner, victims, ious in rounds:
        fates[winner], is_waiting[winner], is_waiting[victims] = "kept", False, False
        fates[victims] = [f"✗ IoU {iou:.2f} with {_letter(winner)}" for iou in ious]
    waiting = np.flatnonzero(is_waiting)[: _MOST_BOXES if len(rounds) < len(detection.rounds) else 0]
    marks = [_box(boxes[i], _name(i, boxes[i]), width=1.5, alpha=0.7) for i in waiting.tolist()]
    current = rounds[-1] if rounds and upto is not None else None
    kept = [each.winner for each in rounds if each is not current]
    marks += [_box(boxes[i], _name(i, boxes[i], rank), width=2.5) for rank, i in enumerate(kept)]
    if current is None:
        start = f"Non-maximum suppression (NMS) starts with {len(boxes):,} boxes, the best first."
        caption = start if upto == 0 else f"NMS keeps {len(rounds)} of {len(boxes):,} boxes."
        return Stage(caption, marks, [], _table(detection, boxes, {"NMS": list(fates)}))
    winner, victims, ious = current
    lit = [Mark("area", boxes[winner, :4].tolist(), _RIGHT)]
    lit.append(_box(boxes[winner], f"{_name(winner, boxes[winner], 0)} wins", _RIGHT, width=4, dashed=False))
    for rank, (victim, iou) in enumerate(zip(victims[:_MOST_BOXES], ious, strict=False)):
        label = f"{_letter(victim)} IoU {iou:.2f}" if rank < _MOST_LABELS else ""
        lit += [_box(boxes[victim], label, _WRONG), Mark("cross", boxes[victim, :4].tolist(), _WRONG)]
    removed = {0: "no box", 1: "1 box"}.get(len(victims), f"{len(victims):,} boxes")
    caption = (
        f"Round {len(rounds)} of {len(detection.rounds)}: {_letter(winner)} has the best score left. "
        f"It removes {removed} of its class, at an IoU above {detection.nms_iou:g}."
    )
    table = _table(detection, boxes, {"NMS": list(fates)}, winner, [winner, *victims.tolist()])
    return Stage(caption, marks + lit, [], table)


def _matches(detection: Detection, _: int | None) -> Stage:
    caption = (
        f"True positives: {detection.true_positives}. False positives: {detection.false_positives}. "
        f"Missed: {detection.missed}. A true one is the first to reach IoU 0.5 with an object of its class."
    )
    missed = np.setdiff1d(np.arange(len(detection.scene.boxes)), detection.matches.found_object)
    marks = [
        Mark("area", list(detection.scene.boxes[index].xyxy), _WRONG, "missed" if rank < _MOST_LABELS else "")
        for rank, index in enumerate(missed)
    ]
    table = _table(detection, detection.found, {"verdict": _verdicts(detection)}, letters=_letters(detection))
    return Stage(caption, marks + _judged(detection, len(detection.found)), [], table)


def _curve(detection: Detection, upto: int | None) -> Stage:
    found, curves = detection.found[:upto], detection.curves(upto)
    newest = len(found) - 1 if upto else None
    precision, recall = ["·"] * len(detection.found), ["·"] * len(detection.found)
    for curve in curves.values():
        for index, *point in zip(curve.detections, curve.precision, curve.recall, strict=True):
            precision[index], recall[index] = (f"{value:.2f}" for value in point)
    first = [int(found[-1, 5])] if len(found) and upto and found[-1, 5] in curves else []
    shown = sorted(list(dict.fromkeys([*first, *curves]))[:_MOST_CURVES])
    charts: list[Item] = [_chart(detection.scene.classes[index], curves[index], newest) for index in shown]
    signs = ["✓" if is_right else "✗" for is_right in detection.matches.is_right]
    columns = {"true": signs, "precision": precision, "recall": recall}
    table = _table(
        detection,
        detection.found,
        columns,
        newest or 0,
        [] if newest is None else [newest],
        _letters(detection),
    )
    so_far = (
        f"After {len(found)} of {len(detection.found)} detections, "
        if len(found) < len(detection.found)
        else ""
    )
    mean = f"the mean AP of {len(curves)} classes" if len(curves) > 1 else "the AP of the only class"
    caption = f"{so_far}mAP is {mean_average_precision(curves):.3f}: {mean}. AP is the shaded area."
    if len(shown) < len(curves):
        caption += f" The curves of {len(shown)} classes are drawn."
    marks = _judged(detection, len(found))
    if newest is not None and len(found):
        marks.insert(0, Mark("area", found[-1, :4].tolist(), marks[-1].colour))
    return Stage(caption if curves else "There is no object to find, and so no curve.", marks, charts, table)


def _chart(name: str, curve: PrecisionCurve, newest: int | None) -> Curve:
    """AP is the area under the best precision at each recall or a higher one, not under the zigzag."""
    best = np.maximum.accumulate(curve.precision[::-1])[::-1]
    edges = np.append(0, curve.recall)
    steps = [[float(x), float(y)] for index, y in enumerate(best) for x in edges[index : index + 2]]
    points = curve.detections.tolist()
    return Curve(
        f"{name[:20]}: AP {curve.average_precision:.3f}",
        curve.recall.tolist(),
        curve.precision.tolist(),
        palette.OVERLAP,
        "recall",
        "precision",
        shade=steps,
        point=points.index(newest) if newest in points else None,
        span=1,
        note="Precision: the share of detections so far that are true. Recall: the share of objects found.",
    )


def _scores(detection: Detection) -> Bars:
    counts = np.histogram(detection.decoded[1].clip(0, 1), _SCORE_BINS, (0, 1))[0]
    return Bars(
        "Boxes by score",
        [f"{(index + 0.5) / _SCORE_BINS:.2f}"[1:] for index in range(_SCORE_BINS)],
        counts.astype(float).tolist(),
        palette.INPUT,
        marker=detection.threshold * _SCORE_BINS - 0.5,
        marker_label="threshold",
        span=2,
        note="Nearly all boxes are background, with a score close to 0.",
    )


def _verdicts(detection: Detection) -> list[str]:
    def verdict(found_object: int, iou: float) -> str:
        if found_object >= 0:
            return f"✓ finds #{found_object}, IoU {iou:.2f}"
        return "✗ duplicate" if iou >= 0.5 else f"✗ IoU only {iou:.2f}" if iou else "✗ no such object here"

    return list(
        map(verdict, detection.matches.found_object.tolist(), detection.matches.iou.tolist(), strict=True)
    )


def _judged(detection: Detection, count: int) -> list[Mark]:
    judged = zip(detection.found[:count], _letters(detection), detection.matches.is_right, strict=False)
    return [
        _box(
            row,
            f"{letter} {'✓' if right else '✗'}" if rank < 2 * _MOST_LABELS else "",
            _RIGHT if right else _WRONG,
            width=2.5,
        )
        for rank, (row, letter, right) in enumerate(judged)
    ]


def _letters(detection: Detection) -> list[str]:
    """Of the detections: each keeps the letter that it had as a candidate."""
    return [_letter(index) for index in detection.origins]


def _letter(index: int) -> str:
    """A, B, ... AA, AB: by score. Numbers are taken by the true boxes."""
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _name(index: int, row: np.ndarray, rank: int | None = None) -> str:
    return f"{_letter(index)} {row[4]:.2f}" if (index if rank is None else rank) < _MOST_LABELS else ""


def _box(row: np.ndarray, label: str = "", colour: str = "", *, dashed: bool = True, **style: float) -> Mark:
    colour = colour or palette.class_colour(int(row[5]))
    return Mark("box", row[:4].round(1).tolist(), colour, label, dashed, **style)


def _table(
    detection: Detection,
    boxes: np.ndarray,
    columns: dict[str, list[str]] | None = None,
    around: int = 0,
    highlighted: list[int] | None = None,
    letters: list[str] | None = None,
) -> Table:
    """A few lines of the list, with line `around` among them."""
    first = max(0, min(around - _MOST_LINES + 3, len(boxes) - _MOST_LINES))
    shown, columns = range(first, min(first + _MOST_LINES, len(boxes))), columns or {}
    rows = [
        [
            letters[index] if letters else _letter(index),
            detection.scene.classes[int(boxes[index, 5])][:20],
            f"{boxes[index, 4]:.2f}",
            *(column[index] for column in columns.values()),
        ]
        for index in shown
    ]
    note = f"{len(shown)} of {len(boxes):,}, by score." if len(shown) < len(boxes) else ""
    lit = [index - first for index in highlighted or [] if index in shown]
    return Table("Boxes, best first", ["box", "class", "score", *columns], rows, note=note, highlighted=lit)
