title: The grid, and whose object it is
steps:
  - formerly: 01-grid-and-masks/1
    scene: one-box
    change: { loss: v1-paper }
    maps: [response]
    predicted: false
    text: |
      Each object goes to one cell: the one that holds its **centre**, the dot. A **mask** records that. It is a map
      with 1 where a rule holds, and 0, drawn blank, everywhere else.

      This object belongs to row {{ box[0].row }}, column {{ box[0].column }}. Both count from 0. Drag the box by its
      middle, and watch the 1 jump.

  - change: { boxes: [{ xyxy: [30, 50, 420, 400], class: 1 }] }
    maps: [response]
    predicted: false
    text: This object nearly fills the picture.
    question: How many cells does the mask mark?
    choices:
      One: maps.response.sum() == 1
      Every cell that it covers: maps.response.sum() > 1
    after: >-
      Size plays no part. One cell must describe the whole object, and it can: through the network's layers, every
      cell sees the whole picture.

  - scene: one-box
    change: { loss: v1-paper }
    maps: [response]
    predicted: false
    text: >-
      The picture is {{ scene.width }} px wide, so a cell is {{ cell_size.w }} px. The column is the centre's `x` divided
      by that, rounded down: $\lfloor {{ box[0].x }} / {{ cell_size.w }} \rfloor = {{ box[0].column }}$. The row comes
      from `y` in the same way: $\lfloor {{ box[0].y }} / {{ cell_size.h }} \rfloor = {{ box[0].row }}$.
    task: Give the object to row {{ scene.grid - 2 }}, column 1.
    check: box | length == 1 and box[0].row == scene.grid - 2 and box[0].column == 1
    hint: Rows count downwards and columns to the right, both from 0.
    solution: { boxes: [{ xyxy: [10, 282, 182, 422], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [282, 10, 422, 182], class: 1 }]
      - boxes: [{ xyxy: [150, 110, 372, 250], class: 1 }, { xyxy: [10, 282, 182, 422], class: 1 }]
    after: >-
      A box is written `x`, `y`, but a tensor is indexed row, column: `y` first. Swapping the two is a classic bug.
