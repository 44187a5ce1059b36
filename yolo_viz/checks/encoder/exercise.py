"""A mistake to plant, for a class to find."""

import random
from collections.abc import Sequence

from yolo_viz.checks.encoder.diagnosis import Diagnosis, check_in_full, encode_target, visible_slips
from yolo_viz.checks.encoder.mistakes import MISTAKES
from yolo_viz.checks.encoder.setup import Setup
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene

_SEED = 21  # starts with two mistakes that are plain to see


def plant(scene: Scene, layout: Layout, chosen: Sequence[str], number: int) -> tuple[list[str], Diagnosis]:
    """The chosen mistakes, or else that round's; and the diagnosis of a tensor that has them."""
    planted = list(chosen) or mistake_for_round(scene, layout, number)
    return planted, check_in_full(scene, encode_target(scene, layout, planted), layout)


def mistake_for_round(scene: Scene, layout: Layout, number: int) -> list[str]:
    """Rounds go through the mistakes that show on this scene, in an order that is the same for everyone."""
    setup = Setup(scene, layout)
    shuffled = random.Random(_SEED).sample(list(MISTAKES), len(MISTAKES))
    showing = [code for code in shuffled if visible_slips(setup, code)]
    return [showing[number % len(showing)]] if showing else []
