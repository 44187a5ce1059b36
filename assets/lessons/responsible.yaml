title: IoU, and which box is responsible
steps:
  - formerly: 02-who-is-responsible/1
    scene:
      loss: v1-paper
      boxes: [{ xyxy: [140, 180, 320, 270], class: 1 }]
      recipe: { truth: [], noise: 0.2 }
      edits:
        - { row: 3, column: 3, box: 0, xyxy: [130, 168, 300, 262], confidence: 0.3 }
        - { row: 3, column: 3, box: 1, xyxy: [186, 130, 272, 320], confidence: 0.9 }
    view: { cell: [3, 3] }
    maps: [iou]
    text: |
      How well does a predicted box fit? **IoU**, intersection over union, is 1 for a perfect fit and 0 for a miss.

      $$\text{IoU} = \frac{\text{area that both boxes cover}}{\text{area that either covers}}$$

      In the centre cell, box 0 has {{ box[0].iou[0] | round(2) }} and box 1 has {{ box[0].iou[1] | round(2) }}. In a map,
      each cell has a strip for each of its boxes, with box 0 on top.

  - view: { cell: [3, 3] }
    maps: [iou]
    tools: [predicted]
    text: >-
      Get a feel for the number. You are now dragging the **predicted** boxes, the dashed ones. The better of the two
      has an IoU of {{ box[0].iou | max | round(2) }}.
    task: Move and resize a dashed box until its IoU is above {{ 0.85 }}.
    check: box[0].iou | max > 0.85
    hint: The wide one is nearly right. Drag it by its middle, down and to the right.
    solution: { edits: [{ row: 3, column: 3, box: 0, xyxy: [145, 178, 315, 272] }] }
    wrong:
      - boxes: [{ xyxy: [130, 168, 300, 262], class: 1 }]
      - edits: [{ row: 3, column: 3, box: 0, xyxy: [100, 140, 360, 310] }]
    after: IoU is strict. A box that is too large loses as surely as one that is too small.

  - formerly: 02-who-is-responsible/2
    view: { cell: [3, 3] }
    maps: [iou, I]
    text: >-
      Only one of the cell's boxes learns the object. It is called **responsible**, and the mask `I` marks it. Box 0 is
      wide and has confidence {{ box[0].confidence[0] }}. Box 1 is tall and has confidence {{ box[0].confidence[1] }}.
    question: Which is responsible for this wide object?
    choices:
      Box 0, which fits better: box[0].answering == [0]
      Box 1, which is more confident: { right: "box[0].answering == [1]", why: Confidence has no say. }
      Both: { right: "box[0].answering == [0, 1]", why: The two would then learn to be the same box. }
    after: >-
      The larger IoU wins: {{ box[0].iou | max | round(2) }} against {{ box[0].iou | min | round(2) }}.

  - formerly: 02-who-is-responsible/3
    view: { cell: [3, 3] }
    maps: [I, coord, C, object]
    text: >-
      The loss is a sum of **terms**, and the responsible box pays two. `coord` is the squared error of its centre and
      size. `object` is the squared gap between its confidence and the target `C`, which is its own IoU: a box should
      be as confident as it is right.
    task: Reshape the true box, within this cell, until box 1 is responsible.
    check: box | length == 1 and (box[0].row, box[0].column) == (3, 3) and box[0].answering == [1]
    hint: Box 1 is tall. Drag the solid box's edges to make it tall too, and keep its dot in the shaded cell.
    solution: { boxes: [{ xyxy: [190, 140, 268, 310], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [10, 310, 190, 400], class: 1 }]
      - boxes: [{ xyxy: [150, 190, 330, 280], class: 1 }]
    after: >-
      Box 1 now leads with {{ box[0].iou[1] | round(2) }}, and the costs have moved to its strip. Each box keeps winning
      the shapes that it is good at, so the two specialise.
