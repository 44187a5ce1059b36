"""A network with its data and optimiser: it can take a step, be scored, and be saved."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from yolo_viz.detection.precision import Truth
from yolo_viz.errors import InputError
from yolo_viz.io.writing import replacing
from yolo_viz.networks.build import build_network, forward, layer_table
from yolo_viz.networks.resnet import load_backbone
from yolo_viz.training.data import Data
from yolo_viz.training.devices import Placement
from yolo_viz.training.features import FrozenFeatures
from yolo_viz.training.optimisers import scheduled_rate
from yolo_viz.training.records import Plan
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.step import Trainer

Batch = tuple[Sequence[np.ndarray], np.ndarray]  # what the trained model takes, and the labels
HeldOut = tuple[list[np.ndarray], list[Truth]]
_PIXELS_AT_ONCE = 1_000_000  # when scoring
_MOST_BATCHES_AHEAD, _BYTES_AHEAD = 16, 16_000_000


class Session:
    def __init__(self, settings: RunSettings, data: Data, placement: Placement) -> None:
        self.settings, self.data, self.placement = settings, data, placement
        self.size = data.input_size(settings.network)
        keras.utils.set_random_seed(settings.seed)
        with placement.scope():
            trained = self._build()
        with tf.device(placement.devices[0]):
            self.model = self._build()  # in float32 and for one device, however the other is trained
        self.model.set_weights(trained.get_weights())
        average, self.features = self.model, None
        if settings.network == "resnet18":
            load_backbone(self.model, settings.backbone)
            trained, average = trained.get_layer("head"), self.model.get_layer("head")
            self.features = FrozenFeatures(self.model.get_layer("backbone"), data, settings, self.size)
        self.trainer = Trainer(trained, average, data.loss, settings, placement)
        self._loader = ThreadPoolExecutor(1)
        self._coming: dict[int, Future[Batch]] = {}
        self._held_out: dict[range, HeldOut] = {}

    @property
    def plan(self) -> Plan:
        return Plan(
            loss=self.data.loss,
            input_size=self.size,
            resize=self.data.resize,
            layers=layer_table(self.model),
            data_summary=self.data.summary,
            labels_digest=self.data.labels_digest,
            pictures_digest=self.data.pictures_digest,
        )

    def rehearse(self) -> None:
        """Build and run the graphs once, and forget what that taught."""
        before = [variable.numpy() for variable in self._state]
        self.step(0, 0)
        next(self.predict_held_out(1, keep=False))
        for variable, value in zip(self._state, before, strict=True):
            variable.assign(value)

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

    def predict_held_out(self, count: int, keep: bool) -> Iterator[HeldOut]:
        """For the first `count` held-out pictures, a few at a time: predictions by scale, and the truth.

        `keep` holds the pictures, or their frozen features, in memory for the next time.
        """
        chunk = min(max(_PIXELS_AT_ONCE // (self.size[0] * self.size[1]), 8), 64)
        for start in range(0, count, chunk):
            indices = range(start, min(start + chunk, count))
            inputs, truths = batch = self._held_out.get(indices) or self._held_out_batch(indices)
            if keep:
                self._held_out[indices] = batch
            # Eager: a few calls take less time than tracing one graph.
            outputs = forward(self.trainer.average, inputs, training=False)
            yield [scale.numpy() for scale in outputs], truths

    def _held_out_batch(self, indices: range) -> HeldOut:
        pictures, truths = self.data.held_out_batch(indices, self.size)
        return self.features.of(pictures) if self.features else [pictures], truths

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
        try:
            with np.load(path) as saved:
                arrays = [saved[name] for name in saved if name.startswith("arr_")]
                if len(arrays) < len(self._state):  # the first release kept no average
                    arrays += arrays[: len(self.trainer.model.variables)]
                for variable, array in zip(self._state, arrays, strict=True):
                    variable.assign(array)
                return int(saved["step"]), float(saved["seconds"])
        except zipfile.BadZipFile, EOFError, KeyError, ValueError, OSError, TypeError:
            raise InputError(
                f"{path.name}: is damaged or another run's. Restore it, or delete it to start afresh"
            ) from None

    def save_model(self, path: Path) -> None:
        with replacing(path) as partial:
            self.model.save(partial)

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)

    @property
    def _state(self) -> list[keras.Variable]:
        return [*self.trainer.model.variables, *self.trainer.state, *self.trainer.average.variables]

    def _build(self) -> keras.Model:
        return build_network(self.settings.network, self.data.loss, self.size, self.data.stride)
