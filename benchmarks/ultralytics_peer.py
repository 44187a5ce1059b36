"""Times Ultralytics' YOLOv8 loss on arrays from `modern_losses.py`. It runs in Ultralytics' environment.

For each line on standard input it computes the loss and its gradient once, and prints the seconds and total.
"""

import json
import sys
import time

import numpy as np
import torch
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import DetectionModel


def main(arrays: str, side: int, classes: int) -> None:
    labels, *outputs = map(torch.from_numpy, np.load(arrays).values())
    images, objects, _ = labels.shape
    corners = labels[..., :4].reshape(-1, 2, 2) / side
    batch = {
        "batch_idx": torch.arange(images).repeat_interleave(objects).float(),
        "cls": labels[..., 4].reshape(-1, 1),
        "bboxes": torch.cat([corners.mean(1), corners[:, 1] - corners[:, 0]], 1),
    }
    model = DetectionModel("yolov8n.yaml", nc=classes, verbose=False).train()
    model.args = get_cfg()
    criterion = model.init_criterion()
    # What its head returns, with our values: the scales already joined, channels first. As on our side no
    # network runs, whose freed memory would spare the loss its page faults.
    joined = torch.cat([output.flatten(1, 3) for output in outputs], 1).permute(0, 2, 1)
    leaves = {"scores": joined[:, :classes], "boxes": joined[:, classes:]}
    leaves = {name: values.contiguous().requires_grad_() for name, values in leaves.items()}
    prediction = {"feats": [torch.zeros(images, 1, *output.shape[1:3]) for output in outputs], **leaves}
    for _ in sys.stdin:
        start = time.perf_counter()
        total = criterion(prediction, batch)[0].sum()
        torch.autograd.grad(total, list(leaves.values()))
        print(json.dumps([time.perf_counter() - start, total.item() / images]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
