title: The grid and the two masks
steps:
  - scene: one-box
    maps: [response]
    predicted: false
    text: >-
      YOLO lays a {{ scene.grid }}×{{ scene.grid }} grid over the picture and gives each object to one cell: the
      one that holds its **centre**, the dot. `response` is 1 there and blank everywhere else. This object belongs to
      row {{ box[0].row }}, column {{ box[0].column }}. Drag it around and watch the 1 jump.

  - maps: [objects, response]
    predicted: false
    text: >-
      A popular TensorFlow version of the loss, **nilboy**'s, has a second mask. `objects` marks every cell that the box touches, however slightly, and each
      of those cells must predict the object's class.
    question: How many cells does `objects` mark for this box?
    choices:
      "{{ maps.response.sum() }}": maps.objects.sum() == maps.response.sum()
      "{{ (box[0].w * box[0].h * scene.grid ** 2 / scene.width / scene.height) | round | int }}": false
      "{{ maps.objects.sum() }}": maps.objects.sum() > maps.response.sum()
    after: >-
      The box has the area of {{ (box[0].w * box[0].h * scene.grid ** 2 / scene.width / scene.height) | round(1) }}
      cells, but it touches {{ maps.objects.sum() }}. `response` still marks {{ maps.response.sum() }}.

  - maps: [objects, response]
    predicted: false
    text: >-
      Size does not decide how many cells a box touches: position does too. Right now `objects` marks
      {{ maps.objects.sum() }} cells. Drag an edge or a corner to resize the box.
    task: Make the box smaller than one cell, yet have it touch four.
    check: maps.objects.sum() == 4 and box[0].w < scene.width / scene.grid and box[0].h < scene.height / scene.grid
    solution: { boxes: [{ xyxy: [172, 172, 216, 216], class: 1 }] }
    after: >-
      On a crossing, a tiny move hands the object to another cell. The network has to learn that jump.

  - scene: one-box
    maps: [objects, class]
    tools: [loss]
    predicted: false
    text: >-
      The `class` term is charged wherever `objects` is 1. It is {{ terms.class }} now. The paper has no second
      mask: it asks only the centre cell for the class.
    task: Switch to **paper**.
    check: scene.loss == 'v1-paper'
    solution: { loss: v1-paper }
    after: "`objects` shrank from {{ under(loss='v1-nilboy').maps.objects.sum() }} cells to {{ maps.objects.sum() }}."
