// The controls above the picture and the maps. Lessons use some of them.

import {
  button,
  checkbox,
  el,
  folded,
  joined,
  labelled,
  menu,
  numberInput,
  range,
  region,
  segments,
  select,
} from "./dom.js";
import { explained, glossaryOf, hint } from "./glossary.js";
import { centreOf } from "./marks.js";
import { MODES } from "./modes.js";

const SOURCES = [
  ["near", "near the truth"],
  ["perfect", "perfect"],
  ["random", "random"],
  ["zeros", "zeros"],
  ["model", "trained model"],
];

export const modesOf = (board) =>
  Object.entries(MODES)
    .filter(([, mode]) => mode.title && mode.offered?.(board) !== false)
    .map(([name, { title, about }]) => [name, title, about]);

function familyChoice(board) {
  const options = Object.values(board.catalogue.families).map((family) => [family.default_loss, family.title]);
  const choice = select("Family", options, board.family.default_loss, (loss) => board.convert({ loss }));
  choice.classList.add("yv-family");
  return choice;
}

export function lossChoice(board) {
  const variants = Object.entries(board.family.variants).map(([loss, { short, title }]) => [loss, short, title]);
  const chosen = Object.keys(board.scene.switches).length ? null : board.scene.loss;
  return variants.length > 1 && segments("Loss", variants, chosen, (loss) => board.convert({ loss }));
}

export function editChoice(board) {
  const edit = (editing) => {
    const first = board.frame?.answering?.[0]?.slice(0, 2) ?? [0, 0];
    if (editing === "predicted" && !board.view.cell) board.look({ cell: first });
    board.set({ editing, selected: null });
  };
  const options = [
    ["true", "true", "Drag the true boxes"],
    ["predicted", "predicted", "Click a cell, then drag its predicted boxes"],
  ];
  return el(".yv-field", {}, el("span", {}, "Drag"), segments("Which boxes to drag", options, board.editing, edit));
}

// The inspector follows the object that it was on, or else the same spot of the picture.
export function chooseScale(board, scale) {
  const [{ cell, box }, { cellW, cellH }] = [board.view, board.grid];
  const centres = board.scene.boxes.map(({ xyxy }) => centreOf(xyxy));
  const spot =
    cell &&
    (centres.find((centre) => String(board.cellAt(centre)) === String(cell)) ?? [
      (cell[1] + 0.5) * cellW,
      (cell[0] + 0.5) * cellH,
    ]);
  board.set({ selectedPredicted: 0, hover: null });
  board.look({ scale, cell: cell && board.cellAt(spot, scale), box: box < board.gridAt(scale).boxes ? box : null });
}

export function scaleChoice(board) {
  const option = (scale) => {
    const { rows, columns, cellW } = board.gridAt(scale);
    return [scale, `${rows}×${columns}`, `stride ${cellW}`];
  };
  return (
    board.scales > 1 &&
    segments("Scale", range(board.scales).map(option), board.view.scale, (scale) => chooseScale(board, scale))
  );
}

export function descentButtons(board) {
  return el(
    ".yv-segments",
    { role: "group", "aria-label": "Gradient descent on the prediction itself" },
    button(board.playing ? "Pause" : "Descend", () => board.play(!board.playing), {
      "aria-pressed": board.playing,
      style: "min-width: 5.2em",
    }),
    button("Step", () => board.descend(1), { title: "One step of descent" }),
  );
}

export const saveMenu = (files) =>
  menu("Save", [
    [files.saveScene, "Scene file (.json)"],
    [files.saveTensors, "Tensors (.npz)"],
    [files.saveReport, "Report (.html)"],
    [files.saveSvg, "Picture and maps (.svg)"],
    [files.savePng, "Picture and maps (.png)"],
  ]);

export const presentButton = (board) =>
  button("Present", () => (board.tell(null), board.look({ revealed: 0 })), {
    className: "yv-flat",
    title: "Large type and no settings. Space goes on, Esc leaves.",
  });

function predictionPanel(board) {
  const noise = el("input", { type: "range", min: 0, max: 1, step: 0.01 });
  noise.oninput = () => board.change({ recipe: { ...board.scene.recipe, noise: noise.valueAsNumber } }, "noise");
  const source = () => (board.scene.prediction ? "exact" : board.scene.recipe.source);
  const signature = () => {
    if (noise.valueAsNumber !== board.scene.recipe.noise) noise.value = board.scene.recipe.noise;
    return [source(), board.editing, board.family.name, board.notice?.kind];
  };
  return region(".yv-form", {}, signature, () => {
    const sources = [...(board.scene.prediction ? [["exact", "exact numbers"]] : []), ...SOURCES];
    const rate = board.rate ?? board.family.descent_rate;
    return [
      el("p.yv-quiet", {}, "What the network is taken to have predicted. It stays put while you move the true boxes."),
      labelled(
        "Start from",
        select("Source of the prediction", sources, source(), (one) => board.regenerate({ source: one })),
      ),
      labelled("Noise", Object.assign(noise, { disabled: source() !== "near" })),
      button("Regenerate", () => board.regenerate({ seed: (board.scene.recipe.seed + 1) % 2 ** 32 }), {
        disabled: source() === "zeros" || source() === "model",
      }),
      editChoice(board),
      labelled(
        "Descent rate",
        numberInput("Descent rate", rate, (typed) => board.set({ rate: typed }), { min: 1e-6, max: 100 }),
      ),
    ];
  });
}

export function sceneBar(board, examples) {
  const about = () =>
    [board.family.about, board.family.variants[board.scene.loss].about].map((text) =>
      el("p", {}, explained(board, text)),
    );
  const loss = region(
    ".yv-bar.yv-of-loss",
    {},
    () => [board.scene.loss, board.scene.switches, board.notice?.kind],
    () => [familyChoice(board), lossChoice(board), hint("this loss", about)],
  );
  const isOffered = ({ scene, view }) => MODES[view.mode].bare || board.familyOf(scene) === board.family;
  const openings = () => examples.filter(isOffered).map((example) => [() => board.open(example), example.title]);
  const examplesMenu = region(
    ".yv-bar",
    {},
    () => board.family.name,
    () => menu("Examples", openings()),
  );
  const prediction = predictionPanel(board);
  const descent = region(
    ".yv-bar",
    {},
    () => board.playing,
    () => [descentButtons(board), hint("descent", () => glossaryOf(board).Descend)],
  );
  const ofLoss = el(".yv-bar.yv-of-loss", {}, folded("Prediction", prediction.element), descent.element);
  const element = el(
    ".yv-bar.yv-wrap",
    { role: "toolbar", "aria-label": "Scene" },
    loss.element,
    examplesMenu.element,
    ofLoss,
  );
  return joined(element, [loss, examplesMenu, prediction, descent]);
}

export function mapsBar(board) {
  const chosen = () => [board.view.mode, board.view.object, board.view.scale, board.grid, board.scene.strides];
  const objectsOf = ({ boxes, classes }) =>
    boxes.map((box, index) => [index, `#${index} ${classes[box.class].slice(0, 16)}`]);
  const main = region(
    ".yv-bar.yv-wrap",
    {},
    () => [chosen(), objectsOf(board.scene), board.family.name],
    () => [
      segments("What to show", modesOf(board), board.view.mode, (mode) => board.look({ mode })),
      scaleChoice(board),
      select("Object", [[null, "all objects"], ...objectsOf(board.scene)], board.view.object, (object) =>
        board.chooseObject(object),
      ),
    ],
  );
  const more = region(
    ".yv-form",
    {},
    () => [board.view.box, board.view.inputs, board.view.ciou_parts, board.grid, board.family.name, board.closeUp],
    () => {
      const { view, family, grid } = board;
      const slots = [[null, `all ${family.slots}`], ...range(grid.boxes).map((box) => [box, `${family.slot} ${box}`])];
      const toggle = (text, field) => checkbox(text, view[field], (on) => board.look({ [field]: on }));
      return [
        grid.boxes > 1 &&
          labelled(
            "Of each cell",
            select(`Which ${family.slot}`, slots, view.box, (box) => board.look({ box })),
          ),
        checkbox("Close-up, where cells are too small for numbers", board.closeUp, (closeUp) => board.set({ closeUp })),
        toggle("Inputs: the predicted scores", "inputs"),
        family.has_ciou && toggle("CIoU parts, on the picture", "ciou_parts"),
      ];
    },
  );
  const element = el(
    ".yv-bar.yv-wrap.yv-of-loss",
    { role: "toolbar", "aria-label": "Maps" },
    main.element,
    folded("Show", more.element),
  );
  return joined(element, [main, more]);
}
