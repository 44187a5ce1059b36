title: Anchors and liable anchors
steps:
  - scene:
      loss: v4-tiny
      boxes: [{ xyxy: [52, 81, 174, 143], class: 0 }]
      recipe: { source: zeros }
    view: { cell: [3, 3] }
    maps: [iou]
    text: >-
      YOLOv4 gives each cell {{ scene.anchors[0] | length }} **anchors**: a tall, a square and a wide box. The network
      predicts only how to shift and stretch each. Here all its outputs are zero, so each predicted box is its bare
      anchor. Their IoUs with the object are {{ box[0].iou[0] | round(2) }}, {{ box[0].iou[1] | round(2) }} and
      {{ box[0].iou[2] | round(2) }}.

  - view: { cell: [3, 3] }
    maps: [iou, liable]
    text: >-
      An anchor is **liable** if its predicted box has the cell's best IoU, or any IoU of {{ scene.liable_threshold }}
      or more. Liable anchors learn the object's box, confidence and class. The others learn "background".
    question: How many anchors are liable for this wide object?
    choices:
      One: box[0].answering | length == 1
      Two: box[0].answering | length == 2
      All: box[0].answering | length == 3
    after: >-
      The wide one is best, with {{ box[0].iou[2] | round(2) }}. The square one has {{ box[0].iou[1] | round(2) }}, against
      the threshold of {{ scene.liable_threshold }}.

  - view: { cell: [3, 3] }
    maps: [iou, liable, non_liable, boxes]
    text: >-
      Unlike YOLOv1, several boxes can answer for one object. This loss chooses them by **predicted** IoU; Darknet's
      YOLOv4 chooses by the anchors' shapes. Liable now: {{ box[0].answering | length }}.
    task: Reshape the true box until every anchor is liable.
    check: box[0].answering | length == 3 and box[0].iou | min > 0
    solution: { boxes: [{ xyxy: [72, 72, 152, 152], class: 0 }] }
    after: Even the worst has {{ box[0].iou | min | round(2) }}.

  - scene: lost-on-the-coarse-grid
    maps: [liable, boxes]
    tools: [scale]
    text: >-
      Each object goes to every scale. A cell still keeps only one, and at this scale the loss keeps
      {{ box | selectattr('kept') | list | length }} of the {{ box | length }} objects.
    task: Find a scale that keeps them all.
    check: box | selectattr('kept') | list | length == box | length
    solution: { view: { scale: 1 } }
    after: The fine grid has smaller cells and smaller anchors, so it catches what the coarse one loses.
