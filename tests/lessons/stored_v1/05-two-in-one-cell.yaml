title: Two objects in one cell
steps:
  - scene: two-in-one-cell
    change: { loss: v1-paper, classes: [car, person], recipe: { source: perfect } }
    maps: [response, I]
    text: >-
      A person in front of a car: two objects with their centres in one cell. The cell predicts
      {{ scene.boxes_per_cell }} boxes, but only one set of class scores.
    question: How many of the two does the paper's loss learn from?
    choices:
      Both, one for each box: box[0].kept and box[1].kept
      Only the first listed: box[0].kept and not box[1].kept
      Neither: not box[0].kept and not box[1].kept
    after: >-
      The other is dropped without a word. The total is {{ total }}: the loss is content with a prediction that misses an
      object.

  - maps: [response, I]
    text: >-
      What counts is where the centres are, not whether the boxes overlap. The loss now keeps
      {{ maps.response.sum() }} of the {{ box | length }} objects.
    task: Move either box just far enough for both to be kept.
    check: box[0].kept and box[1].kept
    solution: { boxes: [{ xyxy: [180, 90, 264, 340], class: 1 }, { xyxy: [90, 220, 370, 310], class: 0 }] }
    after: A finer grid loses fewer. The Labels page counts the lost boxes of a whole data set.

  - change: { loss: v1-nilboy }
    view: { inputs: true, cell: [3, 3] }
    maps: [p, class]
    tools: [descend]
    text: >-
      nilboy drops nothing, so both objects ask the one cell for their class. It now scores
      {{ box[0].scores[1] | round(2) }} for {{ scene.classes[1] }} and {{ box[0].scores[0] | round(2) }} for
      {{ scene.classes[0] }}.
    task: Press **Descend** to see what the loss wants there.
    check: (box[0].scores[0] - box[0].scores[1]) | abs < 0.04
    solution: { descend: 200 }
    after: It splits the score between them, and `class` stops falling at about {{ terms.class | round(1) }}.
