"""The families of losses. Each is one folder, and one entry below.

Only `tensors/` and a family's `loss`, `head` and `present` may import TensorFlow.
"""

from yolo_viz.families.family import Family
from yolo_viz.families.yolov1.spec import V1
from yolo_viz.families.yolov4.spec import V4

FAMILIES: dict[str, Family] = {family.name: family for family in (V1, V4)}
LOSSES = {loss: family for family in FAMILIES.values() for loss in family.variants}
