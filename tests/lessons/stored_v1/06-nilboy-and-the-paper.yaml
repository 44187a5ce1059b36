title: How nilboy's loss differs from the paper
steps:
  - scene:
      boxes: [{ xyxy: [70, 70, 190, 180], class: 0 }, { xyxy: [260, 200, 380, 380], class: 1 }]
      recipe: { source: perfect }
    maps: [no_I, noobject]
    tools: [loss]
    text: >-
      Both objects are predicted exactly, with full confidence. nilboy's code loops over the objects, and builds a
      new `no_I` for each.
    question: What is the loss of this perfect prediction?
    choices:
      Zero: total < 0.001
      More than zero: total >= 0.001
    after: >-
      It is {{ under(loss='v1-nilboy').total }}: each object charges the other's box as background. Under **paper**
      it is {{ under(loss='v1-paper').total }}.

  - view: { inputs: true }
    maps: [c, noobject]
    tools: [descend]
    text: >-
      So a right answer is punished for being confident. The two confidences are
      {{ box[0].confidence | max | round(2) }} and {{ box[1].confidence | max | round(2) }}.
    task: Press **Descend** and watch them.
    check: box[0].confidence | max < descended(200).box[0].confidence | max + 0.03
    solution: { descend: 200 }
    after: >-
      They settle near {{ descended(200).box[0].confidence | max | round(2) }}. Under the paper's loss they stay at
      {{ descended(200, loss='v1-paper').box[0].confidence | max | round(2) }}.

  - scene: crowd
    change: { recipe: { source: perfect } }
    view: { inputs: true }
    maps: [c, no_I]
    tools: [descend]
    text: >-
      Now there are {{ box | length }} objects, all predicted exactly. A detector usually shows only the boxes whose
      confidence is above one half.
    question: After training to nilboy's optimum, would it show these?
    choices:
      "Yes": descended(200).box[0].confidence | max > 0.5
      "No": descended(200).box[0].confidence | max <= 0.5
    after: >-
      Confidence sinks to {{ descended(200).box[0].confidence | max | round(2) }}. The fuller the picture, the less the
      network dares to report.

  - scene:
      boxes_per_cell: 1
      boxes: [{ xyxy: [130, 150, 320, 300], class: 1 }]
      weights: { coord: 0 }
      recipe: { source: perfect }
      edits: [{ row: 3, column: 3, box: 0, xyxy: [145, 162, 305, 288], confidence: 0.1 }]
    view: { mode: gradients }
    maps: [d_confidence, d_w]
    tools: [loss, descend]
    text: >-
      This box is good, with IoU {{ box[0].iou[0] | round(2) }}, but its confidence is only {{ box[0].confidence[0] }}.
      The `object` term wants the two equal. `coord` is switched off, and nilboy lets the gradient flow through the IoU.
    question: What does descent do to the box?
    choices:
      Improves it: descended(60).box[0].iou[0] > box[0].iou[0] + 0.01
      Leaves it: (descended(60).box[0].iou[0] - box[0].iou[0]) | abs <= 0.01
      Makes it worse: descended(60).box[0].iou[0] < box[0].iou[0] - 0.01
    after: >-
      Its IoU falls to {{ descended(60).box[0].iou[0] | round(2) }} to meet the low confidence. Together the two quirks
      ruin a training: run "nilboy against paper" on the Train page.

  - scene: two-in-one-cell
    view: { mode: compare }
    maps: [table]
    text: >-
      All {{ scene.switch_sides | length }} differences, each turned alone on this scene. Some change the total; some
      leave it alone and change only the gradient, which no loss curve would show. Drag the boxes to see which matter when.
