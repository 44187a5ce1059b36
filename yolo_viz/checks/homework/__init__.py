"""Set the YOLOv1 encoder, IoU, loss and NMS as homework, and mark what a class hands in."""
