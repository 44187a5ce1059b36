"""A mistake to plant, for a class to find."""

import random

from yolo_viz.encoding.diagnosis import visible_slips
from yolo_viz.encoding.draft import Setup
from yolo_viz.encoding.layout import Layout
from yolo_viz.encoding.mistakes import MISTAKES
from yolo_viz.scene import Scene

_SEED = 21  # starts with two mistakes that are plain to see


def mistake_for_round(scene: Scene, layout: Layout, number: int) -> list[str]:
    """Rounds go through the mistakes that show on this scene, in an order that is the same for everyone."""
    setup = Setup(scene, layout)
    shuffled = random.Random(_SEED).sample(list(MISTAKES), len(MISTAKES))
    showing = [code for code in shuffled if visible_slips(setup, code)]
    return [showing[number % len(showing)]] if showing else []
