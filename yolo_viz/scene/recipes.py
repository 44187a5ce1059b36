"""The numbers that a scene predicts: exact ones, or generated from its recipe; then its edits.

Links and scene files store only the recipe, so what a recipe generates must never change. That is why
this uses RandomState, whose streams NumPy has frozen.
"""

import math
from collections.abc import Sequence

import numpy as np

from yolo_viz.families.catalogue import V1
from yolo_viz.families.shape_match import shape_iou
from yolo_viz.scene.layouts import Guess, Layout, V1Layout, V4Layout
from yolo_viz.scene.model import Scene, label_rows


def scene_prediction(scene: Scene) -> list[np.ndarray]:
    """One float32 array for each scale."""
    layouts = [(V1Layout if scene.family is V1 else V4Layout)(scene, i) for i in range(len(scene.grids))]
    scales = [np.array(scale, np.float32) for scale in scene.exact_prediction or _generate(scene, layouts)]
    for edit in scene.edits:
        layouts[edit.scale].edit(scales[edit.scale][edit.row, edit.column], edit)
    return scales


def _generate(scene: Scene, layouts: Sequence[Layout]) -> list[np.ndarray]:
    recipe = scene.recipe
    if recipe.source == "zeros":
        return [np.zeros(shape) for shape in scene.prediction_shapes]
    if recipe.source == "model":
        from yolo_viz.networks.shipped import predict_scene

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
