"""YOLOv3."""
