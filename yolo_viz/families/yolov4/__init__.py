"""YOLOv4-tiny."""
