"""A mistake to plant, for a class to find."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from yolo_viz.checks.encoder.diagnosis import Diagnosis, check_in_full, encode_target, visible_slips
from yolo_viz.checks.encoder.mistakes import MISTAKES
from yolo_viz.checks.encoder.setup import Setup
from yolo_viz.layouts.layout import Layout
from yolo_viz.scene.model import Scene

_OPENING = ("corner-as-centre", "rows-cols-swapped")  # plain to see
_CHOICES = 4


class Round(NamedTuple):
    """All lists are of codes."""

    showing: list[str]  # the mistakes that change this scene's tensor
    answers: list[str]  # those that the planted tensor has. Empty if it is correct
    choices: list[str]  # the answers, among mistakes that do not explain the tensor
    diagnosis: Diagnosis


def plant(scene: Scene, layout: Layout, chosen: Sequence[str], number: int) -> Round:
    """With the chosen mistakes, or else that round's. Everyone gets the same rounds in the same order."""
    setup = Setup(scene, layout)
    order = dict.fromkeys([*_OPENING, *random.Random(0).sample(list(MISTAKES), len(MISTAKES))])
    showing = [code for code in order if visible_slips(setup, code)]
    planted = [code for code in chosen if code in showing]
    if showing and not chosen:
        planted = [showing[number % len(showing)]]
    diagnosis = check_in_full(scene, encode_target(scene, layout, planted), layout)

    fitting = [diagnosis.mistakes, *diagnosis.alternatives] if diagnosis.causes else [planted]
    answers = next((codes for codes in fitting if set(codes) <= set(planted)), planted)
    others = [code for code in showing if not any(code in codes for codes in [planted, *fitting])]
    rng = random.Random(number)
    choices = [*answers, *rng.sample(others, len(others))][:_CHOICES]
    return Round(showing, answers, rng.sample(choices, len(choices)), diagnosis)
