"""The end of a YOLOv3 network."""

from yolo_viz.families.anchored import starting_bias
from yolo_viz.families.tensors.head import Head

HEAD = Head(starting_bias)
