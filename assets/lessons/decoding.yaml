title: Decoding, and scores
steps:
  - scene:
      loss: v1-paper
      boxes: [{ xyxy: [150, 96, 384, 206], class: 0 }]
      recipe: { noise: 0.2 }
      edits:
        - { row: 2, column: 4, box: 0, xyxy: [160, 104, 384, 216], confidence: 0.8, scores: { 0: 0.7, 1: 0.2, 2: 0.1 } }
        - { row: 2, column: 4, box: 1, confidence: 0.1 }
    view: { cell: [2, 4] }
    maps: [vector]
    text: |
      Training is over. On a new picture there are no labels and no loss, only the network's numbers. **Decoding** turns
      them back into pixels, by undoing the encoding:

      $\text{centre}_x = (\text{column} + x) \cdot {{ cell_size.w }} \qquad$
      $\text{width} = w \cdot {{ scene.width }}$
    task: The table holds the cell in row {{ box[0].row }}, column {{ box[0].column }}. Decode its box 0, in pixels.
    blanks:
      centre $x$: cell(2, 4).box[0].x
      width: cell(2, 4).box[0].w
    within: 1
    hint: The table gives `x 0` as {{ cell(2, 4).vector['x 0'] }} and `w 0` as {{ cell(2, 4).vector['w 0'] }}.
    wrong: [{ view: { entries: [16, 224] } }, { view: { entries: [144, 224] } }, { view: { entries: [272, 32] } }]
    after: Its `y` and `h` go the same way, with the row.

  - view: { cell: [2, 4] }
    maps: [vector]
    text: |
      The confidence says that there is an object, and the class scores say what it would be. The box takes its cell's
      best class, and one **score** for both:

      $$\text{score} = \text{confidence} \times \text{best class score}$$
    task: Work out the score of box 0.
    blanks:
      score: cell(2, 4).box[0].score
    hint: Multiply `confidence 0` by the largest of the class scores at the top.
    wrong: [{ view: { entries: [0.8] } }, { view: { entries: [0.7] } }]
    after: The cell's other box has the same class, and scores only {{ cell(2, 4).box[1].score | round(2) }}.

  - scene: duplicates
    view: { mode: detect, stage: threshold, threshold: 0 }
    maps: [bars]
    tools: [threshold]
    text: >-
      Decoding gives {{ detect.predicted }} boxes for {{ box | length }} objects. The first cure is a **threshold**: a box
      stays only if its score is above it. Now {{ detect.candidates | length }} stay. The best show a letter and a score.
    task: Raise the threshold until no box lies on empty ground, yet every object still has one.
    check: detect.missed == 0 and detect.false_positives == 0
    hint: Go past the score of the box in the top right corner, and stop before the {{ box[2].name }} loses its last box.
    solution: { view: { threshold: 0.35 } }
    wrong: [{ view: { threshold: 0.2 } }, { view: { threshold: 0.7 } }]
    after: >-
      A low threshold invents objects, and a high one misses them. Here a gap lies between the two; over a real data set
      there is none.

  - view: { mode: detect, stage: threshold, threshold: 0.35 }
    maps: [table]
    tools: [threshold]
    text: >-
      There are still {{ start.detect.candidates | length }} boxes for {{ start.box | length }} objects, because
      neighbouring cells see the same thing. The {{ start.box[0].name }} at the top has a duplicate that scores
      {{ start.cell(2, 1).box[0].score | round(2) }}. The {{ start.box[2].name }}'s best box scores
      {{ start.cell(5, 5).box[0].score | round(2) }}.
    question: Can any threshold leave exactly one box for each object?
    choices:
      Yes: cell(2, 1).box[0].score < cell(5, 5).box[0].score
      No: cell(2, 1).box[0].score >= cell(5, 5).box[0].score
    after: >-
      The {{ box[2].name }} would go before the duplicate does. A score cannot tell that a box is a duplicate: only the
      other boxes can.
