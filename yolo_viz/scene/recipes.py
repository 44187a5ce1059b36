"""The numbers that a scene predicts: exact ones, or generated from its recipe; then its edits.

Links and scene files store only the recipe, so what a recipe generates must never change. That is why
this uses RandomState, whose streams NumPy has frozen.
"""

from collections.abc import Callable

import numpy as np

from yolo_viz.errors import InputError
from yolo_viz.families.targets import Targets, targets_of
from yolo_viz.scene.model import Scene, label_rows

Network = Callable[[Scene], list[np.ndarray]]


def scene_prediction(scene: Scene, network: Network | None = None) -> list[np.ndarray]:
    """One float32 array for each scale. `network` serves the recipe "model"."""
    targets = targets_of(scene)
    scales = [
        np.array(raw, np.float32) for raw in scene.exact_prediction or _generate(scene, targets, network)
    ]
    for edit in scene.edits:
        targets.edit(edit, targets.parts(scales[edit.scale]))
    return scales


def _generate(scene: Scene, targets: Targets, network: Network | None) -> list[np.ndarray]:
    recipe, scales = scene.recipe, [np.zeros(shape) for shape in scene.prediction_shapes]
    if recipe.source == "zeros":
        return scales
    if recipe.source == "model":
        if network is None:
            raise InputError("this scene's prediction comes from the trained model, which cannot run here")
        return network(scene)
    noise = {"near": recipe.noise, "perfect": 0.0, "random": 1.0}[recipe.source]
    random = np.random.RandomState(recipe.seed)
    guesses = [targets.background(scale, noise, random) for scale in range(len(scales))]
    if recipe.source == "random":
        for guess in guesses:
            guess.confidence[:] = random.rand(*guess.confidence.shape)
    else:
        truth = label_rows(scene.boxes if recipe.truth is None else recipe.truth)
        targets.find_objects(guesses, truth.astype(float), noise, random)
    for scale, guess in enumerate(guesses):
        targets.write(guess, scale, targets.parts(scales[scale]))
    return scales
