"""The worker's time for a frame, for Compare and for descent, with no server or browser around it."""

import json
import statistics
import time
from typing import Any

from benchmarks.interactions import scene_of
from benchmarks.report import report
from yolo_viz import Scene
from yolo_viz.runtime.tensorflow_start import start_on_cpu
from yolo_viz.scene.examples import example_scenes


def main() -> None:
    start_on_cpu()
    from yolo_viz.worker import actions

    def median_ms(scene: Scene, repeats: int, **request: Any) -> float:
        line, times = json.dumps({"scene": scene.for_board(), **request}).encode(), []
        for _ in range(repeats + 1):
            start = time.perf_counter()
            actions.answer("frame", line)
            times.append(time.perf_counter() - start)
        return 1000 * statistics.median(times[1:])

    actions.prepare()
    for family, scene in {scene.family.name: scene for scene in reversed(example_scenes().values())}.items():
        report(f"a frame of the first {family} example", median_ms(scene, 100, view={"cell": [3, 3]}), "ms")
    for loss in ("v1-nilboy", "v4-tiny"):
        large, name = scene_of(200, 32, loss), f"{loss}, 200 boxes at 32x32"
        report(f"{name}: a frame", median_ms(large, 5), "ms")
        report(f"{name}: Compare", median_ms(large, 5, view={"mode": "compare"}), "ms", at_most=300)
        report(f"{name}: 100 steps of descent", 5 * median_ms(large, 2, steps=20) / 1000, "s", at_most=3)


if __name__ == "__main__":
    main()
