"""YOLOv8, YOLOv5 and YOLOv3 with their gradients under XLA, at batch 16 with 20 objects.

v8 is set against Ultralytics on the same values, and the others against one elementwise pass over the
prediction, which is the least that a gradient of that size can cost. Contenders take turns.
"""

import argparse
import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy as np
import tensorflow as tf

from benchmarks.loss import inputs, ours
from benchmarks.report import report
from yolo_viz import LossSettings

Run = Callable[[], tuple[float, float]]  # computes once, and gives the seconds and the total
Arguments = tuple[tf.Tensor, list[tf.Tensor]]


def compiled(function: Callable[..., list[tf.Tensor]], arguments: Arguments) -> Run:
    graph = tf.function(function, jit_compile=True, autograph=False)

    def run() -> tuple[float, float]:
        start = time.perf_counter()
        total = float(graph(*arguments)[0])
        return time.perf_counter() - start, total

    return run


def with_gradient(settings: LossSettings, arguments: Arguments) -> Run:
    def step(labels: tf.Tensor, predictions: list[tf.Tensor]) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(predictions)
            total = ours(settings)(labels, predictions)
        return [total, *tape.gradient(total, predictions)]

    return compiled(step, arguments)


def one_pass(arguments: Arguments) -> Run:
    return compiled(lambda labels, scales: [labels[0, 0, 0], *map(tf.sigmoid, scales)], arguments)


@contextlib.contextmanager
def ultralytics(python: str, settings: LossSettings, arguments: Arguments) -> Iterator[Run]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(arrays := Path(folder) / "arrays.npz", arguments[0], *arguments[1])
        script = Path(__file__).with_name("ultralytics_peer.py")
        command = [python, "-I", str(script), str(arrays), str(settings.width), str(len(settings.classes))]
        environment = os.environ | {"YOLO_OFFLINE": "1", "YOLO_CONFIG_DIR": folder}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=folder, env=environment, **pipes) as peer:  # type: ignore[call-overload]

            def run() -> tuple[float, float]:
                print(file=peer.stdin, flush=True)
                return tuple(json.loads(next(line for line in peer.stdout if line.startswith("["))))

            yield run


def race(runs: list[Run], turns: int, calls: int = 5) -> list[float]:
    """Each one's median milliseconds. A turn's first call is not counted: it wakes the threads and caches."""
    times = [[[run()[0] for _ in range(calls)][1:] for run in runs] for _ in range(turns)]
    return (1000 * np.median(times, axis=(0, 2))).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.modern_losses", description=__doc__)
    parser.add_argument("--ultralytics", metavar="PYTHON", help="of an environment with ultralytics 8.4.190")
    parser.add_argument("--turns", type=int, default=6)
    options = parser.parse_args()
    for loss, side, classes, target in [
        ("v8", 640, 80, 2),
        ("v8", 224, 3, 3),
        ("v5", 640, 80, 1.4),
        ("v3", 640, 80, None),
    ]:
        settings = LossSettings(loss=loss, width=side, height=side, classes=list(range(classes)))
        arguments, name = inputs(settings), f"{loss}, {side} px, {classes} classes"
        runs = [with_gradient(settings, arguments), one_pass(arguments)]
        with contextlib.ExitStack() as stack:
            if loss == "v8" and options.ultralytics:
                runs.append(stack.enter_context(ultralytics(options.ultralytics, settings, arguments)))
                np.testing.assert_allclose(runs[0]()[1], runs[-1]()[1], rtol=1e-3)
            own, least, *peer = race(runs, options.turns)
        report(name, own, "ms")
        report("  over one elementwise pass", own / least, "x", at_most=None if loss == "v8" else target)
        for milliseconds in peer:
            report("  Ultralytics, with the same total", milliseconds, "ms")
            report("  times faster than Ultralytics", milliseconds / own, "x", at_least=target)


if __name__ == "__main__":
    main()
