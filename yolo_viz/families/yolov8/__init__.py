"""YOLOv8."""
