"""The homework as a student might write it, from the handout alone."""

import numpy as np

S, B, C = 7, 2, 20


def encode(boxes, labels, width, height):
    target = np.zeros((S, S, 5 + C))
    for (x0, y0, x1, y1), label in zip(boxes, labels, strict=True):
        x, y = (x0 + x1) / 2 / width * S, (y0 + y1) / 2 / height * S
        column, row = min(int(x), S - 1), min(int(y), S - 1)
        if not target[row, column, 4]:
            target[row, column, :5] = x - column, y - row, (x1 - x0) / width, (y1 - y0) / height, 1
            target[row, column, 5 + label] = 1
    return target


def iou(a, b):
    sides = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
    shared = sides.clip(0).prod(-1)
    return shared / ((a[:, 2:] - a[:, :2]).prod(-1)[:, None] + (b[:, 2:] - b[:, :2]).prod(-1) - shared + 1e-9)


def corners(boxes):
    return np.hstack([boxes[:, :2] / S - boxes[:, 2:4] / 2, boxes[:, :2] / S + boxes[:, 2:4] / 2])


def loss(prediction, target):
    total = 0.0
    for place in np.ndindex(target.shape[:3]):
        boxes, truth = prediction[place][: 5 * B].reshape(B, 5), target[place]
        if not truth[4]:
            total += 0.5 * np.sum(boxes[:, 4] ** 2)
            continue
        fits = iou(corners(boxes), corners(truth[None]))[:, 0]
        best = fits.argmax()
        total += 5 * np.sum((boxes[best, :2] - truth[:2]) ** 2)
        total += 5 * np.sum((np.sqrt(np.abs(boxes[best, 2:4])) - np.sqrt(truth[2:4])) ** 2)
        total += (boxes[best, 4] - fits[best]) ** 2
        total += 0.5 * boxes[1 - best, 4] ** 2
        total += np.sum((prediction[place][5 * B :] - truth[5:]) ** 2)
    return total / len(target)


def nms(boxes, scores, labels, threshold):
    kept = []
    for index in np.argsort(-scores):
        rivals = [other for other in kept if labels[other] == labels[index]]
        if not (iou(boxes[[index]], boxes[rivals]) > threshold).any():
            kept.append(index)
    return kept
