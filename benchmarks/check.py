"""How quickly an encoder gets its verdict: `python -m benchmarks.check`."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.report import report
from yolo_viz import Scene, check_encoder, check_target, encode_target, fit_layouts

LAYOUT = "abeardear"
PAIR = ["corner-as-centre", "wh-swapped"]


def random_scene(objects: int, grid: int, classes: int) -> Scene:
    rng = np.random.default_rng(objects)
    corners = rng.uniform(0, (400, 280), (objects, 2))
    boxes = np.hstack([corners, corners + rng.uniform(10, 95, (objects, 2))]).tolist()
    return Scene.model_validate(
        {
            "width": 500,
            "height": 375,
            "grid": grid,
            "classes": list(range(classes)),
            "boxes": [{"xyxy": xyxy, "class": int(rng.integers(classes))} for xyxy in boxes],
        }
    )


def seconds(action: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


def run_command(folder: Path, mistakes: list[str]) -> None:
    arguments = ["check", "scene.json", "target.npy", "--layout", LAYOUT, "--json"]
    run = subprocess.run([sys.executable, "-m", "yolo_viz", *arguments], cwd=folder, capture_output=True)
    if json.loads(run.stdout)["mistakes"] != mistakes:
        raise SystemExit(f"expected {mistakes}, got {run.stdout[:200]!r}")


def main() -> None:
    scene = random_scene(20, 7, 20)
    right = encode_target(scene, LAYOUT)
    targets = {
        "correct": (right, []),
        "two mistakes": (encode_target(scene, LAYOUT, PAIR), PAIR),
        "unexplained": (right * 0.9, ["unexplained"]),
    }
    # The least that any script could take to read the same two files.
    baseline = seconds(partial(subprocess.run, [sys.executable, "-c", "import json, numpy"], check=True))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.json").write_text(scene.to_json())
        for what, (target, mistakes) in targets.items():
            np.save(folder / "target.npy", target)
            whole = seconds(partial(run_command, folder, mistakes))
            report(f"yolo-viz check, 20 objects, {what}", whole, "s", at_most=1)
            report("  against starting Python with NumPy", whole / baseline, "x")

    for objects, grid, classes in ((20, 7, 20), (200, 32, 80)):
        large = random_scene(objects, grid, classes)
        target = encode_target(large, LAYOUT, PAIR)
        size = f"{objects} objects, {grid}x{grid}, {classes} classes"
        report(f"check_target, {size}", 1000 * seconds(partial(verdict, large, target)), "ms", at_most=200)
        report(f"fit_layouts, {size}", 1000 * seconds(partial(fit_layouts, large, target)), "ms")
    faulty = partial(encode_target, layout=LAYOUT, mistakes=PAIR)
    report("check_encoder, two mistakes", 1000 * seconds(partial(probed, faulty, LAYOUT)), "ms", at_most=200)
    for mistakes in ([], ["anchors-wrong-unit"]):
        anchored = partial(encode_target, layout="keras-yolo3", mistakes=mistakes)
        taken = seconds(partial(probed, anchored, "keras-yolo3"))
        report(f"check_encoder, three scales, {' '.join(mistakes) or 'correct'}", 1000 * taken, "ms")


def probed(encode: Callable[..., object], layout: str) -> object:
    return check_encoder(encode, layout).verdict


def verdict(scene: Scene, target: np.ndarray) -> object:
    return check_target(scene, target, LAYOUT).to_fields()


if __name__ == "__main__":
    main()
