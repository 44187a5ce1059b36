"""Moved to `yolo_viz.geometry`."""

from yolo_viz.geometry import shape_iou

__all__ = ["shape_iou"]
