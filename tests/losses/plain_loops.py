"""The losses again, as plain Python loops over docs/losses.md. They share nothing with the product.

`held` is the prediction that masks and constant targets are read from. Leaving it fixed while `prediction`
is nudged gives the gradient that the switches ask for.
"""

import itertools
import math
from fractions import Fraction

import numpy as np


def overlap(a, b, epsilon=0.0):
    (ax, ay, aw, ah), (bx, by, bw, bh) = a, b
    across = min(ax + aw / 2, bx + bw / 2) - max(ax - aw / 2, bx - bw / 2)
    down = min(ay + ah / 2, by + bh / 2) - max(ay - ah / 2, by - bh / 2)
    if across <= 0 or down <= 0:
        return 0.0
    return across * down / (aw * ah + bw * bh - across * down + epsilon)


def clip(index, cells):
    return min(max(index, 0), cells - 1)


def v1_terms(scene, prediction, held):
    S, B, C, W, H = scene.grid, scene.boxes_per_cell, len(scene.classes), scene.width, scene.height
    nilboy = {name: side == "nilboy" for name, side in scene.switch_sides.items()}

    def root(size):
        return (
            math.sqrt(min(1, max(0, size))) if nilboy["size_root"] else math.copysign(abs(size) ** 0.5, size)
        )

    def iou(values, row, column, box, true):
        x, y, w, h = values[row, column, C + B + 4 * box :][:4]
        return overlap(((column + x) * W / S, (row + y) * H / S, w * W, h * H), true, 1e-6)

    terms = dict.fromkeys(["class", "object", "noobject", "coord"], 0.0)
    taken, responsible_for = set(), []
    for label in scene.boxes:
        x0, y0, x1, y1 = map(Fraction, label.xyxy)
        row, column = clip(math.floor((y0 + y1) / 2 * S / H), S), clip(math.floor((x0 + x1) / 2 * S / W), S)
        if (row, column) in taken and not nilboy["shared_cell"]:
            continue
        taken.add((row, column))
        true = gx, gy, gw, gh = tuple(map(float, ((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0)))
        rows = range(clip(math.floor(y0 * S / H), S), clip(math.ceil(y1 * S / H) - 1, S) + 1)
        columns = range(clip(math.floor(x0 * S / W), S), clip(math.ceil(x1 * S / W) - 1, S) + 1)
        for cell in itertools.product(rows, columns) if nilboy["class_cells"] else [(row, column)]:
            terms["class"] += sum((prediction[cell][k] - (k == label.class_index)) ** 2 for k in range(C))
        ious = [iou(held, row, column, box, true) for box in range(B)]
        best = [box for box in range(B) if ious[box] == max(ious)]
        best = best if nilboy["ties"] else best[:1]
        responsible_for.append({(row, column, box) for box in best})
        for box in best:
            target = iou(prediction if nilboy["iou_gradient"] else held, row, column, box, true)
            terms["object"] += (prediction[row, column, C + box] - target) ** 2
            x, y, w, h = prediction[row, column, C + B + 4 * box :][:4]
            terms["coord"] += (column + x - gx * S / W) ** 2 + (row + y - gy * S / H) ** 2
            terms["coord"] += (root(w) - math.sqrt(gw / W)) ** 2 + (root(h) - math.sqrt(gh / H)) ** 2
    for spared in responsible_for if nilboy["noobject_count"] else [set().union(*responsible_for)]:
        for row, column, box in set(itertools.product(range(S), range(S), range(B))) - spared:
            terms["noobject"] += prediction[row, column, C + box] ** 2
    half = 0.5 if nilboy["half_factor"] else 1.0
    return {name: scene.term_weights[name] * half * value for name, value in terms.items()}


def sigmoid(logit):
    return 1 / (1 + math.exp(-logit))


def v4_terms(scene, predictions, helds):
    scales = [
        v4_scale(scene, *scale)
        for scale in zip(scene.strides, scene.anchors, predictions, helds, strict=True)
    ]
    return {
        name: weight * np.mean([one[name] for one in scales]) for name, weight in scene.term_weights.items()
    }


def v4_scale(scene, stride, anchors, prediction, held):
    rows, columns, A, _ = prediction.shape
    luoyi = {name: side == "luoyi" for name, side in scene.switch_sides.items()}

    def decoded(values, row, column, anchor):
        tx, ty, tw, th = values[row, column, anchor, -4:]
        w, h = anchors[anchor][0] / stride * math.exp(tw), anchors[anchor][1] / stride * math.exp(th)
        return column + sigmoid(tx), row + sigmoid(ty), w, h

    def shape_gap(box, true):
        return 4 / math.pi**2 * (math.atan(box[2] / box[3]) - math.atan(true[2] / true[3])) ** 2

    terms = dict.fromkeys(["boxes", "confidence", "unconfidence", "cls"], 0.0)
    background, taken = set(itertools.product(range(rows), range(columns), range(A))), set()
    for label in scene.boxes:
        x0, y0, x1, y1 = (Fraction(edge) / stride for edge in label.xyxy)
        row, column = clip(math.floor((y0 + y1) / 2), rows), clip(math.floor((x0 + x1) / 2), columns)
        if (row, column) in taken:
            continue
        taken.add((row, column))
        true = gx, gy, gw, gh = tuple(map(float, ((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0)))
        ious = [overlap(decoded(held, row, column, anchor), true) for anchor in range(A)]
        for anchor in range(A):
            liable = ious[anchor] >= scene.liable_threshold or ious[anchor] == max(ious)
            if liable or luoyi["idle_anchors"]:
                background.remove((row, column, anchor))
            if not liable:
                continue
            box = x, y, w, h = decoded(prediction, row, column, anchor)
            across = max(x + w / 2, gx + gw / 2) - min(x - w / 2, gx - gw / 2)
            down = max(y + h / 2, gy + gh / 2) - min(y - h / 2, gy - gh / 2)
            for_alpha = box if luoyi["alpha_gradient"] else decoded(held, row, column, anchor)
            alpha = shape_gap(for_alpha, true) and shape_gap(for_alpha, true) / (
                1 - overlap(for_alpha, true) + shape_gap(for_alpha, true)
            )
            ciou = 1 - overlap(box, true) + ((x - gx) ** 2 + (y - gy) ** 2) / (across**2 + down**2)
            terms["boxes"] += (2 - gw / columns * gh / rows) * (ciou + alpha * shape_gap(box, true))
            bare = (column + 0.5, row + 0.5, anchors[anchor][0] / stride, anchors[anchor][1] / stride)
            bugged = (gx, gy + (gw - gh) / 4, gw, (gw + gh) / 2)
            t = overlap(bare, bugged) if luoyi["confidence_target"] else ious[anchor]
            c, logits = sigmoid(prediction[row, column, anchor, -5]), prediction[row, column, anchor, :-5]
            terms["confidence"] -= t * math.log(c) + (1 - t) * math.log(1 - c)
            terms["cls"] -= logits[label.class_index] - math.log(sum(map(math.exp, logits)))
    terms["unconfidence"] = -sum(math.log(1 - sigmoid(prediction[place][-5])) for place in background)
    divisors = [len(taken), len(taken), len(background) / A, len(taken) * A]
    return {
        name: value / by if by else 0.0 for (name, value), by in zip(terms.items(), divisors, strict=True)
    }
