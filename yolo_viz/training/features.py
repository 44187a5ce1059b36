"""A frozen backbone costs thirty times what its head does, so its features are kept and used many times."""

import math
from functools import lru_cache
from random import Random

import keras
import numpy as np
import tensorflow as tf

from yolo_viz.networks.build import never_alone
from yolo_viz.networks.catalogue import Size
from yolo_viz.training.data import Data, padded_labels
from yolo_viz.training.settings import RunSettings

_CHUNK = 16  # pictures through the backbone at once
_USES = 8  # pictures trained on, for each new one that goes through the backbone
_VIEWS = 8  # augmented views of each picture of a small set, after which nothing new is computed
_KEPT_BYTES = 600 * 2**20


class FrozenFeatures:
    """Batches come from a pool that grows as training goes, so the first step does not wait for all of it."""

    def __init__(self, backbone: keras.Model, data: Data, settings: RunSettings, size: Size) -> None:
        self.data, self.settings, self.size = data, settings, size
        signature = [tf.TensorSpec(backbone.input.shape)]
        self._backbone = tf.function(lambda pictures: backbone(pictures), signature, autograph=False)
        self._chunk_size = min(_CHUNK, data.training_count or _CHUNK)
        chunk_bytes = self._chunk_size * sum(4 * math.prod(output.shape[1:]) for output in backbone.outputs)
        self._kept = max(_KEPT_BYTES // chunk_bytes, 1)
        enough = math.ceil((data.training_count or 0) * _VIEWS / self._chunk_size)
        self._most = enough if 0 < enough <= self._kept else None  # None: new chunks push out the oldest
        self._chunk = lru_cache(self._kept + self._kept // 4 + 1)(self._compute_chunk)

    def of(self, pictures: np.ndarray) -> list[np.ndarray]:
        scales = never_alone(self._backbone, [pictures.astype(np.float32)])
        return [np.asarray(scale, np.float32) for scale in scales]

    def training_batch(self, step: int) -> tuple[list[np.ndarray], np.ndarray]:
        end = 1 + step * self.settings.batch // (_USES * self._chunk_size)
        end = min(end, self._most or end)
        random = Random(f"features {self.settings.seed} {step}")
        picks = [
            (self._chunk(random.randrange(max(end - self._kept, 0), end)), random.randrange(self._chunk_size))
            for _ in range(self.settings.batch)
        ]
        by_picture = ([scale[index] for scale in scales] for (scales, _), index in picks)
        features = [np.stack(scale) for scale in zip(*by_picture, strict=True)]
        return features, padded_labels([labels[index] for (_, labels), index in picks])

    def _compute_chunk(self, number: int) -> tuple[list[np.ndarray], np.ndarray]:
        pictures, labels = self.data.training_batch(self.settings.seed, number, self._chunk_size, self.size)
        return self.of(pictures), labels
