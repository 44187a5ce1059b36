title: Why noobject is weighted down
steps:
  - scene:
      loss: v1-paper
      boxes: [{ xyxy: [150, 110, 372, 250], class: 1 }]
      recipe: { source: random, seed: 1 }
      weights: { noobject: 1 }
    maps: [I, no_I]
    text: >-
      A box that is not responsible should predict zero confidence. `no_I` marks them all:
      {{ maps.no_I.sum() }} boxes, against {{ maps.I.sum() }} in `I`. Most of any picture is background.

  - maps: [object, noobject]
    text: >-
      This is an untrained network: its confidences are random. The `object` term charges the responsible box's
      confidence and `noobject` all the others, and here both have the weight {{ weights.noobject }}.
    question: Which term is larger?
    choices:
      "`object`": terms.object > 2 * terms.noobject
      They are about equal: 0.5 <= terms.object / terms.noobject <= 2
      "`noobject`": terms.noobject > 2 * terms.object
    after: >-
      {{ terms.noobject }} against {{ terms.object }}. All boxes share the network's weights, so its quickest gain is
      to say "nothing here" everywhere.

  - change: { weights: {} }
    maps: [object, noobject]
    tools: [descend]
    text: >-
      So the paper sets the weight of `noobject` to {{ weights.noobject }} and that of `coord` to
      {{ weights.coord }}. That softens the imbalance and does not end it: `noobject` is {{ terms.noobject }},
      and `object` is {{ terms.object }}.
    task: Press **Descend**, and wait until the background is quiet.
    check: terms.noobject < 0.05
    solution: { descend: 200 }
    after: >-
      The responsible box kept a confidence of {{ box[0].confidence[box[0].answering[0]] | round(2) }}, because here
      each value moves by itself. In a network they share weights, and the background would drag it down too.
