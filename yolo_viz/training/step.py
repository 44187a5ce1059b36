"""One step of training: predict, score with the loss that the heatmaps show, and move the weights."""

from collections.abc import Callable, Sequence

import keras
import numpy as np
import tensorflow as tf

from yolo_viz.families.settings import LossSettings
from yolo_viz.families.tensors.objective import compute_loss, logged_by_scale
from yolo_viz.networks.build import forward
from yolo_viz.training.devices import Placement
from yolo_viz.training.optimisers import BUILDERS
from yolo_viz.training.settings import RunSettings

# From random weights, YOLOv1's first gradients are thousands of times too long for SGD, and reach NaN within
# eight steps: its original always starts from a pretrained checkpoint. The other optimisers scale their own.
LONGEST_SGD_GRADIENT = 10.0
AVERAGED_SHARE = 0.1  # of the steps so far


class Trainer:
    """It moves `model`, and keeps `average` at that model's mean over the latest steps.

    The mean is what is scored and saved: it is free of the jitter that a high rate causes.
    """

    def __init__(
        self,
        model: keras.Model,
        average: keras.Model,
        loss: LossSettings,
        settings: RunSettings,
        placement: Placement,
    ) -> None:
        self.model, self.average, self.loss, self.settings = model, average, loss, settings
        self.strategy = placement.strategy
        with placement.scope():
            self.optimiser = BUILDERS[settings.optimiser]()
            if placement.policy == "mixed_float16":
                self.optimiser = keras.optimizers.LossScaleOptimizer(self.optimiser)
            self.optimiser.build(model.trainable_variables)
        self._names: list[str] = []
        self._graph: Callable[..., tf.Tensor] | None = None

    def step(self, inputs: Sequence[np.ndarray], labels: np.ndarray, rate: float) -> dict[str, float]:
        """Learn from one batch. Returns the loss before the move: its terms, its total, and any metrics."""
        if self._graph is None:
            self._graph = self._traced_for(inputs)
        values = self._graph(list(map(tf.constant, inputs)), tf.constant(labels), tf.constant(rate))
        return dict(zip(self._names, values.numpy().tolist(), strict=True))

    @property
    def state(self) -> list[keras.Variable]:
        """What a checkpoint keeps of the optimiser. Loss scaling is left out, so a run can change device."""
        return getattr(self.optimiser, "inner_optimizer", self.optimiser).variables

    def _traced_for(self, inputs: Sequence[np.ndarray]) -> Callable[..., tf.Tensor]:
        """One graph that takes pictures as bytes: converting and dispatching in Python cost 5% of a step."""
        return tf.function(self._step_on_all_replicas, autograph=False).get_concrete_function(
            [tf.TensorSpec(x.shape, x.dtype) for x in inputs],
            tf.TensorSpec((self.settings.batch, None, 5)),
            tf.TensorSpec(()),
        )

    def _step_on_all_replicas(self, inputs: list[tf.Tensor], labels: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
        self.optimiser.learning_rate.assign(rate)
        replicas = self.strategy.num_replicas_in_sync
        shares = self.strategy.experimental_distribute_values_from_function(
            lambda replica: [x[replica.replica_id_in_sync_group :: replicas] for x in (labels, *inputs)]
        )
        step = tf.autograph.experimental.do_not_convert(lambda share: self._step_on_replica(*share))
        values = self.strategy.reduce("SUM", self.strategy.run(step, (shares,)), axis=None)
        newest = 1 / tf.maximum(AVERAGED_SHARE * tf.cast(self.optimiser.iterations, tf.float32), 1)
        for mean, now in zip(self.average.weights, self.model.weights, strict=True):
            mean.value.assign_add(newest * (now.value - mean.value))
        return values

    def _step_on_replica(self, labels: tf.Tensor, *inputs: tf.Tensor) -> tf.Tensor:
        """All is weighted by this replica's share of the batch, so that replicas add up to the whole."""
        share = labels.shape[0] / self.settings.batch
        variables = self.model.trainable_variables
        with tf.GradientTape() as tape:
            predictions = forward(self.model, inputs, training=True)
            record = compute_loss(self.loss, labels, predictions)
            squares = [tf.nn.l2_loss(variable.value) for variable in variables if variable.name == "kernel"]
            weight_decay = self.settings.weight_decay * tf.add_n(squares)
            objective = self.optimiser.scale_loss(share * (tf.reduce_mean(record.total) + weight_decay))
        gradients = tape.gradient(objective, variables)
        if self.settings.optimiser == "momentum":
            gradients = self._clipped(gradients)
        self.optimiser.apply(gradients, variables)

        values = record.terms | {"total": record.total, "weight_decay": weight_decay}
        values |= logged_by_scale(self.loss, record)
        self._names = list(values)
        return share * tf.stack([tf.reduce_mean(value) for value in values.values()])

    def _clipped(self, gradients: list[tf.Tensor]) -> list[tf.Tensor]:
        """By the length of the whole batch's gradient. Keras's own option would measure each replica's."""
        whole = tf.distribute.get_replica_context().all_reduce("SUM", gradients)
        longest = self.optimiser.scale_loss(tf.constant(LONGEST_SGD_GRADIENT))
        factor = tf.minimum(longest / tf.linalg.global_norm(whole), 1.0)
        return [factor * gradient for gradient in gradients]
