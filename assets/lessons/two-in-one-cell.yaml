title: Two objects in one cell
steps:
  - formerly: 05-two-in-one-cell/1
    scene: two-in-one-cell
    change: { loss: v1-paper, classes: [car, person], recipe: { source: perfect } }
    maps: [response, I]
    text: >-
      A person in front of a car: two objects with their centres in one cell. The cell predicts
      {{ scene.boxes_per_cell }} boxes, but only one set of class scores.
    question: How many of the two does the paper's loss learn from?
    choices:
      Both, one for each box:
        right: box[0].kept and box[1].kept
        why: The two boxes would have to share one class.
      Only the first listed: box[0].kept and not box[1].kept
      Neither: not box[0].kept and not box[1].kept
    after: >-
      The {{ box[1].name }} is dropped without a word. The loss is {{ total | round(3) }}: it is content with a
      prediction that misses an object.

  - formerly: 05-two-in-one-cell/2
    maps: [response, I]
    text: >-
      What counts is where the centres are, not whether the boxes overlap. The loss now keeps
      {{ maps.response.sum() }} of the {{ box | length }} objects.
    task: Move either box until both are kept.
    check: box | length == 2 and box[0].kept and box[1].kept
    hint: One dot has to cross a line of the grid.
    solution: { boxes: [{ xyxy: [180, 90, 264, 340], class: 1 }, { xyxy: [90, 220, 370, 310], class: 0 }] }
    wrong:
      - boxes: [{ xyxy: [180, 90, 264, 340], class: 1 }]
      - boxes: [{ xyxy: [190, 90, 274, 340], class: 1 }, { xyxy: [70, 200, 350, 290], class: 0 }]
    after: >-
      This is why YOLOv1 is poor at flocks and crowds. A finer grid loses fewer. The Labels page counts the lost boxes
      of a whole data set.

  - formerly: 05-two-in-one-cell/3
    change: { loss: v1-nilboy }
    view: { inputs: true, cell: [3, 3] }
    maps: [p, class]
    tools: [descend]
    text: >-
      Why not keep both? **nilboy**'s code does, so both objects ask the one cell for their class. It now scores
      {{ box[0].scores[1] | round(2) }} for {{ scene.classes[1] }} and {{ box[0].scores[0] | round(2) }} for
      {{ scene.classes[0] }}.
    task: Press **Descend** to see what the loss wants there.
    check: (box[0].scores[0] - box[0].scores[1]) | abs < 0.04
    hint: Leave the boxes where they are, and wait until the two scores meet.
    solution: { descend: 100 }
    wrong:
      - boxes: [{ xyxy: [350, 10, 434, 110], class: 1 }, { xyxy: [90, 190, 370, 280], class: 0 }]
      - descend: 3
    after: >-
      It wants half of each, which is wrong for both. `class` cannot fall below about {{ terms.class | round(1) }}.
