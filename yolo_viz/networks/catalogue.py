"""The networks by name: whom each serves, how to train it, and what it costs. Free of TensorFlow."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter

from yolo_viz.errors import InputError
from yolo_viz.families import FAMILIES
from yolo_viz.families.family import Family
from yolo_viz.families.settings import LossSettings
from yolo_viz.io.stored import Stored
from yolo_viz.runtime.paths import ASSETS

Size = tuple[int, int]  # width and height
LAYER_TABLES = ASSETS / "models" / "layers.json"
COARSE_STRIDE = 32  # of the published networks' last map
_MEGABYTE = 2**20
_MOST_DENSE_OUTPUTS = 15_000


def _has_one_fixed_grid(loss: LossSettings) -> bool:
    return loss.family.grid_kind == "cells"


@dataclass(frozen=True)
class Network:
    title: str
    summary: str
    optimiser: str  # the default one
    rates: dict[str, float]  # the default peak learning rate for each optimiser
    batch: int
    weight_decay: float
    disk_bytes: int  # about the most that one run takes, while it replaces its checkpoint
    # Measured on a CPU, above TensorFlow's own: for weights and features, and for each pixel of a batch.
    memory_bytes: int
    memory_bytes_a_pixel: int
    serves: Callable[[LossSettings], bool] = lambda _: True
    needs: str = ""  # of a loss that it serves
    stride: int | None = None  # its pixels across a coarse cell. None: as many as the data needs
    side: int | None = None  # of its input, if that is the same for all data
    has_dense_head: bool = False
    is_heavy: bool = False  # wants a GPU: tens of images a second on two cores, and gigabytes of memory

    @property
    def families(self) -> list[Family]:
        """Those that it serves at their default settings."""
        return [family for family in FAMILIES.values() if self.serves(LossSettings(loss=family.default_loss))]

    def input_size(self, loss: LossSettings, wanted_stride: int) -> Size:
        stride = self.stride or wanted_stride
        if self.side:
            return self.side, self.side
        if _has_one_fixed_grid(loss):
            cells = (
                loss.grid if loss.grid < 14 else math.ceil(loss.grid / 2)
            )  # then the head reads a finer map
            return cells * stride, cells * stride
        shrink = max(loss.strides) / stride
        return math.ceil(loss.width / shrink), math.ceil(loss.height / shrink)

    def check_serves(self, loss: LossSettings) -> None:
        if not self.serves(loss):
            raise InputError(f"{self.title} needs {self.needs}; the small network serves any loss")
        if self.has_dense_head and loss.prediction_values > _MOST_DENSE_OUTPUTS:
            raise InputError(
                f"a fully connected head would need {loss.prediction_values:,} outputs; the limit is "
                f"{_MOST_DENSE_OUTPUTS:,}. Use the small network, a coarser grid or fewer classes"
            )


NETWORKS = {
    "small": Network(
        "Small, convolutional head",
        "A few convolutions on a small picture. Learns in seconds.",
        optimiser="muon", rates={"adam": 5e-3, "momentum": 5e-3, "muon": 2e-2}, batch=32, weight_decay=1e-5,
        disk_bytes=30 * _MEGABYTE, memory_bytes=200 * _MEGABYTE, memory_bytes_a_pixel=300,
    ),
    "small-fc": Network(
        "Small, fully connected head",
        "The same trunk with YOLOv1's dense head, which must learn each cell separately.",
        optimiser="adam", rates={"adam": 1e-3, "momentum": 3e-3, "muon": 3e-3}, batch=32, weight_decay=1e-5,
        disk_bytes=60 * _MEGABYTE, memory_bytes=300 * _MEGABYTE, memory_bytes_a_pixel=300,
        serves=_has_one_fixed_grid, needs="one grid of a fixed size", has_dense_head=True,
    ),
    "resnet18": Network(
        "Pretrained ResNet-18, frozen",
        "ImageNet features under a small head, for small sets of photographs. Fetches 47 MB on first use.",
        optimiser="muon", rates={"adam": 3e-3, "momentum": 3e-3, "muon": 1e-2}, batch=16, weight_decay=5e-5,
        disk_bytes=120 * _MEGABYTE, memory_bytes=1300 * _MEGABYTE, memory_bytes_a_pixel=100,
        stride=COARSE_STRIDE,
    ),
    "nilboy": Network(
        "YOLOv1-tiny (nilboy)",
        "The original: 448 px, and 45,089,374 parameters with its 20 classes. Wants a GPU.",
        optimiser="momentum", rates={"adam": 1e-4, "momentum": 1e-3, "muon": 1e-4}, batch=16,
        weight_decay=5e-4, disk_bytes=1700 * _MEGABYTE, memory_bytes=1500 * _MEGABYTE,
        memory_bytes_a_pixel=550, serves=_has_one_fixed_grid, needs="one grid of a fixed size", side=448,
        has_dense_head=True, is_heavy=True,
    ),
    "csp": Network(
        "YOLOv4-tiny (CSP)",
        "The original: 5,952,728 parameters with its 31 classes. Wants a GPU.",
        # Its author's rate, 0.0001, is too slow for runs this short.
        optimiser="adam", rates={"adam": 1e-3, "momentum": 1e-3, "muon": 3e-3}, batch=4, weight_decay=0.0,
        disk_bytes=250 * _MEGABYTE, memory_bytes=500 * _MEGABYTE, memory_bytes_a_pixel=1000,
        serves=lambda loss: loss.options.get("strides") == (32, 16), needs="the strides 32 and 16",
        stride=COARSE_STRIDE, is_heavy=True,
    ),
}  # fmt: skip


class Layer(Stored):
    name: str
    kind: str  # "Conv2D 3x3, stride 2"
    shape: tuple[int, ...]  # of its output for one image
    parameters: int


LayerTables = TypeAdapter(dict[str, tuple[Layer, ...]])


def default_layers(network: str, family: str) -> tuple[Layer, ...]:
    """A network's layers before any run: the originals at their own defaults, the others on shapes."""
    return LayerTables.validate_json(LAYER_TABLES.read_bytes()).get(f"{network}/{family}", ())
