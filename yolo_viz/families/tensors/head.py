"""How a network's last layer starts, and becomes a prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from yolo_viz.families.settings import LossSettings


@dataclass(frozen=True)
class Head:
    """A family's `head.HEAD`. The layer itself is linear, with an output for each value of a cell."""

    starting_bias: Callable[[LossSettings, int], np.ndarray]  # for a scale, in the shape of one cell
    # Built-in Keras layers that follow it, on [batch, *prediction shape].
    finish: Callable[[Any, LossSettings], Any] = lambda x, _: x


def head_of(settings: LossSettings) -> Head:
    return settings.family.part("head", "HEAD")
