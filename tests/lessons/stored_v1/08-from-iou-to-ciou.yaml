title: From IoU to CIoU
steps:
  - scene: two-boxes
    view: { mode: overlap }
    maps: [IoU]
    text: >-
      We judge a box by its IoU, so why not train on `1 − IoU`? Here the IoU is {{ iou | round(2) }}, and the loss
      {{ loss.IoU | round(2) }}. The map shows that loss for every place where the dashed box's centre could be. Drag
      either box.

  - change: { boxes: [{ xyxy: [24, 30, 94, 84], class: 0 }, { xyxy: [140, 126, 190, 200], class: 1 }] }
    view: { mode: overlap }
    maps: [IoU, GIoU, table]
    text: Now the two boxes do not touch.
    question: Which way does `1 − IoU` pull the dashed box?
    choices:
      Towards the true box: pull.IoU > 0
      Nowhere: pull.IoU == 0
    after: >-
      Its landscape is flat here: the pull is {{ pull.IoU }}. **GIoU** adds the empty share of the box around both, which
      shrinks as they come closer. It pulls with {{ pull.GIoU | round(2) }}.

  - view: { mode: overlap }
    maps: [GIoU, DIoU, table]
    text: >-
      **DIoU** adds the distance between the centres instead, divided by the diagonal of the box around both. GIoU now
      pulls with {{ pull.GIoU | round(2) }} and DIoU with {{ pull.DIoU | round(2) }}.
    task: Put one box wholly inside the other, off its centre.
    check: iou > 0 and pull.GIoU < 0.001 and pull.DIoU > 0.01
    solution: { boxes: [{ xyxy: [24, 30, 200, 200], class: 0 }, { xyxy: [140, 120, 190, 190], class: 1 }] }
    after: The box around both no longer changes, so GIoU goes flat too. DIoU still pulls to the centre.

  - change: { boxes: [{ xyxy: [42, 82, 182, 142], class: 0 }, { xyxy: [82, 42, 142, 182], class: 1 }] }
    view: { mode: overlap }
    maps: [DIoU, CIoU, table]
    text: >-
      With the centres together DIoU has nothing more to say. **CIoU** adds `v`, the difference in shape:
      now {{ v }}. It is YOLOv4's box loss. DIoU is {{ loss.DIoU }} and CIoU {{ loss.CIoU }}.
    task: Give the dashed box the true box's shape. Any size will do.
    check: v < 0.002
    solution: { boxes: [{ xyxy: [42, 82, 182, 142], class: 0 }, { xyxy: [77, 97, 147, 127], class: 1 }] }
    after: "`v` ignores size. The IoU, now {{ iou | round(2) }}, takes care of that."
