"""Which pictures of a data set are trained on, and which are held out to be scored."""

import math
from pathlib import PurePosixPath
from random import Random

import numpy as np

from yolo_viz.datasets import Dataset
from yolo_viz.datasets.sources import list_files
from yolo_viz.errors import InputError

HELD_OUT_SHARE = 0.2
MOST_HELD_OUT = 2000


class UnusableSetError(InputError):
    """The set can be read, but not trained on. Its audit says why."""


def wanted_boxes(dataset: Dataset) -> np.ndarray:
    """[box] those that a detector is trained on, and must find."""
    return dataset.fit[dataset.box_images] & ~dataset.box_crowd & ~dataset.box_difficult


def split_pictures(dataset: Dataset, seed: int) -> tuple[list[int], list[int], str]:
    """The pictures to train on, those to hold out in a seeded order, and which rule chose them."""
    box_counts = np.bincount(dataset.box_images[wanted_boxes(dataset)], minlength=len(dataset.keys))
    training, held_out, rule = _split(dataset, box_counts, seed)
    # Training on a copy of a held-out picture would flatter the score.
    is_copy = np.isin(dataset.digests, dataset.digests[held_out])
    unseen = [index for index in training if not is_copy[index]]
    if not box_counts[unseen].any():
        return training, held_out, f"{rule}, though the same pictures are trained on"
    return unseen, held_out, rule


def leaked_count(dataset: Dataset, training: list[int], held_out: list[int]) -> int:
    """How many pictures are not trained on only because they are copies of held-out ones."""
    copies = np.flatnonzero(dataset.fit & np.isin(dataset.digests, dataset.digests[held_out]))
    unused = set(copies.tolist()).difference(training, held_out)
    return sum(dataset.splits[index] not in ("val", "test") for index in unused)


def _split(dataset: Dataset, box_counts: np.ndarray, seed: int) -> tuple[list[int], list[int], str]:
    shuffled = Random(f"split {seed}").sample(range(len(dataset.keys)), len(dataset.keys))
    order = [index for index in shuffled if dataset.fit[index]]
    val, test = ([index for index in order if dataset.splits[index] == name] for name in ("val", "test"))
    training = [index for index in order if dataset.splits[index] not in ("val", "test")]
    # A split without labels, as in public contests, is neither background to learn nor a thing to score.
    val, test = (split if box_counts[split].any() else [] for split in (val, test))
    if val and test and _has_trainval_list(dataset):
        training, val = training + val, []
    if (val or test) and box_counts[training].any():
        return training, (val or test)[:MOST_HELD_OUT], f"the set's {'val' if val else 'test'} split"

    usable = training + val + test
    with_boxes = [index for index in usable if box_counts[index]]
    if len(with_boxes) < 2:
        raise UnusableSetError(
            f"{dataset.source.name}: training needs at least 2 pictures with usable boxes, one to hold out; "
            f"found {len(with_boxes)}. The Labels page and `yolo-viz audit` show why"
        )
    # Pictures with boxes and without are split apart, so that neither side can end up with no box.
    empty = [index for index in usable if not box_counts[index]]
    chosen = {
        *with_boxes[: math.ceil(HELD_OUT_SHARE * len(with_boxes))],
        *empty[: int(HELD_OUT_SHARE * len(empty))],
    }
    held_out = [index for index in order if index in chosen][:MOST_HELD_OUT]
    return sorted(set(usable).difference(held_out)), held_out, "chosen by the seed"


def _has_trainval_list(dataset: Dataset) -> bool:
    """Pascal VOC's way of saying that both train and val are for training, and test is for scoring."""
    return any(PurePosixPath(name).stem.lower() == "trainval" for name in list_files(dataset.files.root)[1])
