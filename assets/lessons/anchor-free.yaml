title: No anchors (YOLOv8), and DFL
steps:
  - scene:
      loss: v8
      boxes: [{ xyxy: [34, 42, 122, 110], class: 0 }]
      recipe: { seed: 1 }
    view: { scale: 1, cell: [4, 4] }
    maps: [slots_0, slots_1, slots_2]
    text: |
      YOLOv8 has no anchors and no confidence. The middle of each cell is a **point**, which predicts class scores and
      four **distances**: to the left, top, right and bottom of a box. They are the arrows.

      Every point inside an object, on any scale, is a **candidate** to learn it. Those that are chosen are its
      **positives**. Click other cells to see their arrows.

  - view: { scale: 1 }
    maps: [alignment, top_k]
    tools: [scale]
    text: |
      An object ranks its candidates by **alignment**, and picks the best {{ scene.topk }}. With $s$ the point's score
      for the object's class, and $u$ the CIoU of its box with the object:

      $$\text{alignment} = \sqrt{s} \cdot u^6$$
    question: The labels stay the same, but the network learns. Can the object's positives change?
    choices:
      Yes: "box[0].slots != under(recipe={'seed': 2}).box[0].slots"
      No:
        right: "box[0].slots == under(recipe={'seed': 2}).box[0].slots"
        why: That holds for YOLOv3 and YOLOv5, which look only at shapes.
    after: >-
      With another prediction, {{ box[0].slots | reject('in', under(recipe={'seed': 2}).box[0].slots) | list | length }} of
      these {{ box[0].slots | length }} are replaced. The points that are good at both class and box get the job.

  - view: { scale: 0 }
    maps: [slots_0, slots_1, slots_2]
    predicted: false
    text: >-
      A point has to lie inside the object, and even the finest grid has one only every {{ scene.strides[0] }} px. So a
      small object has few to pick from. This one has {{ box[0].slots | length }} positives.
    task: Shrink the box until it has fewer than {{ scene.topk }} positives, but still has one.
    check: >-
      box | length == 1 and 0 < box[0].slots | length < scene.topk
      and box[0].w * box[0].h < start.box[0].w * start.box[0].h / 4
    hint: Drag a corner inwards, until the box is about two cells each way.
    solution: { boxes: [{ xyxy: [66, 66, 84, 84], class: 0 }] }
    wrong:
      - boxes: [{ xyxy: [34, 42, 90, 90], class: 0 }]
      - boxes: [{ xyxy: [146, 146, 234, 214], class: 0 }]
    after: >-
      A tiny box could fall between the points and never be learnt. So, for this test alone, newer releases grow it to
      {{ scene.strides[1] }} px.

  - view: { scale: 1, cell: [4, 4] }
    maps: [histograms]
    text: |
      An object's edge is often vague. So a point predicts each distance as a **histogram**, over 0 to
      {{ scene.reg_max - 1 }} cells, and the box takes its mean. A sharp peak is a sure edge.

      **Distribution focal loss**, DFL, asks for the two bins around the true distance, in the shares whose mean is exactly
      that distance. The dashed line is the truth.

  - view: { scale: 1, cell: [4, 4] }
    maps: [dfl]
    text: >-
      The point of the shaded cell is at $x = {{ (4 + 0.5) * cell_size.w }}$, and the object's left edge at
      $x = {{ box[0].x0 }}$. At a stride of {{ cell_size.w }} px, that is a distance of
      {{ 4.5 - box[0].x0 / cell_size.w }} cells.
    task: Which two shares does DFL ask for? They add up to 1, and their mean is the distance.
    blanks:
      bin {{ (4.5 - box[0].x0 / cell_size.w) | int }}: 1 - (4.5 - box[0].x0 / cell_size.w) % 1
      bin {{ (4.5 - box[0].x0 / cell_size.w) | int + 1 }}: (4.5 - box[0].x0 / cell_size.w) % 1
    hint: The nearer bin gets more. The upper bin's share is what stands after the decimal point.
    wrong: [{ view: { entries: [0.375, 0.625] } }, { view: { entries: [1, 0] } }]
    after: >-
      DFL is the log loss against those shares. It also sets a limit: no side can be more than {{ scene.reg_max - 1 }}
      cells from its point.

  - scene: three-shapes
    change: { loss: v1-paper }
    view: { mode: families }
    maps: [picture]
    text: >-
      Here is one scene under every loss that you have met. A square is a cell that learns an object. YOLOv1 and YOLOv3
      give each object one slot at most, and the later ones give it many. Drag a box, make it tiny, or put it on top of
      another, and see where it is crossed out as lost. On the Loss page this view is **Five YOLOs**.
