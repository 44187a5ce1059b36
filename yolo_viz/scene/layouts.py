"""How each family writes boxes, confidences and classes into its tensor."""

from typing import NamedTuple

import numpy as np

from yolo_viz.geometry import Grid
from yolo_viz.scene.model import Edit, Scene

_NEVER_CERTAIN = 1e-6  # a probability of 0 or 1 has no logit
_V1_SHAPES_IN_CELLS = ((1.3, 2.3), (2.3, 1.3), (1.7, 1.7))


class Guess(NamedTuple):
    """One scale's prediction in plain units. Arrays are [row, column, box, ...]."""

    offset: np.ndarray  # x and y within the cell
    size: np.ndarray  # width and height in pixels
    confidence: np.ndarray
    classes: np.ndarray  # YOLOv1 has one set of scores a cell, so there the box axis has length 1


class V1Layout:
    """How YOLOv1 writes a guess: as it is, with sizes as fractions of the image."""

    def __init__(self, scene: Scene, scale: int) -> None:
        self.image = np.array([scene.width, scene.height])
        self.grid = Grid.v1(scene.grid, self.image)
        self.cell = np.array(scene.cell_sizes[scale])
        self.class_count, self.boxes = len(scene.classes), scene.boxes_per_cell
        self.class_sets = 1
        self.usual_sizes = np.resize(_V1_SHAPES_IN_CELLS, (self.boxes, 2)) * self.image / max(scene.grid, 4)

    def write(self, guess: Guess) -> np.ndarray:
        boxes = np.concatenate([guess.offset, guess.size / self.image], axis=-1)
        parts = [guess.classes[:, :, 0], guess.confidence, boxes.reshape(*boxes.shape[:2], -1)]
        return np.concatenate(parts, axis=-1)

    def edit(self, cell: np.ndarray, edit: Edit) -> None:
        if edit.xyxy:
            offset, size = _offset_and_size(edit, self.cell)
            first = self.class_count + self.boxes + 4 * edit.box
            cell[first : first + 4] = [*offset, *size / self.image]
        if edit.confidence is not None:
            cell[self.class_count + edit.box] = edit.confidence
        for index, score in edit.scores.items():
            cell[index] = score


class V4Layout:
    """How YOLOv4 writes a guess: as logits, with sizes relative to the anchors."""

    def __init__(self, scene: Scene, scale: int) -> None:
        self.grid = Grid.v4(scene.strides[scale], (scene.width, scene.height))
        self.cell = np.array(scene.cell_sizes[scale])
        self.class_count, self.boxes = len(scene.classes), len(scene.anchors[scale])
        self.class_sets = self.boxes
        self.usual_sizes = np.array(scene.anchors[scale])

    def write(self, guess: Guess) -> np.ndarray:
        confidence, size = _logit(guess.confidence)[..., None], _log(guess.size / self.usual_sizes)
        return np.concatenate([_log(guess.classes), confidence, _logit(guess.offset), size], axis=-1)

    def edit(self, cell: np.ndarray, edit: Edit) -> None:
        anchor = cell[edit.box]
        if edit.xyxy:
            offset, size = _offset_and_size(edit, self.cell)
            anchor[-4:] = [*_logit(offset.clip(0.01, 0.99)), *_log(size / self.usual_sizes[edit.box])]
        if edit.confidence is not None:
            anchor[-5] = _logit(np.array(edit.confidence))
        if edit.scores:
            anchor[:-5] = _logits_with(anchor[:-5], edit.scores)


Layout = V1Layout | V4Layout


def _offset_and_size(edit: Edit, cell: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    near, far = np.reshape(np.array(edit.xyxy), (2, 2))
    return (near + far) / 2 / cell - [edit.column, edit.row], far - near


def _logits_with(logits: np.ndarray, wanted: dict[int, float]) -> np.ndarray:
    """Class logits that give the `wanted` probabilities. The other classes share what is left."""
    probabilities = np.exp(logits.astype(float) - logits.max()) + _NEVER_CERTAIN
    probabilities[list(wanted)] = 0
    probabilities *= max(0.0, 1 - sum(wanted.values())) / (probabilities.sum() or 1)
    probabilities[list(wanted)] = list(wanted.values())
    return _log(probabilities)


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, _NEVER_CERTAIN))


def _logit(probability: np.ndarray) -> np.ndarray:
    return _log(probability) - _log(1 - probability)
