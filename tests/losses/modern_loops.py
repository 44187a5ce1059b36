"""YOLOv3, YOLOv5 and YOLOv8 again, as plain loops that share nothing with the product.

Each returns the unweighted terms and every object's slots. Assignments, targets and α are read from `held`,
so leaving that fixed while `prediction` is nudged gives the gradient.
"""

import math
from collections import Counter
from fractions import Fraction

import numpy as np

from tests.losses.plain_loops import clip, overlap

E = 1e-7


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def bce(z, t):
    return np.logaddexp(0, z) - t * z


def centred(x0, y0, x1, y1):
    return (x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0


def ciou(box, held_box, true, extra=0.0):
    def parts(x, y, w, h):
        gx, gy, gw, gh = true
        across = max(0, min(x + w / 2, gx + gw / 2) - max(x - w / 2, gx - gw / 2))
        down = max(0, min(y + h / 2, gy + gh / 2) - max(y - h / 2, gy - gh / 2))
        iou = across * down / (w * (h + extra) + gw * (gh + extra) - across * down + E)
        wide = max(x + w / 2, gx + gw / 2) - min(x - w / 2, gx - gw / 2)
        high = max(y + h / 2, gy + gh / 2) - min(y - h / 2, gy - gh / 2)
        v = 4 / math.pi**2 * (math.atan(gw / (gh + extra)) - math.atan(w / (h + extra))) ** 2
        return iou, ((x - gx) ** 2 + (y - gy) ** 2) / (wide**2 + high**2 + E), v

    (iou, distance, v), (held_iou, _, held_v) = parts(*box), parts(*held_box)
    return iou - distance - held_v / (1 - held_iou + held_v + E) * v


def v3(scene, prediction, held):
    truth = [centred(*box.xyxy) for box in scene.boxes]
    anchors = [(scale, a) for scale, sizes in enumerate(scene.anchors) for a in range(len(sizes))]
    owner, wanted = {}, {}
    for n, (gx, gy, gw, gh) in enumerate(truth):
        fits = [overlap((0, 0, gw, gh), (0, 0, *scene.anchors[scale][a])) for scale, a in anchors]
        scale, a = anchors[fits.index(max(fits))]
        s, (rows, columns) = scene.strides[scale], scene.grids[scale]
        slot = scale, clip(math.floor(gy / s), rows), clip(math.floor(gx / s), columns), a
        owner[slot] = n
        wanted.setdefault(slot, set()).add(scene.boxes[n].class_index)
    terms = Counter()
    for scale, s in enumerate(scene.strides):
        for row, column, a in np.ndindex(prediction[scale].shape[:3]):
            *classes, confidence, tx, ty, tw, th = prediction[scale][row, column, a]
            (aw, ah), slot = scene.anchors[scale][a], (scale, row, column, a)
            if slot in owner:
                gx, gy, gw, gh = truth[owner[slot]]
                m = max(1, 2 - gw * gh / (scene.width * scene.height))
                x, y = np.clip([gx / s - column, gy / s - row], 0, 1)
                terms["xy"] += m * (bce(tx, x) + bce(ty, y))
                terms["wh"] += m / 2 * ((tw - math.log(gw / aw)) ** 2 + (th - math.log(gh / ah)) ** 2)
                terms["object"] += bce(confidence, 1)
                terms["class"] += sum(bce(z, k in wanted[slot]) for k, z in enumerate(classes))
                continue
            tx, ty, tw, th = held[scale][row, column, a, -4:]
            box = (column + sigmoid(tx)) * s, (row + sigmoid(ty)) * s, aw * math.exp(tw), ah * math.exp(th)
            if not any(overlap(box, true) > scene.ignore_threshold for true in truth):
                terms["noobject"] += bce(confidence, 0)
    return terms, [[slot for slot in owner if owner[slot] == n] for n in range(len(truth))]


def v5_matches(scene, scale):
    s, (rows, columns), half = scene.strides[scale], scene.grids[scale], Fraction(1, 2)
    for step_x, step_y in [(0, 0), (-half, 0), (0, -half), (half, 0), (0, half)]:
        for n, box in enumerate(scene.boxes):
            gx, gy, gw, gh = centred(*map(Fraction, box.xyxy))
            x, y = gx / s, gy / s
            tested = {(-half, 0): x, (0, -half): y, (half, 0): columns - x, (0, half): rows - y}
            u = tested.get((step_x, step_y))
            if u is not None and not (u > 1 and u % 1 < half):
                continue
            for a, (aw, ah) in enumerate(scene.anchors[scale]):
                if max(gw / aw, aw / gw, gh / ah, ah / gh) < scene.anchor_threshold:
                    yield n, (clip(math.floor(y + step_y), rows), clip(math.floor(x + step_x), columns), a)


def v5(scene, prediction, held):
    terms, slots = Counter(), [set() for _ in scene.boxes]
    balances = [4, 1, 0.4] if len(scene.strides) == 3 else [4, 1, 0.25, 0.06]
    for scale, s in enumerate(scene.strides):
        matches, target = list(v5_matches(scene, scale)), np.zeros(prediction[scale].shape[:3])
        for n, (row, column, a) in matches:
            (aw, ah), true = scene.anchors[scale][a], np.divide(centred(*scene.boxes[n].xyxy), s)
            box, held_box = (
                (column + x - 0.5, row + y - 0.5, aw / s * w**2, ah / s * h**2)
                for x, y, w, h in (2 * sigmoid(raw[scale][row, column, a, -4:]) for raw in (prediction, held))
            )
            terms["box"] += (1 - ciou(box, held_box, true)) / len(matches)
            target[row, column, a] = max(0, ciou(held_box, held_box, true))
            if len(scene.classes) > 1:
                wanted = np.arange(len(scene.classes)) == scene.boxes[n].class_index
                terms["class"] += bce(prediction[scale][row, column, a, :-5], wanted).mean() / len(matches)
            slots[n].add((scale, row, column, a))
        balance = balances[sorted(scene.strides).index(s)]
        terms["object"] += balance * bce(prediction[scale][..., -5], target).mean()
    return terms, slots


def v8_point(scene, raw, slot):
    """Its place and stride, its class logits, each side's log probabilities and distance, and its box."""
    scale, row, column, _ = slot
    s, values, classes = scene.strides[scale], raw[scale][row, column, 0], len(scene.classes)
    bins = values[classes:].reshape(4, -1)
    logs = bins - np.log(np.exp(bins).sum(axis=1, keepdims=True))
    left, top, right, bottom = d = (
        np.exp(logs) @ np.arange(scene.reg_max) if scene.reg_max > 1 else bins[:, 0]
    )
    x, y = (column + 0.5) * s, (row + 0.5) * s
    box = centred(x - left * s, y - top * s, x + right * s, y + bottom * s)
    return (x, y, s), values[:classes], logs, d, np.array(box)


def v8_targets(scene, held):
    """For each assigned point, its object and t."""
    grown = sorted(scene.strides)[:2][-1] if scene.switch_sides["small_boxes"] == "grown" else 0
    objects, u, a = range(len(scene.boxes)), Counter(), Counter()
    points = [(scale, *cell, 0) for scale, grid in enumerate(scene.grids) for cell in np.ndindex(grid)]
    for point in points:
        (x, y, _), logits, _, _, box = v8_point(scene, held, point)
        for n in objects:
            gx, gy, gw, gh = true = centred(*scene.boxes[n].xyxy)
            if abs(x - gx) < max(gw, grown) / 2 and abs(y - gy) < max(gh, grown) / 2:
                u[n, point] = max(0, ciou(box, box, true, E))
                a[n, point] = sigmoid(logits[scene.boxes[n].class_index]) ** 0.5 * u[n, point] ** 6

    def best(n, among, count):
        return sorted((p for p in sorted(among) if a[n, p] > 0), key=lambda p: -a[n, p])[:count]

    owner, picked = {}, [best(n, points, scene.topk) for n in objects]
    for point in points:
        if pickers := [n for n in objects if point in picked[n]]:
            owner[point] = max(objects, key=lambda n, p=point: u[n, p]) if len(pickers) > 1 else pickers[0]
    targets = {}
    for n in objects:
        kept = best(n, [point for point in owner if owner[point] == n], scene.topk_final)
        for point in kept:
            t = a[n, point] * max(u[n, p] for p in kept) / (max(a[n, p] for p in kept) + 1e-9)
            targets[point] = n, t
    return targets


def v8(scene, prediction, held):
    targets, classes, terms = v8_targets(scene, held), len(scene.classes), Counter()
    terms["class"] = sum(bce(raw[..., :classes], 0).sum() for raw in prediction)
    for point, (n, t) in targets.items():
        (x, y, s), logits, logs, distances, box = v8_point(scene, prediction, point)
        x0, y0, x1, y1 = corners = scene.boxes[n].xyxy
        held_box, true = v8_point(scene, held, point)[-1], np.array(centred(*corners))
        terms["class"] -= t * logits[scene.boxes[n].class_index]
        terms["box"] += t * (1 - ciou(box / s, held_box / s, true / s, E))
        for side, q in enumerate(np.array([x - x0, y - y0, x1 - x, y1 - y]) / s):
            if scene.reg_max == 1:
                terms["dfl"] += t / 4 * abs(distances[side] - q) * s / (scene.width, scene.height)[side % 2]
            else:
                q = min(max(q, 0), scene.reg_max - 1.01)
                i = math.floor(q)
                terms["dfl"] -= t / 4 * ((i + 1 - q) * logs[side, i] + (q - i) * logs[side, i + 1])
    divisor = max(1, sum(t for _, t in targets.values()))
    slots = [[point for point in targets if targets[point][0] == n] for n in range(len(scene.boxes))]
    return Counter({name: value / divisor for name, value in terms.items()}), slots
