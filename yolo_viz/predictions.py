"""The numbers that a scene predicts: exact ones, or generated from its recipe; then its edits.

Links and scene files store only the recipe, so what a recipe generates must never change. That is why
this uses RandomState, whose streams NumPy has frozen.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from yolo_viz.arrays import parse_arrays
from yolo_viz.encoding.grid import Grid
from yolo_viz.encoding.shapes import shape_iou
from yolo_viz.errors import InputError
from yolo_viz.json_files import validate
from yolo_viz.losses.catalogue import V1
from yolo_viz.scene import Edit, Scene, label_rows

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


def scene_prediction(scene: Scene) -> list[np.ndarray]:
    """One float32 array for each scale."""
    layouts = [(V1Layout if scene.family is V1 else V4Layout)(scene, i) for i in range(len(scene.grids))]
    scales = [np.array(scale, np.float32) for scale in scene.exact_prediction or _generate(scene, layouts)]
    for edit in scene.edits:
        layouts[edit.scale].edit(scales[edit.scale][edit.row, edit.column], edit)
    return scales


def with_prediction_file(scene: Scene, data: bytes, name: str) -> Scene:
    """`scene` predicting the numbers of a .npy file, or of a .npz file with an array for each scale."""
    arrays = parse_arrays(data, name)
    saved_here = [array for key, array in arrays.items() if key.startswith("prediction")]
    found, shapes = saved_here or list(arrays.values()), scene.prediction_shapes
    fitting = [next((a for a in found if _is_form_of(a.shape, shape)), None) for shape in shapes]
    if len(found) == len(shapes) and all(map(_is_form_of, [array.shape for array in found], shapes)):
        fitting = list(found)  # in order, so that two scales of one shape stay apart
    if len(found) != len(shapes) or any(array is None for array in fitting):
        got, need = (
            " and ".join(str(list(shape)) for shape in side)
            for side in ([a.shape for a in found[:4]], shapes)
        )
        raise InputError(f"{name}: holds shape {got}; this scene needs {need}")
    lists = [
        np.reshape(np.asarray(array), shape).tolist() for array, shape in zip(fitting, shapes, strict=True)
    ]
    return validate(
        Scene, dict(scene) | {"prediction": lists[0] if scene.family is V1 else lists, "edits": ()}, name
    )


def _is_form_of(found: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    """A batch of one, or a head's anchors and channels on one axis, can be read in only one way."""
    merged = (*shape[:2], math.prod(shape[2:]))
    return found in (shape, (1, *shape), merged, (1, *merged))


def _generate(scene: Scene, layouts: Sequence[Layout]) -> list[np.ndarray]:
    recipe = scene.recipe
    if recipe.source == "zeros":
        return [np.zeros(shape) for shape in scene.prediction_shapes]
    if recipe.source == "model":
        from yolo_viz.training.shipped import predict_scene

        return predict_scene(scene)
    truth = label_rows(scene.boxes if recipe.truth is None else recipe.truth).astype(float)
    noise = {"near": recipe.noise, "perfect": 0.0, "random": 1.0}[recipe.source]
    random = np.random.RandomState(recipe.seed)
    guesses = [_background(layout, noise, random) for layout in layouts]
    for layout, guess in zip(layouts, guesses, strict=True):
        if recipe.source == "random":
            guess.confidence[:] = random.rand(*guess.confidence.shape)
        else:
            _find_objects(guess, layout, truth, noise, random)
    return [layout.write(guess) for layout, guess in zip(layouts, guesses, strict=True)]


def _background(layout: Layout, noise: float, random: np.random.RandomState) -> Guess:
    """Each cell predicts plausible boxes, so that a new true box has something to overlap."""
    cells = (layout.grid.rows, layout.grid.columns)
    offset = 0.5 + noise * random.uniform(-0.45, 0.45, (*cells, layout.boxes, 2))
    size = layout.usual_sizes * np.exp(noise * random.uniform(-0.8, 0.8, (*cells, layout.boxes, 2)))
    confidence = noise * 0.6 * random.rand(*cells, layout.boxes) ** 3
    classes = 1 + noise * random.uniform(-1, 1, (*cells, layout.class_sets, layout.class_count))
    return Guess(offset, size, confidence, classes / classes.sum(axis=-1, keepdims=True))


def _find_objects(
    guess: Guess, layout: Layout, truth: np.ndarray, noise: float, random: np.random.RandomState
) -> None:
    """Make each cell predict the first object that it holds, give or take `noise`."""
    if isinstance(layout, V1Layout):  # nilboy asks every covered cell for the class
        for *corners, class_index in truth[::-1]:
            left, top, right, bottom = np.maximum(corners / np.tile(layout.cell, 2), 0)
            covered = guess.classes[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
            covered *= noise
            covered[..., int(class_index)] += 1 - noise
    truth = truth[layout.grid.kept(truth[:, :4])]
    row, column = layout.grid.centre_cells(truth[:, :4])
    size = truth[:, 2:4] - truth[:, :2]
    offset = (truth[:, :2] + size / 2) / layout.cell - np.column_stack([column, row])
    fit = shape_iou(size, layout.usual_sizes).T
    finding = np.arange(layout.boxes) == fit.argmax(axis=-1, keepdims=True)  # [object, box]
    if isinstance(layout, V4Layout):  # these would be liable even as bare anchors
        finding |= fit >= 0.5
    jitter = noise * random.uniform(-1, 1, (len(truth), layout.boxes, 5))
    offset = offset[:, None] + 0.8 * jitter[..., :2]
    goals = Guess(
        offset=offset.clip(0.05, 0.95) if noise else offset,
        size=size[:, None] * np.exp(0.8 * jitter[..., 2:4]),
        confidence=(1 - 0.8 * noise) ** 2 * (1 + 0.5 * jitter[..., 4]),
        classes=np.arange(layout.class_count) == truth[:, None, 4:],
    )
    shares = Guess(finding[..., None], finding[..., None], finding, np.array(1 - noise))
    for values, goal, share in zip(guess, goals, shares, strict=True):
        values[row, column] = (1 - share) * values[row, column] + share * goal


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
