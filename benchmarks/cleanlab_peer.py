"""Run by benchmarks/review.py in cleanlab's own environment: ObjectLab's quality score for each picture."""

import json
import pickle
import sys
import time

import numpy as np
from cleanlab.object_detection.rank import get_label_quality_scores

written, versions = pickle.load(sys.stdin.buffer)
labels = [
    {"bboxes": np.array(boxes, np.float32).reshape(-1, 4), "labels": np.array(classes, int)}
    for boxes, classes in written
]
qualities = []
for version in versions:
    predictions = [np.empty(len(by_class), object) for by_class in version]
    for arrays, by_class in zip(predictions, version, strict=True):
        for index, rows in enumerate(by_class):
            arrays[index] = np.array(rows, np.float32).reshape(-1, 5)
            arrays[index][:, 4] = arrays[index][:, 4].clip(0, 1)
    began = time.perf_counter()
    qualities.append(get_label_quality_scores(labels, predictions, verbose=False).tolist())
    seconds = time.perf_counter() - began
print(json.dumps([qualities, seconds]))
