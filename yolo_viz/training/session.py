"""A network with its data and optimiser: it can take a step, be scored, and be saved."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from yolo_viz.io.writing import replacing
from yolo_viz.networks.build import build_network, forward, layer_table
from yolo_viz.networks.resnet import load_backbone
from yolo_viz.training.data import Data
from yolo_viz.training.devices import Placement
from yolo_viz.training.features import FrozenFeatures
from yolo_viz.training.records import Plan
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.step import Trainer, scheduled_rate

Batch = tuple[Sequence[np.ndarray], np.ndarray]  # what the trained model takes, and the labels
_PIXELS_AT_ONCE = 1_000_000  # when scoring
_MOST_BATCHES_AHEAD, _BYTES_AHEAD = 16, 16_000_000


class Session:
    def __init__(self, settings: RunSettings, data: Data, placement: Placement) -> None:
        self.settings, self.data, self.placement = settings, data, placement
        self.size = data.input_size(settings.network)
        keras.utils.set_random_seed(settings.seed)
        with placement.scope():
            self.model = self._build()
        self.trained, self.features = self.model, None
        if settings.network == "resnet18":
            load_backbone(self.model, settings.backbone)
            self.trained = self.model.get_layer("head")
            self.features = FrozenFeatures(self.model.get_layer("backbone"), data, settings, self.size)
        self.trainer = Trainer(self.trained, data.loss, settings, placement)
        self._loader = ThreadPoolExecutor(1)
        self._coming: dict[int, Future[Batch]] = {}
        self._held_out: dict[range, Batch] = {}

    @property
    def plan(self) -> Plan:
        return Plan(
            loss=self.data.loss,
            input_size=self.size,
            resize=self.data.resize,
            layers=layer_table(self.model),
            data_summary=self.data.summary,
            labels_digest=self.data.labels_digest,
        )

    def step(self, step: int, progress: float) -> dict[str, float]:
        """Train on batch number `step`, while another thread makes the next few."""
        batch = self._coming.pop(step).result() if step in self._coming else self.training_batch(step)
        if step + 1 not in self._coming:
            # In bursts, because a step that starts while the loader is busy must wait for the GIL.
            ahead = min(max(_BYTES_AHEAD // sum(x.nbytes for x in batch[0]), 1), _MOST_BATCHES_AHEAD)
            steps = range(step + 1, step + 1 + ahead)
            self._coming = {later: self._loader.submit(self.training_batch, later) for later in steps}
        rate = scheduled_rate(self.settings.rate, progress)
        return self.trainer.step(*batch, rate) | {"rate": rate}

    def training_batch(self, step: int) -> Batch:
        if self.features:
            return self.features.training_batch(step)
        pictures, labels = self.data.training_batch(self.settings.seed, step, self.settings.batch, self.size)
        return [pictures], labels

    def predict_held_out(self, count: int, keep: bool) -> Iterator[tuple[list[np.ndarray], list[np.ndarray]]]:
        """For the first `count` held-out pictures, a few at a time: predictions by scale, and labels.

        `keep` holds the pictures, or their frozen features, in memory for the next time.
        """
        chunk = min(max(_PIXELS_AT_ONCE // (self.size[0] * self.size[1]), 8), 64)
        for start in range(0, count, chunk):
            indices = range(start, min(start + chunk, count))
            inputs, padded = batch = self._held_out.get(indices) or self._held_out_batch(indices)
            if keep:
                self._held_out[indices] = batch
            # Eager: a few calls take less time than tracing one graph.
            outputs = forward(self.trained, inputs, training=False)
            yield [scale.numpy() for scale in outputs], [rows[rows[:, 4] >= 0] for rows in padded]

    def _held_out_batch(self, indices: range) -> Batch:
        pictures, labels = self.data.held_out_batch(indices, self.size)
        return self.features.of(pictures) if self.features else [pictures], labels

    def save_checkpoint(self, path: Path, step: int, seconds: float) -> None:
        """All that a resume needs, in one file, so that it is whole or not there."""
        arrays = [variable.numpy() for variable in self._state]
        if not all(np.isfinite(array).all() for array in arrays):
            raise FloatingPointError(f"The weights became NaN or infinite at step {step}.")
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, *arrays, step=step, seconds=seconds)
            file.flush()
            os.fsync(file.fileno())

    def restore_checkpoint(self, path: Path) -> tuple[int, float]:
        with np.load(path) as saved:
            for index, variable in enumerate(self._state):
                variable.assign(saved[f"arr_{index}"])
            return int(saved["step"]), float(saved["seconds"])

    def save_model(self, path: Path) -> None:
        if self._portable is not self.model:
            self._portable.set_weights(self.model.get_weights())
        with replacing(path) as partial:
            self._portable.save(partial)

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)

    @cached_property
    def _portable(self) -> keras.Model:
        """The model in float32 and for one device, however it was trained."""
        if self.placement.policy == "float32" and len(self.placement.devices) == 1:
            return self.model
        with tf.device("/CPU:0"):
            return self._build()

    @property
    def _state(self) -> list[keras.Variable]:
        return [*self.trained.variables, *self.trainer.state]

    def _build(self) -> keras.Model:
        return build_network(self.settings.network, self.data.loss, self.size, self.data.stride)
