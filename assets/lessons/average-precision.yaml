title: Precision, recall and AP
steps:
  - scene:
      loss: v1-paper
      boxes:
        - { xyxy: [30, 40, 150, 150], class: 0 }
        - { xyxy: [270, 36, 410, 140], class: 0 }
        - { xyxy: [40, 280, 170, 400], class: 0 }
        - { xyxy: [290, 280, 410, 400], class: 0 }
      recipe: { noise: 0.25 }
      edits:
        - { row: 1, column: 1, box: 0, xyxy: [36, 34, 158, 144], confidence: 0.95, scores: { 0: 1 } }
        - { row: 1, column: 1, box: 1, confidence: 0.02 }
        - { row: 1, column: 5, box: 0, xyxy: [260, 46, 400, 152], confidence: 0.85, scores: { 0: 1 } }
        - { row: 1, column: 5, box: 1, confidence: 0.02 }
        - { row: 3, column: 3, box: 0, xyxy: [176, 176, 266, 252], confidence: 0.7, scores: { 0: 1 } }
        - { row: 5, column: 1, box: 0, xyxy: [52, 270, 184, 388], confidence: 0.55, scores: { 0: 1 } }
        - { row: 5, column: 1, box: 1, confidence: 0.02 }
        - { row: 5, column: 5, box: 0, xyxy: [326, 306, 438, 420], confidence: 0.4, scores: { 0: 1 } }
        - { row: 5, column: 5, box: 1, xyxy: [322, 322, 326, 326], confidence: 0 }
    view: { mode: detect, stage: matches, cell: [5, 5], box: 0 }
    maps: [table]
    tools: [predicted]
    text: >-
      How good is a detector? Compare what NMS kept with the labels, best score first. A box is a **true positive** if it
      has an IoU of one half or more with an object of its class that no better box has found. Any other box is a
      **false positive**. An object that no box finds is **missed**.
    task: The box at the bottom right is a near miss. Drag it until it counts.
    check: detect.missed == 0
    hint: Drag its red outline by its middle, up and to the left.
    solution: { edits: [{ row: 5, column: 5, box: 0, xyxy: [300, 286, 412, 400] }] }
    wrong:
      - edits: [{ row: 5, column: 5, box: 0, xyxy: [322, 304, 434, 418] }]
      - boxes: [{ xyxy: [30, 40, 150, 150], class: 0 }]
    after: That mended two faults at once. A near miss counts both as a false positive and as a missed object.

  - view: { mode: detect, stage: matches }
    maps: [table]
    text: |
      The near miss is back where it was. Two shares sum up the table. Can I trust a box? Does it find everything?

      $\displaystyle \text{precision} = \frac{\text{true positives}}{\text{boxes}} \qquad$
      $\displaystyle \text{recall} = \frac{\text{true positives}}{\text{objects}}$
    task: Work out both for this picture, as decimals.
    blanks:
      precision: detect.precision
      recall: detect.recall
    hint: >-
      There are {{ detect.true_positives }} true positives, {{ detect.found | length }} boxes and {{ box | length }} objects.
    wrong: [{ view: { entries: [0.75, 0.6] } }, { view: { entries: [0.6, 1] } }]
    after: Both depend on the score threshold, which we chose. Raise it and recall can only fall.

  - view: { mode: detect, stage: curve, upto: 0 }
    maps: [curve, table]
    tools: [rounds]
    text: >-
      To judge the detector and not our threshold, try every threshold. Let the boxes in one at a time, best first, and
      plot precision against recall. A true positive moves the curve to the right. A false one moves it down.
    task: Press **Next point** until every box is in.
    check: view.upto is none or view.upto >= detect.found | length
    hint: There is one point for each line of the table.
    solution: { view: { upto: 5 } }
    wrong: [{ view: { upto: 4 } }]
    after: >-
      The shaded area, with the dips filled in, is the **average precision**: AP = {{ detect.map50 | round(2) }}. Its mean
      over all classes is **mAP**, the number by which detectors are compared.

  - view: { mode: detect, stage: curve, threshold: 0.01 }
    maps: [curve]
    tools: [threshold]
    text: >-
      At a threshold of {{ 0.2 }}, AP was {{ start.under(threshold=0.2).detect.map50 | round(2) }}. Lowering it to
      {{ start.view.threshold }} lets in {{ start.detect.found | length - start.under(threshold=0.2).detect.found | length }}
      more boxes, and every one of them is a false positive.
    question: What happens to AP?
    choices:
      It falls:
        right: detect.map50 < under(threshold=0.2).detect.map50 - 0.001
        why: Precision does, to {{ detect.precision | round(2) }}.
      It stays: (detect.map50 - under(threshold=0.2).detect.map50) | abs <= 0.001
      It rises: detect.map50 > under(threshold=0.2).detect.map50 + 0.001
    after: >-
      The new boxes rank last, so the curve drops straight down and loses no area. AP judges the **order** of the
      scores. That is why mAP is measured with a very low threshold.
