"""The end of a YOLOv5 network."""

from yolo_viz.families.anchored import starting_bias
from yolo_viz.families.tensors.head import Head

HEAD = Head(starting_bias)
