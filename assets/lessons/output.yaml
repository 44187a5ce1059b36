title: What a detector outputs
steps:
  - scene:
      loss: v1-paper
      boxes: [{ xyxy: [40, 90, 260, 236], class: 0 }, { xyxy: [284, 250, 420, 410], class: 2 }]
      recipe: { noise: 0.15, seed: 2 }
    view: { inputs: true }
    maps: [c]
    text: |
      A **detector** says what is in a picture, and where: a class and a box for each object. The solid boxes here are
      the truth, as a person would label it. The dashed ones are a prediction.

      **YOLO**, You Only Look Once, predicts them all in one pass through a neural network. It lays a
      {{ scene.grid }}×{{ scene.grid }} grid over the picture, and each **cell** reports on the objects centred in it.
      The map shows how sure each cell is that it has one.

  - view: { cell: [0, 6] }
    maps: [vector]
    text: |
      Every cell outputs the same list of {{ cell(0, 0).vector | length }} numbers:

      - a **class score** for each of the {{ scene.classes | length }} classes;
      - for each of its {{ scene.boxes_per_cell }} guesses at a box, a **confidence** that the box holds an object, and
        the box itself: centre `x`, `y` and size `w`, `h`.

      The table shows the shaded cell.
    task: Click the cell that reports the {{ box[1].name }}.
    check: view.cell == (box[1].row, box[1].column)
    hint: The dot in the middle of a box is its centre.
    solution: { view: { cell: [5, 5] } }
    wrong: [{ view: { cell: [2, 2] } }, { view: { cell: [5, 4] } }]
    after: >-
      Its score for `{{ box[1].name }}` is {{ box[1].scores[2] | round(2) }}, and one of its boxes has confidence
      {{ box[1].confidence | max | round(2) }}. That is the network saying "{{ box[1].name }}, here".

  - view: { mode: detect, stage: boxes }
    maps: [bars]
    text: >-
      A network's output has a fixed size. It cannot grow when the picture holds more objects, or shrink when it holds
      none.
    question: This picture has {{ box | length }} objects. How many boxes does the network predict?
    choices:
      "{{ box | length }}":
        right: detect.predicted == box | length
        why: That is what we want in the end, but the network cannot know the number in advance.
      "{{ scene.grid ** 2 }}":
        right: detect.predicted == scene.grid ** 2
        why: That is the number of cells, and each guesses {{ scene.boxes_per_cell }} boxes.
      "{{ scene.grid ** 2 * scene.boxes_per_cell }}": detect.predicted == scene.grid ** 2 * scene.boxes_per_cell
    after: >-
      Always {{ detect.predicted }}. Nearly all are faint: a confidence near 0 is how a box says "nothing here".

  - text: |
      ## How does it learn?

      At first the network's {{ scene.grid ** 2 * cell(0, 0).vector | length }} numbers are noise. Training shows it
      labelled pictures, and measures how wrong it is with one number, the **loss**. Then **gradient descent** nudges
      the network in whichever direction lowers that number.

      So the loss decides everything that the detector learns. Every version of YOLO answers the same three questions
      in it:

      1. **Which cells** should report an object?
      1. **Which box** of such a cell?
      1. **What does it cost** to be wrong?

      This course takes them in turn. Every number that you will see comes from the TensorFlow code that also trains.
