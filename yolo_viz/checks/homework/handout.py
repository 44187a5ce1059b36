"""Write the folder that students get. It holds inputs and their right results, and no code that solves."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz.checks.homework.assignment import FILE
from yolo_viz.checks.homework.examples import EXAMPLES
from yolo_viz.io.writing import new_folder
from yolo_viz.runtime.paths import ASSETS


def write_handout(path: Path) -> None:
    arrays: dict[str, Any] = {}
    for part, examples in EXAMPLES.items():
        for example in examples(np.random.default_rng(0)):
            for name, value in (*enumerate(example.arguments), ("result", example.result)):
                arrays[f"{part}/{example.about}/{name}"] = value
    with new_folder(path) as folder:
        for name in ("README.md", FILE, "selftest.py"):
            shutil.copyfile(ASSETS / "homework" / name, folder / name)
        np.savez_compressed(folder / "examples.npz", **arrays)
