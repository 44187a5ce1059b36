title: Why square roots
steps:
  - formerly: 04-square-roots/1
    scene:
      loss: v1-paper
      boxes: [{ xyxy: [76, 76, 116, 116], class: 2 }, { xyxy: [158, 158, 418, 418], class: 0 }]
      recipe: { source: perfect }
      edits:
        - { row: 1, column: 1, box: 0, xyxy: [61, 61, 131, 131] }
        - { row: 1, column: 1, box: 1, xyxy: [95, 95, 97, 97] }
        - { row: 4, column: 4, box: 0, xyxy: [143, 143, 433, 433] }
        - { row: 4, column: 4, box: 1, xyxy: [287, 287, 289, 289] }
    maps: [C, coord]
    text: |
      The `coord` term compares centres as they are, but sizes by their **square roots**:

      $(x - \hat{x})^2 + (y - \hat{y})^2$
      $\; + \; (\sqrt{w} - \sqrt{\hat{w}})^2 + (\sqrt{h} - \sqrt{\hat{h}})^2$

      One object is {{ start.box[0].w }} px wide and the other {{ start.box[1].w }} px. Each is predicted with the right
      centre, and {{ (start.cell(1, 1).box[0].w - start.box[0].w) | round }} px too large.
    question: Which costs more?
    choices:
      The small one: maps.coord[1, 1].sum() > 1.1 * maps.coord[4, 4].sum()
      The same:
        right: (maps.coord[1, 1].sum() - maps.coord[4, 4].sum()) | abs < 0.1 * maps.coord[4, 4].sum()
        why: It would be, without the roots.
      The large one: maps.coord[4, 4].sum() > 1.1 * maps.coord[1, 1].sum()
    after: >-
      The small one costs {{ maps.coord[1, 1].sum() }} and the large one {{ maps.coord[4, 4].sum() }}. That is fair:
      their IoUs are {{ box[0].iou | max | round(2) }} and {{ box[1].iou | max | round(2) }}.

  - formerly: 04-square-roots/2
    view: { cell: [4, 4], box: 0 }
    maps: [coord]
    tools: [predicted]
    text: >-
      The root is steep near 0 and flat for large sizes, so a pixel counts for less in a large box. The small object
      costs {{ maps.coord[1, 1].sum() }} and the large one {{ maps.coord[4, 4].sum() }}. You are now dragging the
      **predicted** boxes.
    task: Resize the large dashed box until it costs more than the small one. Leave its centre on the true one.
    check: >-
      maps.coord[4, 4].sum() > [maps.coord[1, 1].sum(), start.maps.coord[1, 1].sum()] | max
      and (cell(4, 4).box[box[1].answering[0]].x - box[1].x) | abs <= 5
      and (cell(4, 4).box[box[1].answering[0]].y - box[1].y) | abs <= 5
    hint: Push a corner well inwards. Then drag the box by its middle, until its ring is back on the dot.
    solution: { edits: [{ row: 4, column: 4, box: 0, xyxy: [200, 200, 376, 376] }] }
    wrong:
      - edits: [{ row: 4, column: 4, box: 0, xyxy: [113, 143, 403, 433] }]
      - edits: [{ row: 1, column: 1, box: 0, xyxy: [76, 76, 116, 116] }]
    after: The root helps only with size, though. Missing the centre by a pixel costs the same in both.

  - formerly: 04-square-roots/3
    scene:
      loss: v1-nilboy
      boxes_per_cell: 1
      boxes: [{ xyxy: [140, 170, 310, 280], class: 1 }]
      recipe: { source: perfect }
      edits: [{ row: 3, column: 3, box: 0, xyxy: [250, 170, 200, 280] }]
    view: { mode: gradients }
    maps: [d_w, coord]
    tools: [loss, descend]
    text: >-
      A network can output a negative width, which has no root, and the paper does not say what to do. **nilboy**, the
      author of a much-copied version on GitHub, first clamps the width to 0. This box started out negative. The
      first map is the **gradient**: how steeply the loss changes with the width.
    question: Under nilboy's code, will gradient descent make the width positive again?
    choices:
      Yes: descended(60).box[0].iou[0] > 0
      No, it is stuck: descended(60).box[0].iou[0] == 0
    after: >-
      The clamp is flat, so the gradient is blank and the IoU stays {{ descended(60).box[0].iou[0] }}. Our **paper**
      loss keeps the sign instead, and reaches {{ descended(60, loss='v1-paper').box[0].iou[0] | round(2) }}. Try both.
