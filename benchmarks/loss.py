"""Each loss with its gradient, at batch 16 with 20 objects, against a loop over images and objects."""

import os
import time
from collections.abc import Callable

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy as np
import tensorflow as tf

from benchmarks.report import report
from yolo_viz import LossSettings, compute_loss, example_scene

BATCH, OBJECTS = 16, 20
ORIGINAL_V4_MS = 24  # luoyi9340/yolo on the reference machine; its code is not ours to ship

Loss = Callable[[tf.Tensor, list[tf.Tensor]], tf.Tensor]


def looped_nilboy(labels: tf.Tensor, predictions: list[tf.Tensor]) -> tf.Tensor:
    """v1-nilboy at its defaults, built as the original is: whole-grid masks for one object at a time."""
    rows, columns = tf.range(7.0)[:, None, None], tf.range(7.0)[None, :, None]

    def one_object(prediction: tf.Tensor, label: tf.Tensor) -> tf.Tensor:
        x0, y0, x1, y1, k = tf.unstack(label)
        gx, gy, gw, gh = (x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0
        across = (columns >= tf.floor(x0 / 64)) & (columns < tf.math.ceil(x1 / 64))
        objects = tf.cast(across & (rows >= tf.floor(y0 / 64)) & (rows < tf.math.ceil(y1 / 64)), tf.float32)
        response = tf.cast((columns == tf.floor(gx / 64)) & (rows == tf.floor(gy / 64)), tf.float32)
        p, c = prediction[..., :20], prediction[..., 20:22]
        x, y, w, h = tf.unstack(tf.reshape(prediction[..., 22:], [7, 7, 2, 4]), axis=-1)
        x, y, w, h = (columns + x) * 64, (rows + y) * 64, w * 448, h * 448
        wide = tf.nn.relu(tf.minimum(x + w / 2, x1) - tf.maximum(x - w / 2, x0))
        high = tf.nn.relu(tf.minimum(y + h / 2, y1) - tf.maximum(y - h / 2, y0))
        iou = wide * high / (w * h + gw * gh - wide * high + 1e-6) * response
        I = tf.cast(iou >= tf.reduce_max(iou, axis=-1, keepdims=True), tf.float32) * response
        root_w, root_h = (tf.sqrt(tf.minimum(448.0, tf.maximum(0.0, size))) for size in (w, h))
        centre = tf.nn.l2_loss(I * (x - gx) / 64) + tf.nn.l2_loss(I * (y - gy) / 64)
        size = tf.nn.l2_loss(I * (root_w - tf.sqrt(gw))) + tf.nn.l2_loss(I * (root_h - tf.sqrt(gh)))
        scores = tf.nn.l2_loss(objects * (p - tf.one_hot(tf.cast(k, tf.int32), 20))) + tf.nn.l2_loss(
            I * (c - iou)
        )
        return scores + 0.5 * tf.nn.l2_loss((1 - I) * c) + 5 * (centre + size / 448)

    def one_image(image: tf.Tensor, total: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        prediction, rows = predictions[0][image], labels[image]
        body = lambda index, total: (index + 1, total + one_object(prediction, rows[index]))  # noqa: E731
        return image + 1, tf.while_loop(
            lambda index, _: index < OBJECTS, body, (0, total), maximum_iterations=OBJECTS
        )[1]

    return (
        tf.while_loop(lambda image, _: image < BATCH, one_image, (0, 0.0), maximum_iterations=BATCH)[1]
        / BATCH
    )


def inputs(settings: LossSettings) -> tuple[tf.Tensor, list[tf.Tensor]]:
    random, image = np.random.default_rng(0), np.array([settings.width, settings.height])
    corner, size = random.uniform(0, 0.6, (BATCH, OBJECTS, 2)), random.uniform(0.1, 0.4, (BATCH, OBJECTS, 2))
    classes = random.integers(0, len(settings.classes), (BATCH, OBJECTS, 1))
    labels = np.concatenate([corner * image, (corner + size) * image, classes], axis=-1)
    predictions = [random.uniform(0.05, 0.95, (BATCH, *shape)) for shape in settings.prediction_shapes]
    return tf.constant(labels, tf.float32), [tf.constant(scale, tf.float32) for scale in predictions]


def timed(loss: Loss, settings: LossSettings, xla: bool) -> tuple[float, list[tf.Tensor]]:
    """Median milliseconds, and the loss and its gradient."""

    @tf.function(jit_compile=xla)
    def step(labels: tf.Tensor, predictions: list[tf.Tensor]) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(predictions)
            total = loss(labels, predictions)
        return [total, *tape.gradient(total, predictions)]

    arguments, times = inputs(settings), []
    for _ in range(60):
        start = time.perf_counter()
        result = step(*arguments)
        result[-1].numpy()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times[10:])), result


def ours(settings: LossSettings) -> Loss:
    return lambda labels, predictions: tf.reduce_mean(compute_loss(settings, labels, predictions).total)


def main() -> None:
    v1 = LossSettings(classes=list(range(20)))
    looped, expected = timed(looped_nilboy, v1, xla=False)
    report("v1 as a tf.while_loop over images and objects", looped, "ms")
    report("  the same loop under XLA", timed(looped_nilboy, v1, xla=True)[0], "ms")
    for xla in (False, True):
        name, (milliseconds, result) = f"v1-nilboy{' under XLA' * xla}", timed(ours(v1), v1, xla)
        for got, want in zip(result, expected, strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-4)
        report(name, milliseconds, "ms")
        report(f"{name}: times faster than the loop", looped / milliseconds, "x", at_least=20)
    for loss in ("v4-luoyi", "v4-tiny"):
        anchors = example_scene("luoyi-captcha-anchors").anchors
        v4 = LossSettings(loss=loss, width=480, height=180, classes=list(range(31)), anchors=anchors)
        for xla in (False, True):
            milliseconds = timed(ours(v4), v4, xla)[0]
            report(f"{loss}{' under XLA' * xla}", milliseconds, "ms", at_most=ORIGINAL_V4_MS / 4)


if __name__ == "__main__":
    main()
