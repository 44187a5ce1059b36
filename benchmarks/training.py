"""Training against its targets: `python -m benchmarks.training [NAME...] [--bccd PATH] [--raccoon PATH]`.

It runs those that are named, and each real set whose path is given. With neither, it runs the quick ones.
"""

import argparse
import itertools
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.report import report
from tests.training.drawn_sets import STYLES, write_set
from yolo_viz import Run, train
from yolo_viz.runtime.processes import start_child, tell_child
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.training.memory import memory_needed
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data

MODERN = ("v3", "v5", "v8")
SCRATCH = tempfile.TemporaryDirectory()
_numbers = itertools.count()


def new_folder() -> Path:
    return Path(SCRATCH.name, str(next(_numbers)))


def watched(settings: RunSettings, warm: bool, wanted: float) -> tuple[Run, float, float, float]:
    """A run in its own process, and the seconds to two points of a curve, to mAP `wanted` and to its end."""
    with start_child("yolo_viz.training.process") as process:
        time.sleep(10 if warm else 0)
        began, curve, reached = time.monotonic(), np.inf, np.inf
        run = Run.create(new_folder(), settings)
        tell_child(process, f"{run.folder}\n".encode())
        while process.poll() is None:
            time.sleep(0.1)
            status, seconds = run.status(), time.monotonic() - began
            curve = min(curve, seconds if status.step >= 2 else np.inf)
            reached = min(reached, seconds if (status.map50 or 0) >= wanted else np.inf)
    return run, curve, reached, time.monotonic() - began


def shapes() -> None:
    """Warm is Start on the page, whose queue has imported TensorFlow. Cold is the command line."""
    runs = []
    for start in ("warm", "cold"):
        run, curve, reached, end = watched(RunSettings(), start == "warm", 0.97)
        report(f"{start} start to a moving curve", curve, "s", at_most=6)
        report(
            f"{start} start to mAP@0.5 of 0.97, on 64 held-out pictures",
            reached,
            "s",
            at_most=5 if start == "warm" else 20,
        )
        report(f"{start} start to the end of 600 steps, scored and saved", end, "s")
        runs.append(run)
    report("shapes, 600 steps: mAP@0.5 on 500 held-out pictures", runs[0].status().map50, at_least=0.97)
    first, second = (run.history()["total"].values for run in runs)
    report("one seed in two processes: steps whose loss differs", (first != second).sum(), at_most=0)


def bare_images_per_second(settings: RunSettings) -> float:
    """The same network, loss, decay, optimiser and pictures, with nothing measured, scored or written."""
    import tensorflow as tf

    from yolo_viz import compute_loss
    from yolo_viz.networks.build import build_network
    from yolo_viz.training.data import shapes_data
    from yolo_viz.training.optimisers import BUILDERS

    data = shapes_data(settings)
    size = data.input_size(settings.network)
    model = build_network(settings.network, data.loss, size, data.stride)
    optimiser = BUILDERS[settings.optimiser]()
    optimiser.build(model.trainable_variables)

    @tf.function(autograph=False)
    def step(pictures, labels):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(compute_loss(data.loss, labels, model(pictures, training=True)).total)
            kernels = [weights.value for weights in model.trainable_variables if weights.name == "kernel"]
            loss += settings.weight_decay * tf.add_n(list(map(tf.nn.l2_loss, kernels)))
        optimiser.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)

    def batch(number):
        pictures, labels = data.training_batch(0, number, settings.batch, size)
        return pictures, np.pad(labels, [(0, 0), (0, 4 - labels.shape[1]), (0, 0)])

    step(*batch(0))
    began = time.monotonic()
    with ThreadPoolExecutor(1) as loader:
        for pictures, labels in loader.map(batch, range(settings.steps)):
            step(pictures, labels)
    return settings.steps * settings.batch / (time.monotonic() - began)


def overhead() -> None:
    """In turns, since the machine's own speed drifts by more than reporting costs."""
    start_for_networks()
    rounds = [
        (train(new_folder()).status().images_per_second, bare_images_per_second(RunSettings()))
        for _ in range(5)
    ]
    ours, bare = np.transpose(rounds)
    shares = 100 * ours / bare
    report("a whole run, with its history, snapshots and checkpoints", np.median(ours), "img/s")
    report("a bare loop", np.median(bare), "img/s")
    report("a whole run against a bare loop: median of 5 rounds", np.median(shares), "%", at_least=90)
    report("  the worst round", shares.min(), "%")
    report("  the best round", shares.max(), "%")


def v4() -> None:
    run, _, _, end = watched(RunSettings(loss="v4-tiny"), warm=False, wanted=0.95)
    report("v4-tiny on shapes, 600 steps: mAP@0.5", run.status().map50, at_least=0.95)
    report("v4-tiny on shapes: cold start to the end", end, "s", at_most=60)


def modern() -> None:
    for loss in MODERN:
        run, _, reached, end = watched(RunSettings(loss=loss), warm=False, wanted=0.95)
        report(f"{loss} on shapes, 600 steps: mAP@0.5", run.status().map50, at_least=0.95)
        report(f"{loss} on shapes: cold start to a live mAP@0.5 of 0.95", reached, "s", at_most=45)
        report(f"{loss} on shapes: cold start to the end", end, "s", at_most=45)


def modern_on_drawn_sets() -> None:
    """These sets share no code with the generated shapes. 35 s of training leaves 10 for the rest."""
    for name, style in STYLES.items():
        pictures = write_set(new_folder(), style, {"": 250})
        for loss in MODERN:
            run = train(new_folder(), pictures, loss=loss, seconds=35)
            report(f"250 drawn pictures, {name}, {loss}: mAP@0.5 in 35 s", run.status().map50, at_least=0.95)


def memory() -> None:
    """The queue refuses a run by its estimate, so that must not be below the truth."""
    for fields in (
        {"network": "nilboy", "batch": 24},
        {"network": "csp", "batch": 32},
        {"loss": "v8", "batch": 512},
        {"loss": "v8", "network": "resnet18", "batch": 128},
    ):
        settings = RunSettings(steps=3, **fields)
        fixed, each = memory_needed(settings, load_data(settings))
        with start_child(
            "yolo_viz.training.process", str(Run.create(new_folder(), settings).folder)
        ) as child:
            peak, process = 0, psutil.Process(child.pid)
            while child.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.01)
        report(f"{fields}: peak memory", peak / 2**20, "MB", at_most=(fixed + each * settings.batch) // 2**20)


def nilboy_against_paper() -> None:
    variants = {
        "v1-paper": {},
        "v1-nilboy": {"loss": "v1-nilboy"},
        "v1-nilboy with the IoU target held": {"loss": "v1-nilboy", "switches": {"iou_gradient": "paper"}},
    }
    for name, settings in variants.items():
        scores = train(new_folder(), **settings).snapshot(600).evaluation
        report(f"{name}: mAP@0.5", scores.map50)
        report(f"{name}: mAP@0.75", scores.map75)
        report(f"{name}: recall at a score of 0.25", sum(scores.right_scores[5:]) / scores.true_boxes)


def drawn_sets() -> None:
    for name, style in STYLES.items():
        run = train(new_folder(), write_set(new_folder(), style, {"": 250}))
        report(f"250 drawn pictures, {name}: mAP@0.5 in 800 steps", run.status().map50, at_least=0.9)


def captchas() -> None:
    for loss in ("v1-paper", "v4-tiny"):
        status = train(new_folder(), "captchas", loss=loss).status()
        report(f"captchas, {loss}: mAP@0.5 in {status.step} steps, {status.seconds:.0f} s", status.map50)


def originals() -> None:
    run = train(new_folder(), network="nilboy", loss="v1-nilboy", seconds=60)
    total = run.history()["total"].values
    report("nilboy from random weights", run.status().images_per_second, "img/s")
    report(
        f"nilboy: its loss after {len(total)} steps, over its first", total[-3:].mean() / total[0], at_most=1
    )
    status = train(new_folder(), network="csp").status()
    report("csp from random weights", status.images_per_second, "img/s")
    report(f"csp on shapes: mAP@0.5 in {status.step} steps", status.map50, at_least=0.9)


def bccd(path: str) -> None:
    scores = {
        loss: train(new_folder(), path, loss=loss, seconds=60).status().map50
        for loss in ("v1-paper", *MODERN)
    }
    for loss, score in scores.items():
        report(f"BCCD from scratch, {loss}, 60 s: mAP@0.5", score, at_least=0.6)
    report("BCCD from scratch, 60 s: the best of them", max(scores.values()), at_least=0.85)


def raccoon(path: str) -> None:
    status = train(new_folder(), path, network="resnet18", seconds=30).status()
    report("raccoon with the backbone, 30 s, features included: mAP@0.5", status.map50, at_least=0.78)


QUICK = {check.__name__: check for check in (shapes, overhead, v4, modern, nilboy_against_paper)}
SLOW = {check.__name__: check for check in (drawn_sets, modern_on_drawn_sets, memory, captchas, originals)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"quick: {', '.join(QUICK)}; minutes each: {', '.join(SLOW)}"
    )
    parser.add_argument("--bccd")
    parser.add_argument("--raccoon")
    arguments = parser.parse_args()
    if unknown := set(arguments.names).difference(QUICK, SLOW):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    for name in arguments.names or ([] if arguments.bccd or arguments.raccoon else QUICK):
        (QUICK | SLOW)[name]()
    if arguments.bccd:
        bccd(arguments.bccd)
    if arguments.raccoon:
        raccoon(arguments.raccoon)


if __name__ == "__main__":
    main()
