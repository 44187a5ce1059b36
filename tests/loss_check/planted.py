"""Losses with deviations planted at random, written object by object and apart from the rebuilt loss."""

import random
from dataclasses import dataclass
from importlib import import_module
from types import SimpleNamespace

import numpy as np

PAPER = {"xy": 5, "wh": 5, "object": 1, "noobject": 0.5, "other_box": 0.5, "class": 1}
PIXELS = 448
FLAGS = [
    "batch-summed",
    "no-root",
    "nan-on-negative-size",
    "iou-not-detached",
    "confidence-target-one",
    "other-box-iou",
    "noobject-all-cells",
    "overlap-ignored",
    "empty-image-free",
    "class-all-cells",
    "class-cross-entropy",
    "changes-input",
]
BOX_CODES = ["box-by-confidence", "box-always-first", "box-worst"]
IOU_CODES = ["iou-mixed-units", "iou-of-corners"]


def operations(framework):
    if framework == "numpy":
        return SimpleNamespace(
            of=np, sum=np.sum, log=np.log, hold=lambda v: v, like=np.asarray, plain=np.array
        )
    module = import_module(framework)
    if framework == "torch":
        like, plain = lambda v: module.tensor(np.float32(v)), lambda v: v.detach().numpy().astype(float)
        return SimpleNamespace(
            of=module, sum=module.sum, log=module.log, hold=module.detach, like=like, plain=plain
        )
    like, plain = lambda v: module.constant(np.float32(v)), lambda v: v.numpy().astype(float)
    return SimpleNamespace(
        of=module,
        sum=module.reduce_sum,
        log=module.math.log,
        hold=module.stop_gradient,
        like=like,
        plain=plain,
    )


@dataclass
class Planted:
    layout: dict
    codes: set
    weights: dict
    scale: float
    k: float
    iou_of_roots: bool
    softmax: bool
    epsilon: float

    def channels(self, tensor, block):
        blocks, count = self.layout[tensor]["channels"], self.layout["classes"]
        names = [name for name in blocks for _ in range(count if name == "classes" else 1)]
        return [index for index, name in enumerate(names) if name == block]

    def decoded(self, tensor, x, y, w, h, row, column):
        grid, units = self.layout["grid"], self.layout[tensor]
        per = {"cell": 1, "image": grid, "offset-image": grid, "pixels": grid / PIXELS}[units["xy"]]
        absolute = units["xy"] in ("image", "pixels")
        x, y = x * per - column * absolute, y * per - row * absolute
        if units["wh"] == "sqrt-image":
            return x, y, w * abs(w), h * abs(h)
        per = {"cell": grid, "image": 1, "pixels": PIXELS}[units["wh"]]
        return x, y, w / per, h / per

    def edges(self, box, row, column, honest=False):
        (x, y, w, h), grid, units = box, self.layout["grid"], self.layout["prediction"]
        if "iou-of-corners" in self.codes and not honest:
            per = {"cell": 1, "pixels": PIXELS / grid}.get(units["xy"], 1 / grid)
            absolute = units["xy"] in ("image", "pixels")
            side = {"cell": grid, "pixels": PIXELS}.get(units["wh"], 1)
            w, h = (abs(w) ** 0.5, abs(h) ** 0.5) if units["wh"] == "sqrt-image" else (w * side, h * side)
            return (x + column * absolute) * per, (y + row * absolute) * per, w, h
        if "iou-mixed-units" in self.codes and not honest:
            x, y = x * self.k, y * self.k
            w, h = (abs(w) ** 0.5, abs(h) ** 0.5) if self.iou_of_roots else (w, h)
        x, y = (x + column * honest) / grid, (y + row * honest) / grid
        return x - w / 2, y - h / 2, x + w / 2, y + h / 2

    def iou(self, a, b, of):
        width = of.minimum(a[2], b[2]) - of.maximum(a[0], b[0])
        height = of.minimum(a[3], b[3]) - of.maximum(a[1], b[1])
        shared = of.maximum(width, width * 0) * of.maximum(height, height * 0)
        areas = abs((a[2] - a[0]) * (a[3] - a[1])) + abs((b[2] - b[0]) * (b[3] - b[1]))
        return shared / (areas - shared + self.epsilon)

    def __call__(self, prediction, target):
        ops = operations(self.layout["framework"])
        total = sum(self.image(ops, prediction[n], ops.plain(target)[n]) for n in range(len(prediction)))
        if "changes-input" in self.codes:
            target[0, 0, 0, 0] += 1
        return self.scale * total / (1 if "batch-summed" in self.codes else len(prediction))

    def image(self, ops, output, label):
        has, weight, numbers = self.codes.__contains__, self.weights, ops.plain(output)
        occupied = label[..., self.channels("target", "conf")[0]] > 0
        if has("empty-image-free") and not occupied.any():
            return ops.sum(output) * 0
        slots = list(zip(*(self.channels("prediction", name) for name in "xywh"), strict=True))
        confs, classes = self.channels("prediction", "conf"), self.channels("prediction", "classes")
        where = [self.channels("target", name)[0] for name in "xywh"]
        truths = {(i, j): self.decoded("target", *label[i, j, where], i, j) for i, j in np.argwhere(occupied)}

        rows, columns = np.indices(occupied.shape)
        pays = np.ones((*occupied.shape, len(slots)))
        for b, slot in enumerate(slots if has("overlap-ignored") else []):
            box = self.decoded("prediction", *(numbers[..., c] for c in slot), rows, columns)
            for cell, truth in truths.items():
                fit = self.iou(self.edges(box, rows, columns, True), self.edges(truth, *cell, True), np)
                pays[fit >= 0.5, b] = 0
        factor = np.zeros(numbers.shape)
        factor[..., confs] = weight["noobject"] * pays
        factor[..., classes] = weight["class"] * has("class-all-cells")
        value = ops.sum(ops.like(factor * ~occupied[..., None]) * output**2)

        for (i, j), truth in truths.items():
            cell, truth = output[i, j], [ops.like(v) for v in truth]
            boxes = [self.decoded("prediction", *(cell[c] for c in slot), int(i), int(j)) for slot in slots]
            place = int(i), int(j)
            ious = [self.iou(self.edges(box, *place), self.edges(truth, *place), ops.of) for box in boxes]
            ious = ious if has("iou-not-detached") else [ops.hold(iou) for iou in ious]
            fits = [ops.plain(iou) for iou in ious]
            winner = np.argmin(fits) if has("box-worst") else np.argmax(fits)
            winner = np.argmax(numbers[i, j, confs]) if has("box-by-confidence") else winner
            winner = 0 if has("box-always-first") else winner
            for b, box in enumerate(boxes):
                c = cell[confs[b]]
                if b != winner:
                    aim = ious[b] if has("other-box-iou") else 0
                    value += weight["other_box"] * float(pays[i, j, b]) * (c - aim) ** 2
                    continue
                value += weight["xy"] * ((box[0] - truth[0]) ** 2 + (box[1] - truth[1]) ** 2)
                for side, true_side in zip(box[2:], truth[2:], strict=True):
                    if has("nan-on-negative-size") and ops.plain(side) < 0:
                        raise ValueError("math domain error")
                    if not has("no-root"):
                        side, true_side = (abs(side) + self.epsilon) ** 0.5, true_side**0.5
                    value += weight["wh"] * (side - true_side) ** 2
                value += weight["object"] * (c - (1 if has("confidence-target-one") else ious[b])) ** 2
                value += weight["noobject"] * c**2 * has("noobject-all-cells")
            index = self.channels("target", "class-index")
            true = int(
                label[i, j, index[0]] if index else label[i, j, self.channels("target", "classes")].argmax()
            )
            p = cell[classes[0] : classes[-1] + 1]
            if not has("class-cross-entropy"):
                value += weight["class"] * ops.sum((p - ops.like(np.eye(len(classes))[true])) ** 2)
            elif self.softmax:
                value += weight["class"] * (ops.log(ops.sum(ops.of.exp(p))) - p[true])
            else:
                value -= weight["class"] * ops.log(p[true] + self.epsilon)
        return value

    @property
    def findings(self):
        """The planted codes that change something."""
        codes, weight = set(self.codes), self.weights
        idle = {
            "no-root": not weight["wh"],
            "confidence-target-one": not weight["object"],
            "other-box-iou": not weight["other_box"],
            "noobject-all-cells": not weight["noobject"],
            "overlap-ignored": not weight["noobject"] and not weight["other_box"],
            "empty-image-free": not weight["noobject"]
            and not (weight["class"] and "class-all-cells" in codes),
            "class-all-cells": not weight["class"],
            "class-cross-entropy": not weight["class"],
            **dict.fromkeys(BOX_CODES, weight["other_box"] is None),
        }
        codes -= {code for code in idle if idle[code]}
        is_target = (weight["object"] and "confidence-target-one" not in codes) or "other-box-iou" in codes
        chooses = weight["other_box"] is not None and not codes & {"box-by-confidence", "box-always-first"}
        if not is_target or self.layout["framework"] == "numpy":
            codes.discard("iou-not-detached")
        if not is_target and not chooses:
            codes -= set(IOU_CODES)
        differ = any(weight[name] not in (PAPER[name], None) for name in PAPER if name != "other_box")
        named = {
            "scaled": self.scale != 1,
            "other-box-ignored": weight["other_box"] == 0,
            "weights-differ": differ or weight["other_box"] not in (0, 0.5, None),
        }
        return codes | {code for code in named if named[code]}


def plant(seed, framework="numpy"):
    rng = random.Random(seed)
    grid, boxes = rng.choice([2, 3, 4, 5, 7, 7, 9, 14]), rng.choice([1, 2, 2, 2, 3, 5])

    def tensor(groups):
        rng.shuffle(groups)
        return {
            "channels": " ".join(groups).split(),
            "xy": rng.choice(["cell", "cell", "image", "pixels", "offset-image"]),
            "wh": rng.choice(["image", "image", "cell", "pixels", "sqrt-image"]),
            "input_size": [PIXELS, PIXELS],
        }

    prediction = tensor(["classes", *["conf", rng.choice(["x y w h", "y x h w"])] * boxes])
    target = tensor(
        [rng.choice(["classes", "class-index"]), "conf", *["x y w h"] * rng.choice([1, boxes]), "unused"]
    )
    layout = {"prediction": prediction, "target": target, "grid": grid, "classes": rng.choice([2, 3, 20])}

    often = rng.choice([0.1, 0.3, 0.6])
    codes = {code for code in FLAGS if rng.random() < often}
    codes |= {rng.choice(group) for group in (BOX_CODES, IOU_CODES) if rng.random() < 1.5 * often}
    if prediction["xy"] == "pixels" and prediction["wh"] != "pixels":
        codes.discard("iou-of-corners")
    if framework == "tensorflow":
        codes.discard("changes-input")
    weights = dict(PAPER)
    for name in rng.sample(["xy", "wh", "object", "noobject", "class"], rng.choice([0, 0, 1, 2])):
        in_other_units = {"xy": [1 / grid**2, (PIXELS / grid) ** 2], "wh": [1 / PIXELS, PIXELS]}.get(name, [])
        weights[name] *= rng.choice([0, 0.2, 0.9, 2, 7, *in_other_units])
    weights["other_box"] = rng.choice([0.5, 0.5, 0, 1, 0.1]) if boxes > 1 else None
    roots = rng.random() < 0.4
    k = rng.choice([grid, 1 / grid, 0.5, 1 if roots else 2, grid ** rng.uniform(0.1, 1)])
    scale = rng.choice([1, 1, 0.5, 1 / 64, 30])
    return Planted(
        layout | {"framework": framework},
        codes,
        weights,
        scale,
        k,
        roots,
        rng.random() < 0.5,
        rng.choice([1e-12, 1e-6]),
    )


def assert_numbers(report, scale, weights):
    """Within 2%, and 0 and None exactly."""
    found, wanted = {"scale": report.scale, **report.weights}, {"scale": scale, **weights}
    assert found.keys() == wanted.keys()
    for name, number in wanted.items():
        assert abs(found[name] - number) <= 0.02 * number if number else found[name] == number, (name, found)
