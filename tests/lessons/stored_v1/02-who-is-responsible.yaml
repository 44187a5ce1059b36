title: IoU, and who is responsible
steps:
  - scene:
      loss: v1-paper
      boxes: [{ xyxy: [140, 180, 320, 270], class: 1 }]
      recipe: { truth: [], noise: 0.2 }
      edits:
        - { row: 3, column: 3, box: 0, xyxy: [130, 168, 300, 262], confidence: 0.3 }
        - { row: 3, column: 3, box: 1, xyxy: [186, 130, 272, 320], confidence: 0.9 }
    view: { cell: [3, 3] }
    maps: [iou]
    text: >-
      Every cell predicts {{ scene.boxes_per_cell }} boxes, drawn dashed. **IoU** measures how well one fits: the
      area that it shares with the true box, over the area that they cover together. In the centre cell, box 0 scores
      {{ box[0].iou[0] | round(2) }} and box 1 scores {{ box[0].iou[1] | round(2) }}. Each has its own strip in
      the map. Hover over other cells to see their boxes.

  - view: { cell: [3, 3] }
    maps: [iou, I]
    text: >-
      Only one of the cell's boxes is **responsible** for the object, and `I` marks it. Box 0 is wide and has
      confidence {{ box[0].confidence[0] }}. Box 1 is tall and has confidence {{ box[0].confidence[1] }}.
    question: Which is responsible for this wide object?
    choices:
      Box 0, which fits better: box[0].answering == [0]
      Box 1, which is more confident: box[0].answering == [1]
      Both: box[0].answering == [0, 1]
    after: >-
      Confidence has no say. The larger IoU wins: {{ box[0].iou | max | round(2) }} against
      {{ box[0].iou | min | round(2) }}.

  - view: { cell: [3, 3] }
    maps: [iou, I, C, coord]
    text: >-
      Only the responsible box pays the `coord` term, so only it learns from this object. Its confidence is pulled
      towards `C`, its own IoU. Over many objects each box keeps winning the shapes that it is already good at.
    task: Reshape the true box until box 1 is responsible.
    check: box[0].answering == [1] and box[0].iou[1] > 0
    solution: { boxes: [{ xyxy: [190, 140, 268, 310], class: 1 }] }
    after: Box 1 now leads with {{ box[0].iou[1] | round(2) }}, and the `coord` cost has moved to its strip.
