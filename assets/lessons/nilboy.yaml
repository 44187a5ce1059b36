title: When the code is not the paper
steps:
  - formerly: 01-grid-and-masks/2
    scene: one-box
    maps: [objects, response]
    predicted: false
    text: >-
      Most people train with code that they found, and code differs from papers. This lesson reads one such version,
      **nilboy**'s. It has a second mask: `objects` marks every cell that the box touches, however slightly, and each
      of those cells must predict the object's class.
    question: How many cells does `objects` mark for this box?
    choices:
      "{{ maps.response.sum() }}": maps.objects.sum() == maps.response.sum()
      "{{ (box[0].w * box[0].h / cell_size.w / cell_size.h) | round | int }}": false
      "{{ maps.objects.sum() }}": maps.objects.sum() > maps.response.sum()
    after: >-
      The box has the area of {{ (box[0].w * box[0].h / cell_size.w / cell_size.h) | round(1) }} cells, but it touches
      {{ maps.objects.sum() }}. `response` still marks {{ maps.response.sum() }}.

  - formerly: 01-grid-and-masks/3
    maps: [objects, response]
    predicted: false
    text: >-
      Size does not decide how many cells a box touches: position does too. Right now nilboy's `objects` marks
      {{ maps.objects.sum() }}. Drag an edge or a corner to resize the box.
    task: Make the box smaller than one cell, yet have it touch four.
    check: box | length == 1 and maps.objects.sum() == 4 and box[0].w < cell_size.w and box[0].h < cell_size.h
    hint: Four cells meet wherever two lines of the grid cross.
    solution: { boxes: [{ xyxy: [172, 172, 216, 216], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [140, 140, 240, 240], class: 1 }]
      - boxes: [{ xyxy: [10, 10, 40, 40], class: 1 }, { xyxy: [200, 140, 380, 180], class: 1 }]
    after: All four must name its class, though each holds only a corner of it.

  - formerly: 01-grid-and-masks/4
    scene: one-box
    maps: [objects, class]
    tools: [loss]
    predicted: false
    text: >-
      The `class` term is charged wherever `objects` is 1. It is {{ terms.class }} now. The paper has no second
      mask: it asks only the centre cell for the class.
    task: Switch from **nilboy** to **paper**.
    check: scene.loss == 'v1-paper'
    may_change: [settings, boxes]
    hint: The switch is just below.
    solution: { loss: v1-paper }
    wrong: [{ boxes: [{ xyxy: [200, 200, 240, 240], class: 1 }] }]
    after: >-
      `objects` went from {{ under(loss='v1-nilboy').maps.objects.sum() }} cells to {{ maps.objects.sum() }}. The
      next two differences cut deeper.

  - formerly: 06-nilboy-and-the-paper/1
    scene:
      boxes: [{ xyxy: [70, 70, 190, 180], class: 0 }, { xyxy: [260, 200, 380, 380], class: 1 }]
      recipe: { source: perfect }
    maps: [no_I, noobject]
    tools: [loss]
    text: >-
      Both objects started out predicted exactly, with full confidence. nilboy's code loops over the objects, and
      builds a new `no_I` for each.
    question: What is the loss of this perfect prediction?
    choices:
      Zero: total < 0.001
      More than zero: total >= 0.001
    after: >-
      It is {{ under(loss='v1-nilboy').total }}: each object charges the other's box as background. Under **paper**
      it is {{ under(loss='v1-paper').total | round(3) }}.

  - formerly: 06-nilboy-and-the-paper/2
    view: { inputs: true }
    maps: [c, noobject]
    tools: [descend]
    text: >-
      So under nilboy's code a right answer is punished for being confident. The two confidences are
      {{ box[0].confidence | max | round(2) }} and {{ box[1].confidence | max | round(2) }}.
    task: Press **Descend** and watch them.
    check: box[0].confidence | max < descended(200).box[0].confidence | max + 0.03
    hint: Leave the boxes where they are. The confidences take some seconds to settle.
    solution: { descend: 200 }
    wrong:
      - boxes: [{ xyxy: [10, 300, 130, 410], class: 0 }, { xyxy: [260, 200, 380, 380], class: 1 }]
      - descend: 3
    after: >-
      They sink to about {{ descended(200).box[0].confidence | max | round(2) }}. Charging `no_I` for each object would
      alone give {{ descended(200, switches={'iou_gradient': 'paper'}).box[0].confidence | max | round(2) }}. The rest
      is a second quirk, which you will meet shortly.

  - formerly: 06-nilboy-and-the-paper/3
    scene: crowd
    change: { recipe: { source: perfect } }
    view: { inputs: true }
    maps: [c, no_I]
    tools: [descend]
    text: >-
      Now there are {{ start.box | length }} objects, and all start out predicted exactly. Suppose that a detector shows
      only the boxes whose confidence is above one half.
    question: Once nilboy's loss has had its way, would it show these?
    choices:
      Yes: descended(200).box[0].confidence | max > 0.5
      No: descended(200).box[0].confidence | max <= 0.5
    after: >-
      `no_I` alone takes a confidence down to
      {{ descended(200, switches={'iou_gradient': 'paper'}).box[0].confidence | max | round(2) }}, and with the second
      quirk it ends at {{ descended(200).box[0].confidence | max | round(2) }}. The fuller the picture, the less the
      network dares to report.

  - formerly: 06-nilboy-and-the-paper/4
    scene:
      boxes_per_cell: 1
      boxes: [{ xyxy: [130, 150, 320, 300], class: 1 }]
      weights: { coord: 0 }
      recipe: { source: perfect }
      edits: [{ row: 3, column: 3, box: 0, xyxy: [145, 162, 305, 288], confidence: 0.1 }]
    view: { mode: gradients }
    maps: [d_confidence, d_w]
    tools: [loss, descend]
    text: >-
      Here is the second quirk. This box starts with a good IoU of {{ start.box[0].iou[0] | round(2) }}, but a confidence
      of only {{ start.box[0].confidence[0] }}. The `object` term wants the two equal, and nilboy lets the gradient
      flow through the IoU as well. `coord` is switched off, so that you see this alone.
    question: What does descent do to the box?
    choices:
      Improves it: descended(60).box[0].iou[0] > box[0].iou[0] + 0.01
      Leaves it:
        right: (descended(60).box[0].iou[0] - box[0].iou[0]) | abs <= 0.01
        why: It would, if the IoU were a fixed target.
      Makes it worse: descended(60).box[0].iou[0] < box[0].iou[0] - 0.01
    after: >-
      Its IoU falls to {{ descended(60).box[0].iou[0] | round(2) }}, to meet the low confidence. To see what both quirks
      do to a network, run "nilboy against paper" on the Train page.

  - formerly: 06-nilboy-and-the-paper/5
    scene: two-in-one-cell
    view: { mode: compare }
    maps: [table]
    text: >-
      Here are all {{ scene.switch_sides | length }} differences between nilboy's code and the paper, each turned alone on
      this scene. Some change the total. Some leave it alone and change only the gradient, which no loss curve would
      show. Drag the boxes to see which matter when.
