title: Background, and the whole loss
steps:
  - formerly: 03-noobject-weight/1
    scene:
      loss: v1-paper
      boxes: [{ xyxy: [150, 110, 372, 250], class: 1 }]
      recipe: { source: random, seed: 1 }
      weights: { noobject: 1 }
    maps: [I, no_I]
    text: >-
      A box that is not responsible is **background**, and should predict a confidence of 0. The mask `no_I` marks
      them all: {{ maps.no_I.sum() }} boxes, against {{ maps.I.sum() }} in `I`. Drag across an empty part of the picture to
      draw more objects (a finger has to set out sideways). The background stays far ahead.

  - formerly: 03-noobject-weight/2
    maps: [object, noobject]
    text: >-
      This is an untrained network: its confidences are random. The `object` term charges the responsible box's
      confidence, and `noobject` all the others. Each term is multiplied by a **weight**, and here both have
      {{ weights.noobject }}.
    question: Which term is larger?
    choices:
      "`object`": terms.object > 2 * terms.noobject
      They are about equal: 0.5 <= terms.object / terms.noobject <= 2
      "`noobject`": terms.noobject > 2 * terms.object
    after: >-
      `noobject` is {{ terms.noobject | round(1) }} and `object` is {{ terms.object | round(2) }}. All boxes come from one
      network, so its quickest gain is to say "nothing here" everywhere.

  - formerly: 03-noobject-weight/3
    change: { weights: {} }
    maps: [object, noobject]
    tools: [descend]
    text: |
      So the paper weights `noobject` by {{ weights.noobject }} and `coord` by {{ weights.coord }}. That softens the
      imbalance, and does not end it: `noobject` starts at {{ start.terms.noobject | round(2) }}, and `object` at
      {{ start.terms.object | round(2) }}.

      **Descend** runs gradient descent on the predicted numbers themselves. It shows what the loss wants.
    task: Press **Descend**, and wait until the background is quiet.
    check: terms.noobject < 0.05
    hint: The button is just below. It takes a few seconds.
    solution: { descend: 160 }
    wrong: [{ descend: 3 }, { weights: { noobject: 0 } }]
    after: >-
      The responsible box's confidence went from {{ start.box[0].confidence[box[0].answering[0]] | round(2) }} to
      {{ box[0].confidence[box[0].answering[0]] | round(2) }}, following its IoU. Here each number moves by itself. In a
      network, the background would drag it down too.

  - scene: three-shapes
    change: { loss: v1-paper }
    maps: [coord, object, noobject, class]
    text: |
      You have now met nearly all of YOLOv1's loss. The last term, `class`, asks an object's cell for the one-hot class.
      Below, $b$ is a box, a hat marks a prediction, and the sums run over the grid. Drag a box, and see which terms answer.

      $\underset{\text{coord}}{ {{ weights.coord }} \sum I \, (b - \hat{b})^2}$
      $\; + \; \underset{\text{object}}{\sum I \, (C - \hat{C})^2}$
      $\; + \; \underset{\text{noobject}}{ {{ weights.noobject }} \sum (1 - I) \, \hat{C}^2}$
      $\; + \; \underset{\text{class}}{\sum \text{response} \, (p - \hat{p})^2}$
