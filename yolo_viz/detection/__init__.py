"""From predicted boxes to detections, and from detections to mAP. NumPy only, and the same for every loss."""
