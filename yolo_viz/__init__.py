"""See and touch the YOLO loss and its label encoding. docs/reference.md describes these names."""

from importlib import import_module
from typing import Any

# Imported on first use: TensorFlow takes seconds, and `audit` and `check` never need it.
_HOMES = {
    "InputError": "errors",
    "LossSettings": "settings",
    "Box": "scene",
    "Scene": "scene",
    "load_scene": "scene",
    "example_scene": "examples",
    "evaluate": "evaluation",
    "descend": "evaluation",
    "loss_figure": "figures.exports",
    "loss_tensors": "figures.exports",
    "html_report": "figures.exports",
    "compute_loss": "losses.objective",
    "keras_loss": "losses.keras_loss",
    "read_dataset": "datasets.reading",
    "audit_dataset": "datasets.audit",
    "fit_anchors": "datasets.anchors",
    "Layout": "encoding.layout",
    "check_target": "encoding.diagnosis",
    "encode_target": "encoding.diagnosis",
    "fit_layouts": "encoding.fitting",
    "check_encoder": "encoding.functions",
    "assert_encoder": "encoding.functions",
    "train": "training.api",
    "resume": "training.api",
    "TrainingError": "training.api",
    "Run": "training.runs",
    "predict": "training.prediction",
    "Detector": "training.prediction",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'yolo_viz' has no attribute '{name}'")
    return getattr(import_module(f"yolo_viz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
