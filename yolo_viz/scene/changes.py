"""Change a scene's settings. Whatever can follow does, and a notice tells of whatever cannot."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from yolo_viz import limits
from yolo_viz.families.settings import LossSettings
from yolo_viz.families.targets import Edit, targets_of
from yolo_viz.io.pictures import open_photo, to_data_url
from yolo_viz.scene.examples import example_scenes
from yolo_viz.scene.model import Box, Recipe, Scene
from yolo_viz.scene.recipes import scene_prediction
from yolo_viz.scene.typed import as_values

_USUAL_SIZE = 256  # at most, for a scene that comes to a grid in pixels: its finest scale stays readable


class Changed(NamedTuple):
    scene: Scene
    notices: Sequence[str] = ()


class _Move(NamedTuple):
    """From one set of settings to another."""

    old: Scene
    new: LossSettings
    classes: dict[int, int]  # where each class that remains went
    scales: dict[int, int]

    def stretched(self, xyxy: Sequence[float]) -> tuple[float, ...]:
        factors = (self.new.width / self.old.width, self.new.height / self.old.height) * 2
        pairs = zip(xyxy, factors, strict=True)
        return tuple(edge if factor == 1 else round(edge * factor, 4) for edge, factor in pairs)

    def boxes(self, boxes: Sequence[Box]) -> list[Box]:
        left = [box for box in boxes if box.class_index in self.classes]
        return [Box(xyxy=self.stretched(box.xyxy), class_index=self.classes[box.class_index]) for box in left]


def changed(scene: Scene, changes: Mapping[str, Any]) -> Changed:
    """`changes` are fields of `LossSettings`. Lists may be given as they were typed."""
    new = _new_settings(scene, as_values(changes, scene))
    same_family = new.family is scene.family
    scales = _followed(_scale_names(scene), _scale_names(new)) if same_family else {}
    move = _Move(scene, new, _followed(scene.classes, new.classes), scales)
    recipe = scene.recipe.replace(truth=scene.recipe.truth and move.boxes(scene.recipe.truth))
    result = Scene(**new.loss_fields(), boxes=move.boxes(scene.boxes), recipe=recipe, picture=scene.picture)
    result, prediction_notices = _with_old_prediction(result, move)
    edits = [moved for edit in scene.edits if (moved := _moved_edit(edit, move))]

    notices = []
    if gone := [scene.classes[box.class_index] for box in scene.boxes if box.class_index not in move.classes]:
        notices.append(
            f"{_count(len(gone), 'box', 'boxes')} went with the class {', '.join(dict.fromkeys(gone))}."
        )
    if new.loss != scene.loss and (scene.switches or scene.weights != new.weights):
        notices.append(
            f"The {'switches' if same_family else 'switches and weights'} are now {new.loss}'s own."
        )
    if not same_family and scene.options != LossSettings(loss=scene.loss).options:
        notices.append(f"The settings of {scene.family.title}'s grid do not apply to {new.family.title}.")
    if not same_family and (new.width, new.height) != (scene.width, scene.height):
        notices.append(f"The picture and its boxes were scaled to {new.width}×{new.height} px.")
    if lost := len(scene.edits) - len(edits):
        notices.append(f"{_count(lost, 'edit', 'edits')} of the prediction had no place left.")
    return Changed(result.replace(edits=edits), notices + prediction_notices)


def with_photo(scene: Scene, data: bytes | Path, name: str) -> Changed:
    """A grid of so many cells takes the photo's own pixels. For one in pixels, the photo is scaled."""
    photo, size = open_photo(data, name)
    if scene.family.grid_kind == "strides":
        size = _fitted(*size, longest=max(scene.width, scene.height))
    notices = []
    if scene.boxes and any(scene.boxes == example.boxes for example in example_scenes().values()):
        by_hand = ", and the prediction made for them" if scene.prediction or scene.edits else ""
        notices.append(f"The example's boxes were cleared{by_hand}.")
        scene = scene.replace(boxes=(), prediction=None, edits=(), recipe=scene.recipe.replace(truth=None))
    resized = changed(scene, {"width": size[0], "height": size[1]})
    return Changed(resized.scene.replace(picture=to_data_url(photo)), [*notices, *resized.notices])


def bare_under(loss: str, scene: Scene) -> Scene:
    """Only the scene's boxes, of one class, under any loss: enough to see which slots learn them."""
    boxes = [box.replace(class_index=0) for box in scene.boxes]
    bare = scene.replace(
        classes=["any"], boxes=boxes, prediction=None, edits=(), recipe=Recipe(), picture=None
    )
    return changed(bare, {"loss": loss}).scene


def _new_settings(scene: Scene, changes: dict[str, Any]) -> LossSettings:
    old = LossSettings(**scene.loss_fields())
    family = LossSettings(loss=changes.get("loss", old.loss)).family
    if changes.get("loss", old.loss) != old.loss:
        changes = {"switches": {}} | changes
    if family is not old.family:
        changes = {"weights": {}} | changes
    elif family.has_anchors and "strides" in changes:
        changes = {"anchors": _anchors_at(changes["strides"], old)} | changes
    new = old.replace(**changes)
    if (
        family is not old.family
        and family.grid_kind == "strides"
        and not changes.keys() & {"width", "height"}
    ):
        too_fine = max(map(max, new.grids)) > limits.SCALE_GRID
        if too_fine or old.family.grid_kind == "cells":  # whose pixels meant nothing to its grid
            width, height = _fitted(old.width, old.height, min(family.image_size, _USUAL_SIZE))
            return new.replace(width=width, height=height)
    return new


def _anchors_at(strides: Any, old: LossSettings) -> list[Any]:
    """A scale keeps the anchors that were chosen for it. The usual ones become those of its new stride."""
    usual, were_usual = (LossSettings(loss=old.loss, strides=each) for each in (strides, old.strides))
    anchors = list(usual.anchors)
    for was, now in _followed(old.strides, usual.strides).items():
        if old.anchors[was] != were_usual.anchors[was]:
            anchors[now] = old.anchors[was]
    return anchors


def _scale_names(settings: LossSettings) -> Sequence[int]:
    return settings.options.get("strides", [0])


def _followed(old: Sequence[Any], new: Sequence[Any]) -> dict[int, int]:
    """The new index of each old item: where it stands now, or where it was renamed."""
    places: dict[Any, list[int]] = {}
    for index, item in enumerate(new):
        places.setdefault(item, []).append(index)
    found = {index: places[item].pop(0) for index, item in enumerate(old) if places.get(item)}
    gone = [index for index in range(len(old)) if index not in found]
    fresh = sorted(index for indices in places.values() for index in indices)
    renamed = (
        zip(gone, fresh, strict=True) if len(gone) == len(fresh) else ((at, at) for at in {*gone} & {*fresh})
    )
    return found | dict(renamed)


def _with_old_prediction(result: Scene, move: _Move) -> tuple[Scene, list[str]]:
    """Every exact number that has a place keeps it. The rest are generated."""
    old = move.old
    kept = old.exact_prediction
    reordered = len(move.classes) == len(old.classes) and any(was != now for was, now in move.classes.items())
    if kept is None and reordered and old.recipe.source in ("near", "random"):  # whose noise goes by position
        kept = scene_prediction(old.replace(edits=()))
    if kept is None:
        return result, []
    scales = {was: now for was, now in move.scales.items() if old.grids[was] == result.grids[now]}
    if not scales:
        return result, ["The prediction did not fit the new grid, so a new one was generated."]
    filler = result.replace(recipe=Recipe()) if result.recipe.source == "model" else result
    prediction, copied = scene_prediction(filler), 0
    for was, now in scales.items():
        source, target = targets_of(old).parts(kept[was]), targets_of(result).parts(prediction[now])
        slots = min(old.boxes_in_cell(was), result.boxes_in_cell(now))
        scores = source.classes[:, :, :slots, list(move.classes)]
        target.classes[:, :, :slots, list(move.classes.values())] = scores
        copied += math.prod(source.classes[:, :, :slots].shape)  # a removed class's scores are no loss
        pairs = zip(
            [source.confidence, *source.box.values()], [target.confidence, *target.box.values()], strict=True
        )
        for values, place in pairs:
            if values.shape[3:] == place.shape[3:]:
                place[:, :, :slots] = values[:, :, :slots]
                copied += values[:, :, :slots].size
    notices = ["Part of the prediction had no place left."] * (copied < old.prediction_values)
    return result.with_prediction(prediction, packed=isinstance(old.prediction, str)), notices


def _moved_edit(edit: Edit, move: _Move) -> Edit | None:
    """To the cell that now covers its place in the picture."""
    scale = move.scales.get(edit.scale)
    if scale is None or edit.box >= move.new.boxes_in_cell(scale):
        return None
    row, column, xyxy = edit.row, edit.column, edit.xyxy and move.stretched(edit.xyxy)
    if move.old.grids[edit.scale] != move.new.grids[scale]:
        width, height = move.old.cell_sizes[edit.scale]
        cell = move.stretched([column * width, row * height, (column + 1) * width, (row + 1) * height])
        row, column = np.ravel(move.new.family.grids(move.new)[scale].centre_cells(xyxy or cell)).tolist()
    scores = {move.classes[index]: score for index, score in edit.scores.items() if index in move.classes}
    is_empty = not (xyxy or scores) and edit.confidence is None
    return None if is_empty else edit.replace(scale=scale, row=row, column=column, xyxy=xyxy, scores=scores)


def _fitted(width: int, height: int, longest: int) -> tuple[int, int]:
    factor = longest / max(width, height)
    return max(1, round(width * factor)), max(1, round(height * factor))


def _count(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"
