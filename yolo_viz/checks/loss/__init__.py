"""Measure someone's YOLOv1 loss, rebuild it, compare the two, and name how it differs from the paper's."""
