"""Read a labelled set in any known format, and find what is wrong with it. docs/labels.md has the rules."""

from yolo_viz.datasets.audit import Audit, audit_dataset
from yolo_viz.datasets.dataset import Dataset, LabelledImage
from yolo_viz.datasets.findings import Finding
from yolo_viz.datasets.reading import read_dataset

__all__ = ["Audit", "Dataset", "Finding", "LabelledImage", "audit_dataset", "read_dataset"]
