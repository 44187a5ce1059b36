"""What to train, on what, and for how long. Free of TensorFlow.

`RunSettings()` is the class demonstration. A field that is left out takes the value that suits the network,
the data and the loss given with it, so a form finds its default rate as `RunSettings(network="csp").rate`.
Build from user input with `run_settings(...)`, which raises InputError.
"""

from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from yolo_viz import limits
from yolo_viz.families import LOSSES
from yolo_viz.families.family import Anchors, Family
from yolo_viz.families.settings import LossSettings
from yolo_viz.io.json_files import FieldError, validate
from yolo_viz.io.stored import Name, Stored
from yolo_viz.networks.catalogue import NETWORKS, Network
from yolo_viz.scene.model import Scene

VERSION = 1
MOST_STEPS = 10_000_000
MOST_SECONDS = 30 * 24 * 3600
LARGEST_BATCH = 1024
OPTIMISERS = {"adam": "Adam", "momentum": "SGD with momentum 0.9", "muon": "Muon"}
DATA = {
    "shapes": "Generated shapes",
    "captchas": "Generated captchas",
    "scene": "One scene, to overfit",
    "dataset": "A data set",
}
_CHOICES = {"network": [*NETWORKS], "data": [*DATA], "optimiser": [*OPTIMISERS], "loss": [*LOSSES]}
_STEPS = {"shapes": 600, "captchas": 800, "scene": 300, "dataset": 800}
_MOST_BY_DEFAULT = {"scene": 1, "dataset": 8}  # pictures in a batch: a set's are larger


def _network(fields: dict[str, Any]) -> Network:
    return NETWORKS[fields.get("network", "small")]


def _default_data(fields: dict[str, Any]) -> str:
    return "scene" if fields.get("scene") else "dataset" if fields.get("dataset") else "shapes"


def _default_loss(fields: dict[str, Any]) -> str:
    return _network(fields).families[0].default_loss


def _default_batch(fields: dict[str, Any]) -> int:
    return min(_network(fields).batch, _MOST_BY_DEFAULT.get(fields.get("data", ""), LARGEST_BATCH))


def _default_steps(fields: dict[str, Any]) -> int | None:
    return None if fields.get("seconds") else _STEPS[fields.get("data", "shapes")]


class RunSettings(Stored):
    """Stored with each run, with every default filled in."""

    version: int = VERSION
    network: Name = "small"  # a key of NETWORKS
    backbone: str | None = None  # a folder with resnet18's model.safetensors, in place of the download

    scene: Scene | None = None  # for data "scene": gives the picture, boxes, classes, grid and anchors
    dataset: str | None = None  # for data "dataset": a path for `read_dataset`, which must outlive the run
    label_copy: str | None = None  # which of `Dataset.copies` to read
    label_encoding: str | None = None
    images_folder: str | None = None  # where the set's pictures are, if apart from its labels
    folds: int | None = Field(None, ge=2, le=10)  # for a review: a model each, and the budget is for each
    data: Name = Field(default_factory=_default_data)  # a key of DATA

    loss: Name = Field(default_factory=_default_loss)
    weights: dict[Name, Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]] = {}  # as in LossSettings
    switches: dict[Name, Name] = {}
    anchors: Anchors | None = None  # for a family that has them, in pixels of a 224 x 224 picture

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
        changes = {"weights": self.weights, "switches": self.switches}
        loss = validate(LossSettings, {"loss": self.loss, **changes}, "loss")
        if not NETWORKS[self.network].serves(loss):
            suited = ", ".join(name for name, network in NETWORKS.items() if network.serves(loss))
            raise FieldError(["network"], f"'{self.network}' cannot serve {self.loss}; use one of {suited}")
        for source in ("scene", "dataset"):
            if (self.data == source) != (getattr(self, source) is not None):
                raise FieldError([source], f"is needed for data '{source}', and for no other")
        if self.anchors is not None and not self.family.has_anchors:
            raise FieldError(["anchors"], f"{self.loss} has none")
        if self.anchors is not None and len(self.anchors) != len(loss.strides):
            raise FieldError(["anchors"], f"{self.loss} needs a list for each of the strides {loss.strides}")
        if self.folds and not self.dataset:
            raise FieldError(["folds"], "only a data set has them")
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
