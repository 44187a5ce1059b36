"""The built-in set with faults in it. scripts/make_label_example.py generates it."""

import functools

from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.reading import read_dataset
from yolo_viz.runtime.paths import ASSETS

EXAMPLE = ASSETS / "faulty-shapes"


@functools.cache
def example_dataset() -> Dataset:
    return read_dataset(EXAMPLE)
