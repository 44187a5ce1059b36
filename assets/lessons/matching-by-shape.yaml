title: Matching by shape (YOLOv3, YOLOv5)
steps:
  - scene:
      loss: v3
      boxes: [{ xyxy: [54, 58, 114, 104], class: 1 }]
      recipe: { seed: 1 }
    maps: [slots_0, slots_1, slots_2, table]
    predicted: false
    text: |
      Choosing by predicted IoU is a moving target: the choice changes as the network learns. YOLOv3 goes by **shape**
      alone. It centres each of its {{ scene.anchors | map('length') | sum }} anchors, from all {{ scene.strides | length }}
      scales, on the object, and takes the one with the best IoU.

      That anchor, in the cell of the object's centre, is the object's one **slot**. The rest are background, but for those
      that predict a good box anyway, which are **ignored**. Resize the box, and watch the ✓.

  - maps: [slots_0, slots_1, slots_2, table]
    predicted: false
    text: >-
      Small anchors live on the fine grid and large ones on the coarse grid, so an object's size chooses its scale.
      This one, {{ box[0].w }}×{{ box[0].h }} px, goes to stride {{ scene.strides[box[0].slots[0].scale] }}.
    task: Send it to stride {{ scene.strides[0] }}.
    check: box | length == 1 and box[0].slots[0].scale == 0
    hint: Moving it will not help. The largest anchor of that scale is {{ scene.anchors[0][-1] | map('int') | join('×') }} px.
    solution: { boxes: [{ xyxy: [54, 58, 86, 82], class: 1 }] }
    wrong:
      - boxes: [{ xyxy: [4, 8, 64, 54], class: 1 }]
      - boxes: [{ xyxy: [24, 28, 144, 124], class: 1 }]
    after: The fine grid is there for the small objects, which YOLOv1 found hard.

  - change: { boxes: [{ xyxy: [62, 54, 108, 116], class: 1 }, { xyxy: [52, 62, 116, 106], class: 0 }] }
    maps: [slots_0, slots_1, slots_2]
    predicted: false
    text: >-
      A tall object and a wide one, with their centres in the same cell on every scale. YOLOv1 would drop one of them.
    question: How many of the two does YOLOv3 learn?
    choices:
      One: box | selectattr('slots') | list | length == 1
      Both: box | selectattr('slots') | list | length == 2
    after: >-
      Their shapes choose different anchors, so each has its own slot. Now give them the same shape: the later one
      overwrites the other.

  - scene:
      loss: v5
      boxes: [{ xyxy: [54, 58, 116, 104], class: 1 }]
      recipe: { seed: 1 }
    maps: [slots_0, slots_1, slots_2, table]
    predicted: false
    text: >-
      One slot is little to learn from. YOLOv5 takes **every** anchor whose width and height are both within a factor
      of {{ scene.anchor_threshold }} of the object's. It uses each in the centre's cell, and in the two **neighbours**
      that are nearest to the centre.
    question: How many slots learn this one object?
    choices:
      "1": box[0].slots | length == 1
      "{{ box[0].slots | length // 3 }}":
        right: false
        why: That is how many anchors fit, and each is used in three cells.
      "{{ box[0].slots | length }}": box[0].slots | length > 1
    after: >-
      {{ box[0].slots | length }} slots, on {{ box[0].slots | map(attribute='scale') | unique | list | length }} scales.
      That is more to learn from in each picture, and more duplicates for NMS to remove.

  - maps: [slots_0, slots_1, slots_2, table]
    predicted: false
    text: >-
      The table shows how many times too long or too short the object's worse side is, for each anchor. Under
      {{ scene.anchor_threshold }} it fits. Slots now: {{ box[0].slots | length }}.
    task: Reshape the box until no anchor fits.
    check: box | length == 1 and not box[0].slots
    hint: No anchor is long and thin. Make it as wide as the picture, and only a few pixels high.
    solution: { boxes: [{ xyxy: [10, 76, 150, 84], class: 1 }] }
    wrong:
      - boxes: []
      - boxes: [{ xyxy: [54, 58, 70, 70], class: 1 }]
    after: >-
      The object is now in no term, so the network is taught that it is background. Anchors have to suit the data, and
      the Labels page checks that they do.
