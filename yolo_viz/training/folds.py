"""Deal a set into folds, so that each picture is scored by a model that never saw it. Free of TensorFlow."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from yolo_viz.datasets import Dataset
from yolo_viz.training.lookalikes import lookalike_groups
from yolo_viz.training.runs import Run
from yolo_viz.training.splitting import UnusableSetError, wanted_boxes


def deal(dataset: Dataset, folds: int, seed: int) -> list[list[int]]:
    """Copies of a picture stay together, and each class is spread over the folds."""
    wanted = wanted_boxes(dataset)
    counts = np.bincount(dataset.box_classes[wanted], minlength=len(dataset.classes))
    rarest = np.full(len(dataset.keys), np.inf)  # by count, and then by index
    classes = dataset.box_classes[wanted]
    np.minimum.at(rarest, dataset.box_images[wanted], counts[classes] * len(counts) + classes)
    groups = lookalike_groups(dataset, _scored(dataset)) if wanted.any() else []
    Random(f"folds {seed}").shuffle(groups)
    groups.sort(key=lambda group: rarest[group].min())
    if len(groups) < folds or rarest[groups[folds - 1]].min() == np.inf:
        raise UnusableSetError(
            f"{dataset.source.name}: a review trains on at least {folds} different pictures with usable boxes"
        )
    dealt: list[list[int]] = [[] for _ in range(folds)]
    for group in groups:
        min(dealt, key=len).extend(group)
    return dealt


def holding_out(dataset: Dataset, fold: list[int]) -> Dataset:
    """The set with this fold as its val split, and all else as train. What was unfit stays so."""
    held = set(fold)
    splits: list[str | None] = ["val" if index in held else "train" for index in range(len(dataset.keys))]
    unfit = [one._replace(excused=False) for one in dataset.findings if one.image in dataset.unfit]
    return replace(dataset, splits=splits, findings=unfit)


def fold_file(run: Run, fold: int) -> Path:
    """Rows of x0, y0, x1, y1 in the picture's pixels, score, class and the picture's index."""
    return run.folder / f"fold-{fold}.npy"


def out_of_fold(run: Run) -> np.ndarray:
    """What a finished run saw, as the rows of `fold_file`."""
    return np.concatenate([np.load(fold_file(run, fold)) for fold in range(run.settings.folds or 0)])


def _scored(dataset: Dataset) -> list[int]:
    """A picture that was overlooked is worth scoring. A split that has no labels is not."""
    unfit = Counter(split for split, is_fit in zip(dataset.splits, dataset.fit, strict=True) if not is_fit)
    labelled = {split for split, count in Counter(dataset.splits).items() if 2 * unfit[split] <= count}
    return [index for index, split in enumerate(dataset.splits) if dataset.fit[index] or split in labelled]
