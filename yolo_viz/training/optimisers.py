"""The optimisers by name, and the schedule of their rate."""

import math
from functools import partial
from typing import Any

import keras
import tensorflow as tf

WARM_UP = 0.05  # of the budget
_SHORT_MEMORIES = {"beta_1": 0.8, "beta_2": 0.95}  # for short runs


def scheduled_rate(peak: float, progress: float) -> float:
    """A linear warm-up, then half a cosine down to zero."""
    return peak * min(0.02 + progress / WARM_UP, 1) * (1 + math.cos(math.pi * progress)) / 2


class Muon(keras.optimizers.Adam):
    """Adam, except that a hidden convolution moves equally far in every direction of its momentum.

    Rare patterns are then learnt as fast as common ones. Keras's own Muon leaves convolutions to Adam.
    """

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self._is_hidden = [
            each.ndim == 4 and each.shape[2] > 3 and not each.path.split("/")[-2].startswith("head")
            for each in variables
        ]

    def update_step(self, gradient: tf.Tensor, variable: Any, learning_rate: tf.Tensor) -> None:
        index = self._get_variable_index(variable)
        if not self._is_hidden[index]:
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self.beta_1 * self._momentums[index] + gradient
        self.assign(self._momentums[index], momentum)
        direction = _orthogonalised(tf.reshape(gradient + self.beta_1 * momentum, (-1, variable.shape[-1])))
        like_adam = 0.4 * math.sqrt(max(direction.shape))  # so that one rate suits both
        self.assign_sub(variable, learning_rate * like_adam * tf.reshape(direction, variable.shape))


def _orthogonalised(x: tf.Tensor) -> tf.Tensor:
    """The matrix with each singular value moved to about 1, by Keller Jordan's Newton-Schulz iteration."""
    x /= tf.norm(x) + 1e-7
    for _ in range(5):
        gram = tf.matmul(x, x, transpose_a=True)
        x = 3.4445 * x + x @ (-4.775 * gram + 2.0315 * gram @ gram)
    return x


BUILDERS = {
    "adam": partial(keras.optimizers.Adam, **_SHORT_MEMORIES),
    "momentum": partial(keras.optimizers.SGD, momentum=0.9),
    "muon": partial(Muon, **_SHORT_MEMORIES),
}
