"""See and touch the YOLO loss and its label encoding. docs/reference.md describes these names."""

from importlib import import_module
from typing import Any

# Imported on first use: TensorFlow takes seconds, and `audit` and `check` never need it.
_HOMES = {
    "InputError": "errors",
    "LossSettings": "families.settings",
    "Box": "scene.model",
    "Scene": "scene.model",
    "load_scene": "scene.model",
    "example_scene": "scene.examples",
    "evaluate": "board.evaluation",
    "descend": "board.evaluation",
    "detect": "board.detect",
    "loss_figure": "board.exports",
    "loss_tensors": "board.exports",
    "html_report": "board.exports",
    "compute_loss": "families.tensors.objective",
    "keras_loss": "families.tensors.keras_loss",
    "read_dataset": "datasets.reading",
    "audit_dataset": "datasets.audit",
    "fit_anchors": "datasets.anchors",
    "review_dataset": "review.api",
    "export_dataset": "datasets.export.writing",
    "Layout": "layouts.layout",
    "check_target": "checks.encoder.diagnosis",
    "encode_target": "checks.encoder.diagnosis",
    "fit_layouts": "checks.encoder.fitting",
    "check_encoder": "checks.encoder.functions",
    "assert_encoder": "checks.encoder.functions",
    "check_loss": "checks.loss.report",
    "assert_loss": "checks.loss.report",
    "LossLayout": "checks.loss.layout",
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
