"""Which of a set's boxes a loss cannot learn, by its family's own rule."""

from typing import NamedTuple

import numpy as np

from yolo_viz.datasets import limits
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.datasets.remembering import remembered
from yolo_viz.geometry import Grid

SIDE_STEP = 32
_BOXES_AT_ONCE = 20_000  # bounds the memory that a family's rule takes
_WITNESSES = 24  # pictures


class LostBoxes(NamedTuple):
    mask: np.ndarray  # [box]
    rivals: np.ndarray | None  # [box] the box that takes a lost one's place, if that is how it is lost
    reason: str = ""  # none for the bare grid


@remembered(8)
def lost_boxes(dataset: Dataset, setup: LossSetup) -> LostBoxes:
    mask, rivals = np.zeros(len(dataset.boxes), bool), np.arange(len(dataset.boxes))
    for boxes in batches(dataset):
        lost = lost_among(dataset, setup, boxes)
        mask[boxes], rivals[boxes] = lost.mask, boxes if lost.rivals is None else lost.rivals
    return LostBoxes(mask, None if lost.rivals is None else rivals, lost.reason)


def batches(dataset: Dataset) -> list[np.ndarray]:
    """The boxes that are trained on, which crowds are not, in runs of whole pictures. Never no run."""
    boxes = np.flatnonzero(~dataset.box_crowd)
    images = dataset.box_images[boxes]
    ends = set(images.searchsorted(images[::_BOXES_AT_ONCE]).tolist())
    return np.split(boxes, sorted(ends - {0}))


def lost_among(dataset: Dataset, setup: LossSetup, boxes: np.ndarray) -> LostBoxes:
    """For some boxes, by index. They must be all those of their pictures."""
    xyxy, images, sizes = dataset.boxes[boxes], dataset.box_images[boxes], dataset.box_image_sizes[boxes]
    if setup.is_bare_grid and setup.grid:
        # Stretching moves no centre to another cell, but its rounding could.
        keepers = boxes[Grid.stretched(setup.grid, sizes).keepers(xyxy, images)]
        return LostBoxes(keepers != boxes, keepers)
    from yolo_viz.families.targets import targets_of

    lost = targets_of(setup.settings).lost(setup.resize_of(sizes).apply(xyxy), images)
    return LostBoxes(
        lost.mask, None if lost.rivals is None else boxes[lost.rivals], f"{lost.reason} {lost.remedy}"
    )


@remembered(200)
def smallest_side(dataset: Dataset, setup: LossSetup) -> int | None:
    """The smallest input, in steps of 32 px, at which no box is lost."""
    runs, witnesses = batches(dataset), np.zeros(0, np.int64)
    for side in range(SIDE_STEP, limits.LARGEST_INPUT_TRIED + 1, SIDE_STEP):
        resized = setup.at(side)
        # Pictures that lost a box at a smaller size mostly do again, which saves going through the set.
        for boxes in (witnesses, *runs) if len(witnesses) else runs:
            images = dataset.box_images[boxes]
            if len(losing := images[lost_among(dataset, resized, boxes).mask]):
                if boxes is not witnesses:
                    witnesses = np.union1d(witnesses, boxes[np.isin(images, losing[:_WITNESSES])])
                break
        else:
            return side
    return None


def input_sizes(dataset: Dataset, setup: LossSetup) -> np.ndarray:
    """[box, 2] each box's width and height in the input's pixels."""
    return (dataset.boxes[:, 2:] - dataset.boxes[:, :2]) * setup.resize_of(dataset.box_image_sizes).scale
