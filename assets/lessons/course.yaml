lessons:
  # YOLOv1 and its loss
  - output
  - grid
  - encoding
  - responsible
  - noobject-weight
  - square-roots
  - two-in-one-cell
  - nilboy
  # From a prediction to mAP
  - decoding
  - nms
  - average-precision
  # The losses that followed
  - anchors
  - ciou
  - matching-by-shape
  - anchor-free
  - focal-loss
