"""With a tenth of 500 generated pictures spoilt, how many lead the review's list, and how soon."""

import argparse
import json
import pickle
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.report import report
from tests.review.spoilt_sets import KINDS, write_spoilt_set
from yolo_viz import read_dataset, review_dataset
from yolo_viz.datasets import Dataset
from yolo_viz.review.predictions import CLASS, SCORE, Predictions
from yolo_viz.review.ranking import Review

PEER = Path(__file__).with_name("cleanlab_peer.py")


def leading(order: list[str], spoilt: dict[str, str]) -> float:
    """The percentage of the spoilt pictures that are among the first so many."""
    return 100 * len(set(list(dict.fromkeys(order))[: len(spoilt)]) & set(spoilt)) / len(spoilt)


def object_lab(python: str, dataset: Dataset, predictions: Predictions) -> tuple[list[list[str]], float]:
    """The pictures in ObjectLab's order, worst first, for each way of giving it the scores; and its seconds.

    Its thresholds suit scores near 1, so it also gets them scaled until the median of the best is 0.97.
    """
    found = [predictions.of_image(index) for index in range(len(dataset.keys))]
    usual = np.median([rows[0, SCORE] for rows in found if len(rows)])
    labels = [(image.boxes.tolist(), image.classes.tolist()) for image in dataset.images]
    classes = range(len(dataset.classes))
    versions = [
        [
            [(rows[rows[:, CLASS] == own, :5] * [1, 1, 1, 1, gain]).tolist() for own in classes]
            for rows in found
        ]
        for gain in (1, 0.97 / usual)
    ]
    answer = subprocess.run(
        [python, PEER], input=pickle.dumps((labels, versions)), stdout=subprocess.PIPE, check=True
    )
    qualities, seconds = json.loads(answer.stdout.splitlines()[-1])
    return [[dataset.keys[index] for index in np.argsort(each, kind="stable")] for each in qualities], seconds


def compare(kind: str, review: Review, spoilt: dict[str, str], cleanlab: str | None) -> None:
    ours = leading([finding.image for finding in review.findings], spoilt)
    report(f"{kind}: spoilt pictures that lead the list", ours, "%", at_least=90)
    if cleanlab:
        orders, seconds = object_lab(cleanlab, review.dataset, review.predictions)
        theirs = max(leading(order, spoilt) for order in orders)
        report(f"{kind}: the same by ObjectLab, from the same predictions", theirs, "%", at_most=ours)
        began = time.perf_counter()
        Review(review.dataset, review.predictions)
        report(f"{kind}: ObjectLab's time to rank, over ours", seconds / (time.perf_counter() - began), "x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cleanlab", help="the Python of an environment with cleanlab")
    parser.add_argument("--kind", action="append", choices=KINDS, help="by default, all")
    options = parser.parse_args()
    for kind in options.kind or KINDS:
        with tempfile.TemporaryDirectory() as folder:
            spoilt, _ = write_spoilt_set(Path(folder), kind, seed=1)
            began = time.perf_counter()
            review = review_dataset(read_dataset(folder))
            report(f"{kind}: review of 500 pictures", time.perf_counter() - began, "s", at_most=180)
            compare(kind, review, spoilt, options.cleanlab)


if __name__ == "__main__":
    main()
