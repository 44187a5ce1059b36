"""Carry a scene to another size, photo or family of losses, keeping its true boxes."""

from pathlib import Path

from yolo_viz.families import LOSSES
from yolo_viz.io.pictures import open_photo, to_data_url
from yolo_viz.scene.model import Box, Scene


def resized(scene: Scene, width: int, height: int) -> Scene:
    """The boxes stretch with the image. An exact prediction stays if it still has the right shape."""
    factors = (width / scene.width, height / scene.height) * 2

    def stretched(xyxy: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(round(edge * factor, 4) for edge, factor in zip(xyxy, factors, strict=True))

    def moved(boxes: tuple[Box, ...]) -> list[Box]:
        return [box.replace(xyxy=stretched(box.xyxy)) for box in boxes]

    recipe = scene.recipe.replace(truth=scene.recipe.truth and moved(scene.recipe.truth))
    bare = scene.replace(
        width=width, height=height, boxes=moved(scene.boxes), recipe=recipe, prediction=None, edits=()
    )
    if bare.prediction_shapes != scene.prediction_shapes:
        return bare
    edits = [edit.replace(xyxy=edit.xyxy and stretched(edit.xyxy)) for edit in scene.edits]
    return bare.replace(prediction=scene.prediction, edits=edits)


def with_photo(scene: Scene, data: bytes | Path, name: str) -> Scene:
    """YOLOv1 takes the photo's own pixels. For YOLOv4, whose strides are in pixels, it is scaled."""
    photo, size = open_photo(data, name)
    if scene.family.grid_kind == "strides":
        size = _fitted(*size, longest=max(scene.width, scene.height))
    return resized(scene, *size).replace(picture=to_data_url(photo))


def in_family(scene: Scene, loss: str) -> Scene:
    kept = {"classes": scene.classes, "boxes": scene.boxes, "picture": scene.picture}
    plain = Scene(width=scene.width, height=scene.height, grid=1, **kept)
    if LOSSES[loss].grid_kind == "strides":
        plain = resized(plain, *_fitted(scene.width, scene.height, LOSSES[loss].image_size))
    return plain.replace(loss=loss, **({"grid": 7} if LOSSES[loss].grid_kind == "cells" else {}))


def in_other_family(scene: Scene) -> Scene:  # TEMPORARY
    return in_family(scene, "v4-tiny" if scene.family.grid_kind == "cells" else "v1-nilboy")


def _fitted(width: int, height: int, longest: int) -> tuple[int, int]:
    factor = longest / max(width, height)
    return max(1, round(width * factor)), max(1, round(height * factor))
