title: Non-maximum suppression
steps:
  - scene: duplicates
    view: { mode: detect, stage: nms, upto: 0, threshold: 0.35 }
    maps: [table]
    tools: [rounds]
    text: |
      **Non-maximum suppression**, NMS, removes duplicates, in rounds:

      1. The best-scoring box that is left wins, and is kept.
      1. It removes each box of its class whose IoU with it is above {{ view.nms }}.

      It never looks at the true boxes, which a new picture does not have.
    task: Press **Next round** until every box is decided.
    check: view.upto is none or view.upto >= detect.rounds | length
    hint: Before each press, guess which box wins and which it strikes out.
    solution: { view: { upto: 3 } }
    wrong: [{ view: { upto: 2 } }]
    after: "{{ detect.candidates | length }} boxes went in and {{ detect.found | length }} came out, one for each object."

  - view: { mode: detect, stage: nms, threshold: 0.35, nms: 0.1 }
    maps: [table]
    tools: [nms]
    text: >-
      The IoU above which a box goes is ours to choose. A low limit is hard on duplicates. Look at the two
      {{ start.box[0].name }}s: they are different objects, and they overlap.
    question: With the limit at {{ view.nms }}, how many boxes are kept?
    choices:
      "{{ box | length - 1 }}": detect.found | length == box | length - 1
      "{{ box | length }}": detect.found | length == box | length
      "{{ detect.candidates | length }}": detect.found | length == detect.candidates | length
    after: >-
      NMS cannot tell a neighbour from a duplicate, so one {{ box[0].name }}'s box removes the other's. This is why
      crowds are hard.

  - view: { mode: detect, stage: nms, threshold: 0.35, nms: 0.9 }
    maps: [table]
    tools: [nms]
    text: >-
      A high limit spares the neighbours, and the duplicates too. At {{ view.nms }}, NMS keeps
      {{ detect.found | length }} boxes for {{ box | length }} objects.
    task: Find a limit that keeps exactly one box for each object.
    check: detect.missed == 0 and detect.false_positives == 0 and view.threshold == start.view.threshold
    hint: It has to lie below the IoU of every duplicate with its winner, and above that of the two neighbours.
    solution: { view: { nms: 0.45 } }
    wrong: [{ view: { nms: 0.1 } }, { view: { nms: 0.65 } }]
    after: >-
      Any limit in that gap will do. YOLOv10 and YOLO26 train one box for each object instead, and need no NMS.
