title: Anchors (YOLOv4-tiny)
steps:
  - formerly: 07-anchors/1
    scene:
      loss: v4-tiny
      boxes: [{ xyxy: [52, 81, 174, 143], class: 0 }]
      recipe: { source: zeros }
    view: { cell: [3, 3] }
    maps: [iou]
    text: |
      YOLOv1's boxes had to find their shapes from nothing. Later versions give each cell ready-made ones, **anchors**:
      here a tall, a square and a wide one. The network predicts only how to shift and stretch each, as in
      $w = w_\text{anchor} \cdot e^{t_w}$, and each anchor has class scores of its own.

      Here all outputs are 0, so each predicted box is its bare anchor. Their IoUs with the object are
      {{ box[0].iou[0] | round(2) }}, {{ box[0].iou[1] | round(2) }} and {{ box[0].iou[2] | round(2) }}.

  - formerly: 07-anchors/2
    view: { cell: [3, 3] }
    maps: [iou, liable]
    text: >-
      This loss says **liable** for responsible. An anchor is liable if its predicted box has the cell's best IoU, or
      any IoU of {{ scene.liable_threshold }} or more. Liable anchors learn the object's box, confidence and class. The
      others learn "background".
    question: The IoUs are {{ box[0].iou | map('round', 2) | join(', ') }}. How many anchors are liable?
    choices:
      One: box[0].answering | length == 1
      Two: box[0].answering | length == 2
      All: box[0].answering | length == 3
    after: >-
      The wide one is best, with {{ box[0].iou[2] | round(2) }}. The square one has {{ box[0].iou[1] | round(2) }}, against
      the threshold of {{ scene.liable_threshold }}.

  - formerly: 07-anchors/3
    view: { cell: [3, 3] }
    maps: [liable, iou, non_liable, boxes]
    text: >-
      Unlike in YOLOv1, several boxes can learn one object, so each picture teaches the network more. Liable now:
      {{ box[0].answering | length }}.
    task: Reshape the true box until every anchor is liable.
    check: box | length == 1 and box[0].answering | length == 3 and box[0].iou | min >= scene.liable_threshold
    hint: Which shape lies between tall and wide? Keep it about as large as the anchors, in the middle of the cell.
    solution: { boxes: [{ xyxy: [72, 72, 152, 152], class: 0 }] }
    wrong:
      - boxes: [{ xyxy: [102, 102, 122, 122], class: 0 }]
      - boxes: [{ xyxy: [81, 52, 143, 174], class: 0 }]
    after: Even the worst has {{ box[0].iou | min | round(2) }}.

  - formerly: 07-anchors/4
    scene: lost-on-the-coarse-grid
    maps: [liable, boxes]
    tools: [scale]
    text: >-
      The network also predicts on several grids, its **scales**. A scale's **stride** is the size of its cells:
      {{ scene.strides | join(' and ') }} px here. Each object goes to every scale, but a cell still keeps only one. At
      this scale the loss keeps {{ box | selectattr('kept') | list | length }} of the {{ box | length }} objects.
    task: Find a scale that keeps them all.
    check: box | selectattr('kept') | list | length == box | length
    hint: Leave the boxes alone, and choose the other grid below.
    solution: { view: { scale: 1 } }
    wrong:
      - boxes:
          - { xyxy: [148, 18, 176, 72], class: 1 }
          - { xyxy: [98, 104, 148, 136], class: 0 }
          - { xyxy: [24, 150, 96, 206], class: 2 }
    after: The fine grid has smaller cells and smaller anchors, so it catches what the coarse one loses.
