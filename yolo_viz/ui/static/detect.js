// The Detect view's controls: its stages, its two sliders, and one key press at a time. Python does the rest.

import { button, el, joined, region, segments, setText, slider } from "./dom.js";

const STAGES = [
  ["boxes", "All boxes", "Every box that the network predicts"],
  ["threshold", "Threshold", "Only the boxes that score high enough"],
  ["nms", "NMS", "Non-maximum suppression removes duplicates"],
  ["matches", "True or false", "Each detection against the true boxes"],
  ["curve", "AP", "The precision-recall curve, and the average precision under it"],
];
const MOVE_NAMES = { nms: "round", curve: "point" };

// A lesson's step keeps to its stage, and offers only the controls that it names.
const offers = (board, tool) => !board.step || (!board.locked && board.step.tools.includes(tool));

// The view one key press on or back, or null at the end.
function moved(board, by) {
  const { stage, upto } = board.view;
  const moves = board.frame?.detect?.moves;
  if (!moves || !offers(board, "rounds")) return null;
  const next = Math.min(upto ?? Infinity, moves[stage] ?? 0) + by;
  if (next >= 0 && next <= moves[stage]) return { upto: next };
  const [other] = (!board.step && STAGES[STAGES.findIndex(([name]) => name === stage) + by]) || [];
  return other ? { stage: other, upto: other in moves ? (by > 0 ? 0 : moves[other]) : null } : null;
}

function advance(board, by) {
  const view = moved(board, by);
  if (view) board.look(view);
  return Boolean(view);
}

function controls(board) {
  const live = (label, field) =>
    slider(
      label,
      1,
      0.01,
      () => board.view[field],
      (value) => board.look({ [field]: value }),
    );
  const sliders = { threshold: live("Score threshold", "threshold"), nms: live("NMS IoU", "nms") };
  const signature = () => [board.view.stage, moved(board, -1), moved(board, 1), board.step?.tools, board.locked];
  const steps = region(".yv-bar.yv-wrap", {}, signature, () => {
    const { stage } = board.view;
    const [back, on] = [moved(board, -1), moved(board, 1)];
    const next = MOVE_NAMES[stage] && !on?.stage ? `Next ${MOVE_NAMES[stage]}` : "Next stage";
    return [
      !board.step && segments("Stage", STAGES, stage, (name) => board.look({ stage: name, upto: null })),
      offers(board, "rounds") && [
        // Not `disabled`, which would drop the keyboard's place at the last press.
        button("◀", () => advance(board, -1), { "aria-label": "One back", title: "Page Up", "aria-disabled": !back }),
        button(next, () => advance(board, 1), { title: "Space or Page Down", "aria-disabled": !on }),
        MOVE_NAMES[stage] && button("Replay", () => board.look({ upto: 0 }), { title: "From its start" }),
      ],
    ];
  });
  const caption = el("p.yv-detect-caption", { role: "status", "data-testid": "detect-caption" });
  const bar = el(".yv-bar.yv-wrap", {}, steps.element, sliders.threshold.element, sliders.nms.element);
  const update = () => {
    for (const [tool, { element }] of Object.entries(sliders)) element.hidden = !offers(board, tool);
    caption.hidden = !offers(board, "rounds");
    setText(caption, board.frame?.detect?.caption ?? "");
  };
  return joined(el(".yv-detect", {}, bar, caption), [steps, ...Object.values(sliders), { update }]);
}

export const DETECT = {
  title: "Detect",
  about: "From all predicted boxes to detections, and their mAP",
  controls,
  advance,
  ownBoxes: true,
  legend: { dashed: "predicted box, lettered by score" },
};
