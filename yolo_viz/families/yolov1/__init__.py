"""YOLOv1."""
