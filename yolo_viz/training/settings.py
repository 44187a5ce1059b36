"""What to train, on what, and for how long. Free of TensorFlow.

`RunSettings()` is the class demonstration. A field that is left out takes the value that suits the network,
the data and the loss given with it, so a form finds its default rate as `RunSettings(network="csp").rate`.
Build from user input with `run_settings(...)`, which raises InputError.
"""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from yolo_viz import limits
from yolo_viz.families.catalogue import LOSSES, V1, Family
from yolo_viz.families.settings import LossSettings, Name, Record, ScaleAnchors
from yolo_viz.io.json_files import FieldError, validate
from yolo_viz.scene.model import Scene

VERSION = 1
MOST_STEPS = 10_000_000
MOST_SECONDS = 30 * 24 * 3600
LARGEST_BATCH = 1024
MEGABYTE = 2**20
THRESHOLD = 0.2  # of the detections that are shown: a good YOLOv1 gives scores near 0.55, so 0.5 drops many
NMS_IOU = 0.45


class Network(NamedTuple):
    title: str
    summary: str
    families: tuple[str, ...]  # names of the loss families that it serves
    optimiser: str  # the default one
    rates: dict[str, float]  # default peak learning rate for each optimiser
    batch: int
    weight_decay: float
    disk_bytes: int  # about the most that one run takes, while it replaces its checkpoint
    heavy: bool  # wants a GPU: tens of images a second on two cores, and gigabytes of memory


NETWORKS = {
    "small": Network(
        "Small, convolutional head",
        "A few convolutions on a small picture. Learns in seconds.",
        ("v1", "v4"), "adam", {"adam": 5e-3, "momentum": 5e-3}, 32, 1e-5, 30 * MEGABYTE, heavy=False,
    ),
    "small-fc": Network(
        "Small, fully connected head",
        "The same trunk with YOLOv1's dense head, which must learn each cell separately.",
        ("v1",), "adam", {"adam": 1e-3, "momentum": 3e-3}, 32, 1e-5, 50 * MEGABYTE, heavy=False,
    ),
    "resnet18": Network(
        "Pretrained ResNet-18, frozen",
        "ImageNet features under a small head, for small sets of photographs. Fetches 47 MB on first use.",
        ("v1", "v4"), "adam", {"adam": 3e-3, "momentum": 3e-3}, 16, 5e-5, 120 * MEGABYTE, heavy=False,
    ),
    "nilboy": Network(
        "YOLOv1-tiny (nilboy)",
        "The original: 448 px, and 45,089,374 parameters with its 20 classes. Wants a GPU.",
        ("v1",), "momentum", {"adam": 1e-4, "momentum": 1e-3}, 16, 5e-4, 1300 * MEGABYTE, heavy=True,
    ),
    "csp": Network(
        "YOLOv4-tiny (CSP)",
        "The original: 5,952,728 parameters with its 31 classes. Wants a GPU.",
        ("v4",), "adam", {"adam": 1e-3, "momentum": 1e-3}, 4, 0.0, 200 * MEGABYTE, heavy=True,
    ),
}  # fmt: skip
DENSE_HEADS = ("small-fc", "nilboy")
OPTIMISERS = {"adam": "Adam", "momentum": "SGD with momentum 0.9"}
DATA = {
    "shapes": "Generated shapes",
    "captchas": "Generated captchas",
    "scene": "One scene, to overfit",
    "dataset": "A data set",
}
_CHOICES = {"network": [*NETWORKS], "data": [*DATA], "optimiser": [*OPTIMISERS], "loss": [*LOSSES]}
_STEPS = {"shapes": 600, "captchas": 800, "scene": 300, "dataset": 800}


def _network(fields: dict[str, Any]) -> Network:
    return NETWORKS[fields.get("network", "small")]


def _default_data(fields: dict[str, Any]) -> str:
    return "scene" if fields.get("scene") else "dataset" if fields.get("dataset") else "shapes"


def _default_loss(fields: dict[str, Any]) -> str:
    return "v1-paper" if V1.name in _network(fields).families else "v4-tiny"


def _default_batch(fields: dict[str, Any]) -> int:
    most = {"scene": 1, "dataset": 16}.get(
        fields.get("data", ""), LARGEST_BATCH
    )  # a set's pictures are larger
    return min(_network(fields).batch, most)


def _default_steps(fields: dict[str, Any]) -> int | None:
    return None if fields.get("seconds") else _STEPS[fields.get("data", "shapes")]


class RunSettings(Record):
    """Stored with each run, with every default filled in."""

    version: int = VERSION
    network: Name = "small"  # a key of NETWORKS
    backbone: str | None = None  # a folder with resnet18's model.safetensors, in place of the download

    scene: Scene | None = None  # for data "scene": gives the picture, boxes, classes, grid and anchors
    dataset: str | None = (
        None  # for data "dataset": a path that `read_dataset` takes; it must outlive the run
    )
    label_copy: str | None = None  # which of `Dataset.copies` to read
    data: Name = Field(default_factory=_default_data)  # a key of DATA

    loss: Name = Field(default_factory=_default_loss)
    weights: dict[Name, Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]] = {}  # as in LossSettings
    switches: dict[Name, Name] = {}
    # YOLOv4 only: [stride 32, stride 16][anchor] (w, h), in pixels of a 224 x 224 picture.
    anchors: tuple[ScaleAnchors, ScaleAnchors] | None = None

    optimiser: Name = Field(default_factory=lambda fields: _network(fields).optimiser)  # a key of OPTIMISERS
    rate: float = Field(
        default_factory=lambda fields: _network(fields).rates[fields.get("optimiser", "adam")], gt=0
    )
    weight_decay: float = Field(default_factory=lambda fields: _network(fields).weight_decay, ge=0, le=1)
    batch: int = Field(default_factory=_default_batch, ge=1, le=LARGEST_BATCH)
    seed: int = Field(0, ge=0, lt=2**32)
    # The budget: give one. With both, the run ends at whichever comes first. Seconds leave out the start-up.
    seconds: float | None = Field(None, gt=0, le=MOST_SECONDS)
    steps: int | None = Field(default_factory=_default_steps, ge=1, le=MOST_STEPS)

    @property
    def family(self) -> Family:
        return LOSSES[self.loss]

    def progress(self, step: int, seconds: float) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        shares = (step / self.steps if self.steps else 0, seconds / self.seconds if self.seconds else 0)
        return min(max(shares), 1.0)

    @field_validator("network", "data", "optimiser", "loss")
    @classmethod
    def _is_known(cls, name: str, field: ValidationInfo) -> str:
        known = _CHOICES[str(field.field_name)]
        if name not in known:
            raise ValueError(f"'{name[:40]}' is not one of {', '.join(known)}")
        return name

    @field_validator("version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version != VERSION:
            raise ValueError(f"this release reads version {VERSION}; upgrade yolo-viz to open it")
        return version

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        validate(
            LossSettings, {"loss": self.loss, "weights": self.weights, "switches": self.switches}, "loss"
        )
        if self.family.name not in NETWORKS[self.network].families:
            suited = ", ".join(name for name, each in NETWORKS.items() if self.family.name in each.families)
            raise FieldError(["network"], f"'{self.network}' cannot serve {self.loss}; use one of {suited}")
        for source in ("scene", "dataset"):
            if (self.data == source) != (getattr(self, source) is not None):
                raise FieldError([source], f"is needed for data '{source}', and for no other")
        if self.anchors and self.family is V1:
            raise FieldError(["anchors"], f"{self.loss} has none; they are for the YOLOv4 losses")
        if self.backbone and self.network != "resnet18":
            raise FieldError(["backbone"], "only resnet18 has one")
        if self.steps is None and self.seconds is None:
            raise FieldError(["steps"], "a budget is needed, in steps or in seconds")
        return self


def run_settings(**fields: Any) -> RunSettings:
    """Settings from user input. None stands for the default; a bad value raises InputError."""
    return validate(
        RunSettings, {name: value for name, value in fields.items() if value is not None}, "settings"
    )
