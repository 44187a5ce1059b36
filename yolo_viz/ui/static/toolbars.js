// The controls above the picture and the maps.

import { button, el, labelled, numberInput, range, region, segments, select, swatch } from "./dom.js";
import { addBox, chooseClass } from "./editor.js";
import { classOptions } from "./forms.js";

const SOURCES = [
  ["near", "near the truth"],
  ["perfect", "perfect"],
  ["random", "random"],
  ["zeros", "zeros"],
  ["model", "trained model"],
];

export function lossChoice(board) {
  const { name, original, mended } = board.family;
  const side = Object.keys(board.scene.switches).length ? null : board.scene.loss.split("-")[1];
  return segments(
    "Loss",
    [original, mended].map((one) => [one, one, `${name}-${one}`]),
    side,
    (one) => board.change({ loss: `${name}-${one}`, switches: {} }),
  );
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
  return [el("span.yv-quiet", {}, "Drag"), segments("Which boxes to drag", options, board.editing, edit)];
}

export function scaleChoice(board) {
  if (board.isV1) return null;
  const options = board.scene.strides.map((stride, scale) => [
    scale,
    `${board.gridAt(scale).rows}×${board.gridAt(scale).columns}`,
    `stride ${stride}`,
  ]);
  return segments("Scale", options, board.view.scale, (scale) => {
    // The inspector follows the object that it was on, or else the same spot of the picture.
    const [from, to, { cell }] = [board.grid, board.gridAt(scale), board.view];
    const centres = board.scene.boxes.map(({ xyxy: [x0, y0, x1, y1] }) => [(y0 + y1) / 2, (x0 + x1) / 2]);
    const cellOf = ([y, x], grid) => [
      Math.max(0, Math.min(grid.rows - 1, Math.floor(y / grid.cellH))),
      Math.max(0, Math.min(grid.columns - 1, Math.floor(x / grid.cellW))),
    ];
    const spot =
      cell &&
      (centres.find((centre) => String(cellOf(centre, from)) === String(cell)) ?? [
        (cell[0] + 0.5) * from.cellH,
        (cell[1] + 0.5) * from.cellW,
      ]);
    board.set({ selectedPredicted: 0, hover: null });
    board.look({ scale, cell: cell && cellOf(spot, to), box: board.view.box < to.boxes ? board.view.box : null });
  });
}

export function descentButtons(board) {
  const title = "Gradient descent on the prediction itself";
  return el(
    ".yv-segments",
    { role: "group", "aria-label": title },
    button(board.playing ? "Pause" : "Descend", () => board.play(!board.playing), {
      title,
      "aria-pressed": board.playing,
      style: "min-width: 5.4em",
    }),
    button("Step", () => board.descend(1), { title: "One step of descent" }),
  );
}

export function sceneBar(board, examples, files) {
  const noise = el("input", { type: "range", min: 0, max: 1, step: 0.01 });
  noise.oninput = () => board.change({ recipe: { ...board.scene.recipe, noise: noise.valueAsNumber } }, "noise");
  const signature = () => {
    const { loss, switches, recipe, prediction, picture } = board.scene;
    if (noise.valueAsNumber !== recipe.noise) noise.value = recipe.noise;
    return [loss, switches, recipe.source, Boolean(prediction), Boolean(picture), board.playing, board.notice?.kind];
  };
  return region(".yv-bar.yv-wrap", { role: "toolbar", "aria-label": "Scene" }, signature, () => {
    const { recipe, prediction } = board.scene;
    const chooseSource = (source) => board.regenerate({ source });
    const sources = [...(prediction ? [["exact", "exact numbers"]] : []), ...SOURCES];
    const source = prediction ? "exact" : recipe.source;
    const exampleOptions = Object.keys(examples).map((name) => [
      () => board.open(examples[name]),
      name.replaceAll("-", " "),
    ]);
    return [
      menu("Examples", exampleOptions),
      lossChoice(board),
      labelled(
        "Prediction",
        Object.assign(select("Prediction", sources, source, chooseSource), { className: "yv-source" }),
      ),
      labelled("noise", Object.assign(noise, { disabled: source !== "near" })),
      button("Regenerate", () => board.regenerate({ seed: (board.scene.recipe.seed + 1) % 2 ** 32 }), {
        title: "A new prediction, for the true boxes as they are now",
        disabled: source === "zeros" || source === "model",
      }),
      descentButtons(board),
      el(".yv-gap"),
      menu("Open", [
        [files.openScene, "Scene file…"],
        [files.openPhoto, "Photo…"],
        [files.openPrediction, "Prediction (.npy, .npz)…"],
        ...(board.scene.picture ? [[() => board.change({ picture: undefined }), "Remove the photo"]] : []),
        [() => board.toOtherFamily(), `These boxes under ${board.isV1 ? "YOLOv4" : "YOLOv1"}`],
      ]),
      saveMenu(files),
      button("Copy link", files.copyLink),
      presentButton(board),
    ];
  });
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
  button("Present", () => board.look({ revealed: board.kind === "lesson" ? 3 : 0 }), {
    title: "Large type and no settings. Space goes on, Esc leaves.",
  });

function menu(title, actions) {
  const items = el(
    ".yv-menu",
    { popover: "auto" },
    actions.map(([act, text]) => button(text, () => (items.hidePopover(), act()))),
  );
  const opener = button(`${title} ▾`, null, { popoverTargetElement: items, "aria-label": title });
  items.onbeforetoggle = () => {
    const { left, bottom } = opener.getBoundingClientRect();
    Object.assign(items.style, { left: `${Math.min(left, innerWidth - 240)}px`, top: `${bottom + 2}px` });
  };
  return [opener, items];
}

export function pictureBar(board) {
  const signature = () => [
    board.editing,
    board.selected,
    board.penClass,
    board.scene.classes,
    board.past.length > 0,
    board.future.length > 0,
  ];
  return region(".yv-bar", { role: "toolbar", "aria-label": "Editor" }, signature, () => [
    editChoice(board),
    board.editing === "true" && [
      select("Class", classOptions(board), board.penClass, (index) => chooseClass(board, index)),
      button("Add", () => addBox(board), {
        title: "Add a box (N). Or drag on the picture; with Shift, over other boxes too.",
      }),
      button("Delete", () => board.deleteBox(board.selected), {
        disabled: board.selected === null,
        title: "Delete the selected box (Del)",
      }),
    ],
    el(".yv-gap"),
    button("↶", () => board.undo(), { disabled: !board.past.length, "aria-label": "Undo", title: "Undo (Ctrl+Z)" }),
    button("↷", () => board.redo(), {
      disabled: !board.future.length,
      "aria-label": "Redo",
      title: "Redo (Ctrl+Shift+Z)",
    }),
  ]);
}

export function mapsBar(board) {
  const signature = () => {
    const { mode, object, box, scale, inputs, ciou_parts } = board.view;
    return [
      mode,
      object,
      box,
      scale,
      inputs,
      ciou_parts,
      board.scene.boxes.map((one) => one.class),
      board.scene.classes,
      board.scene.strides,
      board.grid,
    ];
  };
  return region(".yv-bar.yv-wrap", { role: "toolbar", "aria-label": "Maps" }, signature, () => {
    const { view, scene, family } = board;
    const modes = [
      ["maps", "Maps"],
      ["gradients", "Gradients"],
      ["compare", "Compare", `${family.original} beside ${family.mended}`],
    ];
    const objects = scene.boxes.map((box, index) => [index, `#${index} ${scene.classes[box.class].slice(0, 16)}`]);
    const boxes = range(board.grid.boxes).map((box) => [box, `${board.boxName} ${box}`]);
    const toggle = (text, field, title) =>
      el(
        "label.yv-field",
        { title },
        el("input", { type: "checkbox", checked: view[field], onchange: () => board.look({ [field]: !view[field] }) }),
        text,
      );
    const rate = numberInput("Descent rate", board.rate ?? family.descent_rate, (typed) => board.set({ rate: typed }), {
      min: 1e-6,
      max: 100,
    });
    return [
      segments("What to show", modes, view.mode, (mode) => board.look({ mode })),
      scaleChoice(board),
      select("Object", [[null, "all objects"], ...objects], view.object, (object) => board.look({ object })),
      select(`Which ${board.boxName}`, [[null, board.isV1 ? "all boxes" : "all anchors"], ...boxes], view.box, (box) =>
        board.look({ box }),
      ),
      view.mode === "maps" && toggle("Inputs", "inputs", "Also show the predicted confidence and class"),
      view.mode === "maps" &&
        !board.isV1 &&
        toggle("CIoU parts", "ciou_parts", "Overlap, centre distance, enclosing box, shape and weight, on the picture"),
      view.mode === "gradients" && board.kind === "main" && labelled("Descent rate", rate),
    ];
  });
}

// The total stays one element, so that a screen reader or a test can watch it.
export function totalPart(board) {
  const total = el("b.yv-total", { "data-testid": "total-loss" });
  const terms = el("span");
  const element = el(".yv-equation", {}, "total ", total, terms);
  let shown;
  return {
    element,
    update() {
      const { frame, view } = board;
      const absent = frame?.total === undefined;
      element.classList.toggle(
        "yv-covered",
        absent || board.locked || (view.revealed !== null && view.revealed < frame.rows.length),
      );
      if (absent || frame === shown) return;
      shown = frame;
      total.textContent = frame.total?.toFixed(3) ?? "NaN";
      const term = ([name, value], index) => [
        index ? " + " : " = ",
        el("span", {}, swatch(board.catalogue.colours.terms[name]), `${name} ${value?.toFixed(3)}`),
      ];
      terms.replaceChildren(
        ...Object.entries(frame.terms).flatMap(term),
        board.scene.strides?.length > 1 ? ", over all scales" : "",
      );
    },
  };
}
