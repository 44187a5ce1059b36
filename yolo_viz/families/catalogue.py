"""Moved to `yolo_viz.families`."""

from yolo_viz.families import LOSSES, V1, V4, Family

__all__ = ["LOSSES", "V1", "V4", "Family"]
