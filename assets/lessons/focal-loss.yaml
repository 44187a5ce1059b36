title: Why background swamps the loss
steps:
  - scene:
      loss: v1-paper
      grid: 14
      boxes: [{ xyxy: [70, 84, 226, 220], class: 0 }]
      recipe: { noise: 0.35, seed: 1 }
      edits:
        - { row: 4, column: 4, box: 0, xyxy: [76, 80, 230, 214], confidence: 0.2 }
        - { row: 4, column: 4, box: 1, xyxy: [130, 130, 160, 160], confidence: 0.02 }
        - { row: 10, column: 10, box: 0, confidence: 0.8 }
    view: { cell: [10, 10] }
    maps: [log_loss]
    text: |
      Since YOLOv3, confidence is charged with the **log loss**, $-\ln p$, where $p$ is the probability that the box gave
      to the right answer. Here it is on YOLOv1's boxes, with a finer grid.

      This network makes two real mistakes. It gives the object only {{ start.box[0].confidence | max | round(2) }}, and
      a box in the shaded cell, where there is nothing, {{ start.cell(10, 10).box[0].confidence | round(2) }}. The other
      {{ start.maps.no_I.sum() - 1 }} boxes are **easy** background, and nearly right.
    question: Which costs more?
    choices:
      The two mistakes: balance.log.objects + balance.log.each[10, 10, 0] > balance.log.each.sum() / 2
      The easy background: balance.log.objects + balance.log.each[10, 10, 0] < balance.log.each.sum() / 2
    after: >-
      The mistakes cost {{ (balance.log.objects + balance.log.each[10, 10, 0]) | round(1) }}, and the easy boxes together
      {{ (balance.log.background - balance.log.each[10, 10, 0]) | round(1) }}. At {{ 640 }} px YOLOv3 has
      {{ 3 * ((640 // 8) ** 2 + (640 // 16) ** 2 + (640 // 32) ** 2) }} boxes.

  - view: { cell: [10, 10] }
    maps: [log_loss, balance]
    text: >-
      YOLOv1's cure was the `noobject` weight: multiply the cost of every background box by {{ weights.noobject }}. The
      false alarm costs {{ start.balance.log.each[10, 10, 0] | round(2) }} before that.
    question: Does the weight help the false alarm to stand out from the easy background?
    choices:
      Yes: false
      No: true
    after: >-
      It turns both down alike, so the false alarm is still only
      {{ (balance.log.each[10, 10, 0] / balance.log.background) | percent }} of the background's cost. A weight tells
      objects from background. It cannot tell hard from easy.

  - view: { gamma: 0, cell: [10, 10] }
    maps: [focal, log_loss, balance]
    tools: [gamma]
    text: |
      **Focal loss**, from [RetinaNet](https://arxiv.org/abs/1708.02002), can. It fades each box's cost by how right the
      box already is:

      $$\text{focal} = (1 - p)^\gamma \cdot (-\ln p)$$

      At $\gamma = {{ view.gamma }}$, the two mistakes make up
      {{ ((balance.focal.objects + balance.focal.each[10, 10, 0]) / balance.focal.each.sum()) | percent }} of it.
    task: Raise $\gamma$ until they make up over {{ 0.8 | percent }}.
    check: (balance.focal.objects + balance.focal.each[10, 10, 0]) / balance.focal.each.sum() > 0.8
    hint: With $\gamma = 0$ nothing fades, and focal loss is the log loss. The slider is just below.
    solution: { view: { gamma: 2 } }
    wrong: [{ view: { gamma: 1 } }, { recipe: { source: perfect } }]
    after: The easy boxes have faded, and the network's effort goes where it is wrong.

  - text: |
      ## The same three questions

      | | Which cells? | Which box? | What cost? |
      |---|---|---|---|
      | YOLOv1 | the centre's | the best predicted IoU | squared errors, with background weighted down |
      | YOLOv3 | the centre's, on one scale | the anchor of the best shape | log loss, and near misses are ignored |
      | YOLOv5 | also two neighbours, on every scale | each anchor that fits | CIoU, and a mean log loss |
      | YOLOv8 | points inside the object | the best by score and overlap | CIoU, DFL, and log loss on soft targets |

      Whichever loss trained it, a detector is decoded, thresholded and, as a rule, cleaned by NMS, and then judged by mAP.
      When you meet the next YOLO, ask it these three questions.
