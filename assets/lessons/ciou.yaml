title: From IoU to CIoU
steps:
  - formerly: 08-from-iou-to-ciou/1
    scene: two-boxes
    view: { mode: overlap }
    maps: [IoU]
    text: |
      YOLOv1 trains on the errors of `x`, `y`, `w` and `h`, but we judge a box by its IoU. So why not train on
      $1 - \text{IoU}$? Here the IoU is {{ iou | round(2) }}, and that loss {{ loss.IoU | round(2) }}.

      The map shows the loss for every place where the dashed box's centre could be, and the arrow which way gradient
      descent would pull it. Drag either box.

  - formerly: 08-from-iou-to-ciou/2
    change: { boxes: [{ xyxy: [24, 30, 94, 84], class: 0 }, { xyxy: [140, 126, 190, 200], class: 1 }] }
    view: { mode: overlap }
    maps: [IoU, GIoU]
    text: Early in training, a predicted box often does not touch its object at all.
    question: Which way does $1 - \text{IoU}$ pull the dashed box?
    choices:
      Towards the true box: pull.IoU > 0
      Nowhere: pull.IoU == 0
    after: >-
      The IoU is 0 all around, so the pull is {{ pull.IoU }}. Generalised IoU, **GIoU**, adds the empty share of the box
      around both. That shrinks as they come closer, so it pulls with {{ pull.GIoU | round(2) }}.

  - formerly: 08-from-iou-to-ciou/3
    view: { mode: overlap }
    maps: [DIoU, GIoU]
    text: |
      Distance IoU, **DIoU**, adds the distance $d$ between the centres instead, over the diagonal $e$ of the box around
      both: $1 - \text{IoU} + d^2 / e^2$.

      GIoU now pulls with {{ pull.GIoU | round(2) }} and DIoU with {{ pull.DIoU | round(2) }}.
    task: Put one box wholly inside the other, off its centre.
    check: >-
      pull.GIoU < 0.001 and pull.DIoU > 0.01 and (
      box[0].x0 < box[1].x0 and box[0].y0 < box[1].y0 and box[1].x1 < box[0].x1 and box[1].y1 < box[0].y1 or
      box[1].x0 < box[0].x0 and box[1].y0 < box[0].y0 and box[0].x1 < box[1].x1 and box[0].y1 < box[1].y1)
    hint: Neither fits in the other yet. Pull a corner of the solid box out, past the dashed one.
    solution: { boxes: [{ xyxy: [24, 30, 200, 200], class: 0 }, { xyxy: [140, 120, 190, 190], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [24, 30, 94, 84], class: 0 }, { xyxy: [28, 24, 78, 98], class: 1 }]
      - boxes: [{ xyxy: [24, 30, 200, 200], class: 0 }, { xyxy: [87, 80, 137, 150], class: 1 }]
    after: The box around both no longer changes, so GIoU goes flat too. DIoU still pulls to the centre.

  - formerly: 08-from-iou-to-ciou/4
    change: { boxes: [{ xyxy: [42, 82, 182, 142], class: 0 }, { xyxy: [82, 42, 142, 182], class: 1 }] }
    view: { mode: overlap }
    maps: [CIoU, DIoU]
    text: >-
      With the centres together, the distance has nothing more to say. Complete IoU, **CIoU**, adds a share of $v$, the
      difference in shape: now {{ v }}. It is the box loss of YOLOv4, YOLOv5 and YOLOv8. The DIoU loss is
      {{ loss.DIoU }} and the CIoU loss {{ loss.CIoU }}.
    task: Give the dashed box the true box's shape. Any size will do.
    check: v < 0.002 and (box[0].w - start.box[0].w) | abs < 1 and (box[0].h - start.box[0].h) | abs < 1
    hint: The true box is {{ (box[0].w / box[0].h) | round(1) }} times as wide as it is high. Resize only the dashed one.
    solution: { boxes: [{ xyxy: [42, 82, 182, 142], class: 0 }, { xyxy: [77, 97, 147, 127], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [82, 42, 142, 182], class: 0 }, { xyxy: [82, 42, 142, 182], class: 1 }]
      - boxes: [{ xyxy: [42, 82, 182, 142], class: 0 }, { xyxy: [82, 82, 142, 142], class: 1 }]
    after: $v$ ignores size. The IoU, now {{ iou | round(2) }}, takes care of that.
