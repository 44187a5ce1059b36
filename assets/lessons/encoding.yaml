title: Encoding a box by hand
steps:
  - scene:
      loss: v1-paper
      boxes: [{ xyxy: [128, 88, 352, 200], class: 1 }]
      recipe: { source: perfect }
    text: |
      A label gives a box's corners in pixels. A network learns better from numbers between 0 and 1, so each box is
      **encoded** as four of those.

      ![A box over a grid. x and y run from its cell's top left corner to its centre; w and h are its sides.](encoding.svg)

      $x$ and $y$ say where the centre lies **within its cell**. $w$ and $h$ are the box's sides, as shares **of the whole
      picture**, because a box can be much larger than a cell.

  - maps: [response]
    predicted: false
    text: |
      This box runs from ({{ box[0].x0 }}, {{ box[0].y0 }}) to ({{ box[0].x1 }}, {{ box[0].y1 }}), in pixels. A cell is
      {{ cell_size.w }} px, and the centre is in row {{ box[0].row }}, column {{ box[0].column }}.

      $$x = \frac{\text{centre}_x}{ {{ cell_size.w }} } - \text{column} \qquad
        y = \frac{\text{centre}_y}{ {{ cell_size.h }} } - \text{row}$$
    task: Encode the centre, to two decimals.
    blanks:
      $x =$: box[0].x / cell_size.w - box[0].column
      $y =$: box[0].y / cell_size.h - box[0].row
    hint: The centre is half way between the corners, at ({{ box[0].x }}, {{ box[0].y }}).
    wrong: [{ view: { entries: [0.25, 0.75] } }, { view: { entries: [3.75, 2.25] } }, { view: { entries: [0.75] } }]
    after: The whole part of the division picks the cell, and what is left over is the place within it.

  - maps: [response]
    predicted: false
    text: |
      The same box, from ({{ box[0].x0 }}, {{ box[0].y0 }}) to ({{ box[0].x1 }}, {{ box[0].y1 }}). The picture is
      {{ scene.width }}×{{ scene.height }} px.

      $$w = \frac{\text{box width}}{\text{picture width}} \qquad h = \frac{\text{box height}}{\text{picture height}}$$
    task: Encode the size.
    blanks:
      $w =$: box[0].w / scene.width
      $h =$: box[0].h / scene.height
    hint: The box is {{ box[0].w }} px wide and {{ box[0].h }} px high.
    wrong: [{ view: { entries: [3.5, 1.75] } }, { view: { entries: [0.25, 0.5] } }]
    after: The centre is measured in cells and the size in pictures. Mixing the two units is another classic bug.

  - view: { cell: [2, 3] }
    maps: [vector]
    predicted: false
    text: >-
      Here is the cell's output when the prediction is perfect. Find your four numbers in it. The class is
      **one-hot**: 1 for `{{ box[0].name }}`, and 0 for the others. The cell's other box is not needed, so its
      confidence is 0 and its place does not matter.

  - maps: [response]
    predicted: false
    text: >-
      Now go the other way. The box on the board encodes as
      $x = {{ (box[0].x / cell_size.w - box[0].column) | round(2) }}$,
      $y = {{ (box[0].y / cell_size.h - box[0].row) | round(2) }}$,
      $w = {{ (box[0].w / scene.width) | round(2) }}$, $h = {{ (box[0].h / scene.height) | round(2) }}$. Drag its
      middle to move it, and an edge to resize it.
    task: Make $x$ and $y$ both less than {{ 0.2 }}, in any cell.
    check: >-
      box | length == 1 and 0 <= box[0].x / cell_size.w - box[0].column < 0.2
      and 0 <= box[0].y / cell_size.h - box[0].row < 0.2
    hint: Both are measured from the cell's top left corner. Put the dot just inside one.
    solution: { boxes: [{ xyxy: [84, 140, 308, 252], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [76, 132, 300, 244], class: 1 }]
      - boxes: [{ xyxy: [84, 88, 308, 200], class: 1 }]
    after: A few pixels up and to the left, and both jump to nearly 1, in another cell. The network has to learn that jump.
