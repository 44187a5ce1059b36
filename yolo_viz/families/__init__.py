"""The families of losses. Each is one folder, and one entry below.

Only `tensors/` and a family's `loss`, `head` and `present` may import TensorFlow.
"""

from yolo_viz.families.family import Family
from yolo_viz.families.yolov1.spec import V1
from yolo_viz.families.yolov3.spec import V3
from yolo_viz.families.yolov4.spec import V4
from yolo_viz.families.yolov5.spec import V5
from yolo_viz.families.yolov8.spec import V8

FAMILIES: dict[str, Family] = {family.name: family for family in (V1, V3, V4, V5, V8)}
LOSSES = {loss: family for family in FAMILIES.values() for loss in family.variants}
