title: Why square roots
steps:
  - scene:
      loss: v1-paper
      boxes: [{ xyxy: [76, 76, 116, 116], class: 2 }, { xyxy: [158, 158, 418, 418], class: 0 }]
      recipe: { source: perfect }
      edits:
        - { row: 1, column: 1, box: 0, xyxy: [61, 61, 131, 131] }
        - { row: 1, column: 1, box: 1, xyxy: [95, 95, 97, 97] }
        - { row: 4, column: 4, box: 0, xyxy: [143, 143, 433, 433] }
    maps: [C, coord]
    text: >-
      One object is {{ box[0].w }} px wide and the other {{ box[1].w }} px. Each is predicted with the right centre, and
      too large by the same number of pixels. The `coord` term compares the **square roots** of widths and heights.
    question: Which costs more?
    choices:
      The small one: maps.coord[1, 1].sum() > 1.1 * maps.coord[4, 4].sum()
      The same: (maps.coord[1, 1].sum() - maps.coord[4, 4].sum()) | abs < 0.1 * maps.coord[4, 4].sum()
      The large one: maps.coord[4, 4].sum() > 1.1 * maps.coord[1, 1].sum()
    after: >-
      {{ maps.coord[1, 1].sum() }} against {{ maps.coord[4, 4].sum() }}. Without the root they would be equal, though
      the small one's IoU is {{ box[0].iou | max | round(2) }} and the large one's {{ box[1].iou | max | round(2) }}.

  - view: { cell: [4, 4] }
    maps: [C, coord]
    tools: [predicted]
    text: >-
      The root is steep near zero and flat for large sizes, so a pixel counts for less in a large box. The small
      object costs {{ maps.coord[1, 1].sum() }} and the large one {{ maps.coord[4, 4].sum() }}. You are now dragging the
      **predicted** boxes.
    task: Resize the large dashed box until it costs more than the small one.
    check: maps.coord[4, 4].sum() > maps.coord[1, 1].sum()
    solution: { edits: [{ row: 4, column: 4, box: 0, xyxy: [200, 200, 376, 376] }] }
    after: Moving the centre costs the same for both, though. The root helps only with size.

  - scene:
      loss: v1-nilboy
      boxes_per_cell: 1
      boxes: [{ xyxy: [140, 170, 310, 280], class: 1 }]
      recipe: { source: perfect }
      edits: [{ row: 3, column: 3, box: 0, xyxy: [250, 170, 200, 280] }]
    view: { mode: gradients }
    maps: [d_w, coord]
    tools: [loss, descend]
    text: >-
      A network can output a negative width, which has no root. This one has. nilboy clamps the width to zero first, and
      then takes the root.
    question: Will gradient descent make the width positive again?
    choices:
      "Yes": descended(60).box[0].iou[0] > 0
      No, it is stuck: descended(60).box[0].iou[0] == 0
    after: >-
      The clamp is flat, so the gradient is blank and the IoU stays {{ descended(60).box[0].iou[0] }}. With the signed
      root of **paper** it reaches {{ descended(60, loss='v1-paper').box[0].iou[0] | round(2) }}.
