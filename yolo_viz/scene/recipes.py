"""The numbers that a scene predicts: exact ones, or generated from its recipe; then its edits.

Links and scene files store only the recipe, so what a recipe generates must never change. That is why
this uses RandomState, whose streams NumPy has frozen.
"""

import threading
from collections.abc import Callable, Hashable

import numpy as np
from cachetools import LRUCache, cached

from yolo_viz.errors import InputError
from yolo_viz.families.targets import targets_of
from yolo_viz.io.plain_json import to_json
from yolo_viz.scene.model import Scene, label_rows

Network = Callable[[Scene], list[np.ndarray]]
_CACHE_BYTES = 32 * 2**20


def scene_prediction(scene: Scene, network: Network | None = None) -> list[np.ndarray]:
    """One float32 array for each scale. `network` serves the recipe "model"."""
    scales = [np.array(raw, np.float32) for raw in scene.exact_prediction or _by_recipe(scene, network)]
    for edit in scene.edits:
        targets = targets_of(scene)
        targets.edit(edit, targets.parts(scales[edit.scale]))
    return scales


def _by_recipe(scene: Scene, network: Network | None) -> list[np.ndarray]:
    recipe = scene.recipe
    if recipe.source != "model":
        return _generated(scene, label_rows(scene.boxes if recipe.truth is None else recipe.truth))
    if network is None:
        raise InputError("this scene's prediction comes from the trained model, which cannot run here")
    return network(scene)


def _recipe_key(scene: Scene, truth: np.ndarray) -> Hashable:
    recipe = scene.recipe
    return to_json(scene.loss_fields()), recipe.source, recipe.seed, recipe.noise, truth.tobytes()


def _bytes_held(scales: list[np.ndarray]) -> int:
    return _CACHE_BYTES // 256 + sum(scale.nbytes for scale in scales)  # the first part allows for the key


# Every move of a drag asks for the same numbers.
@cached(LRUCache(_CACHE_BYTES, _bytes_held), _recipe_key, threading.Lock())
def _generated(scene: Scene, truth: np.ndarray) -> list[np.ndarray]:
    recipe, targets = scene.recipe, targets_of(scene)
    scales = [np.zeros(shape, np.float32) for shape in scene.prediction_shapes]
    if recipe.source == "zeros":
        return scales
    noise = {"near": recipe.noise, "perfect": 0.0, "random": 1.0}[recipe.source]
    random = np.random.RandomState(recipe.seed)
    guesses = [targets.background(scale, noise, random) for scale in range(len(scales))]
    if recipe.source == "random":
        for guess in guesses:
            guess.confidence[:] = random.rand(*guess.confidence.shape)
    else:
        targets.find_objects(guesses, truth.astype(float), noise, random)
    for scale, guess in enumerate(guesses):
        targets.write(guess, scale, targets.parts(scales[scale]))
    return scales
