// The table of true boxes, and the settings.

import { button, el, labelled, numberInput, range, region, segments, select, swatch, table } from "./dom.js";
import { addBox } from "./editor.js";

const BOXES_A_PAGE = 20;

export const classOptions = (board) =>
  board.scene.classes.map((name, index) => [index, `${index} ${name.slice(0, 24)}`]);

export function boxesPart(board) {
  let page = 0;
  const signature = () => [board.scene.boxes, board.scene.classes, board.frame?.flags, page, board.notice];
  return region("", {}, signature, () => {
    const { boxes } = board.scene;
    const pages = Math.ceil(boxes.length / BOXES_A_PAGE);
    const first = Math.min(page, Math.max(0, pages - 1)) * BOXES_A_PAGE;
    const corners = ["x0", "y0", "x1", "y1"];
    const rows = boxes.slice(first, first + BOXES_A_PAGE).map((box, offset) => {
      const index = first + offset;
      const edge = (name, at) =>
        numberInput(`${name} of #${index}`, box.xyxy[at], (typed) =>
          board.changeBox(index, { xyxy: board.scene.boxes[index].xyxy.with(at, typed) }),
        );
      return [
        el("span", {}, swatch(board.classColour(box.class)), `#${index}`),
        select(`Class of #${index}`, classOptions(board), box.class, (chosen) =>
          board.changeBox(index, { class: chosen }),
        ),
        ...corners.map(edge),
        el(
          "span",
          {},
          button("Delete", () => board.deleteBox(index), { "aria-label": `Delete #${index}` }),
          ` ${board.frame?.flags?.[index] ?? ""}`,
        ),
      ];
    });
    const pageOptions = range(pages).map((one) => [one, `#${one * BOXES_A_PAGE} and on`]);
    return [
      boxes.length > 0 && table(["object", "class", ...corners, "remove"], rows, "True boxes, in pixels"),
      el(
        ".yv-bar",
        {},
        button("Add a box", () => addBox(board)),
        pages > 1 && select("Page", pageOptions, page, (one) => board.set({}, (page = one))),
      ),
    ];
  });
}

export function settingsPart(board) {
  const signature = () => [{ ...board.scene, boxes: 0, prediction: 0, recipe: 0, edits: 0, picture: 0 }, board.notice];
  const group = (title, ...children) => el("fieldset", {}, el("legend", {}, title), children);
  return region(".yv-settings", {}, signature, () => [
    group("Image and grid", imageFields(board), board.isV1 ? gridFields(board) : anchorFields(board)),
    group("Weights λ", weightFields(board)),
    group("Switches", switchFields(board)),
  ]);
}

const whole = (label, value, set, max) => labelled(label, numberInput(label, value, set, { min: 1, max, step: 1 }));

function textField(label, value, set) {
  const input = el("input", { type: "text", value, onchange: () => set(input.value) });
  return labelled(label, input);
}

function imageFields(board) {
  const { width, height, classes } = board.scene;
  const resize = async (size) => {
    const response = await board.perform("resize", { size });
    if (response) board.setScene(await response.json());
  };
  const rename = (text) => {
    const names = text
      .split(/[,;\t]/)
      .map((name) => name.trim())
      .filter(Boolean);
    if (!names.length) return board.tell("Give at least one class, as in: cat, dog.", "error");
    // A box follows its class's name. If the name is gone, it takes the new name in that place, or else the first.
    const follow = (box) => {
      const named = names.indexOf(classes[box.class]);
      return { ...box, class: named >= 0 ? named : box.class < names.length ? box.class : 0 };
    };
    const { boxes, recipe } = board.scene;
    const changed = {
      classes: names,
      boxes: boxes.map(follow),
      recipe: { ...recipe, truth: recipe.truth?.map(follow) },
    };
    if (names.length === classes.length) board.change(changed);
    else board.reshape(changed);
  };
  return [
    el(
      ".yv-bar",
      {},
      whole("Width", width, (typed) => resize([typed, board.scene.height])),
      whole("Height", height, (typed) => resize([board.scene.width, typed])),
    ),
    textField("Classes", classes.join(", "), rename),
  ];
}

function gridFields(board) {
  const { limits } = board.catalogue;
  return el(
    ".yv-bar",
    {},
    whole("Grid S", board.scene.grid, (grid) => board.reshape({ grid }), limits.grid),
    whole(
      "Boxes a cell B",
      board.scene.boxes_per_cell,
      (boxes_per_cell) => board.reshape({ boxes_per_cell }),
      limits.boxesPerCell,
    ),
  );
}

function anchorFields(board) {
  const { strides, anchors, liable_threshold } = board.scene;
  const numbers = (text) => (text.match(/-?\d*\.?\d+/g) ?? []).map(Number);
  const setStrides = (text) => {
    const valid = numbers(text).length && numbers(text).every((stride) => Number.isInteger(stride) && stride > 0);
    if (!valid) return board.tell("Give one whole number of pixels for each scale, as in: 32, 16.", "error");
    const usual = (stride) => board.catalogue.anchorsInCells.map((sides) => sides.map((side) => side * stride));
    board.reshape({
      strides: numbers(text),
      anchors: numbers(text).map((stride) => anchors[strides.indexOf(stride)] ?? usual(stride)),
    });
  };
  const setAnchors = (scale) => (text) => {
    const sides = numbers(text);
    if (!sides.length || sides.length % 2)
      return board.tell("Each anchor needs a width and a height, as in 56x112, 80x80.", "error");
    const changed = {
      anchors: anchors.with(
        scale,
        range(sides.length / 2).map((anchor) => sides.slice(2 * anchor, 2 * anchor + 2)),
      ),
    };
    if (sides.length / 2 === anchors[scale].length) board.change(changed);
    else board.reshape(changed);
  };
  const threshold = numberInput(
    "Liable threshold",
    liable_threshold,
    (typed) => board.change({ liable_threshold: typed }),
    { min: 0, max: 1 },
  );
  return [
    el(".yv-bar", {}, textField("Strides", strides.join(", "), setStrides), labelled("Liable threshold", threshold)),
    strides.map((stride, scale) =>
      textField(
        `Anchors at stride ${stride}`,
        anchors[scale].map((sides) => sides.join("x")).join(", "),
        setAnchors(scale),
      ),
    ),
  ];
}

function weightFields(board) {
  return Object.entries({ ...board.family.weights, ...board.scene.weights }).map(([term, weight]) => {
    const set = (typed) => board.change({ weights: { ...board.scene.weights, [term]: typed } });
    return labelled(
      [swatch(board.catalogue.colours.terms[term]), term],
      numberInput(`Weight of ${term}`, weight, set, { min: 0 }),
    );
  });
}

function switchFields(board) {
  const { original, mended, switches } = board.family;
  const side = board.scene.loss.split("-")[1];
  return Object.entries(switches).map(([name, one]) => {
    const now = board.scene.switches[name] ?? side;
    const turn = (to) => {
      const { [name]: _, ...others } = board.scene.switches;
      board.change({ switches: to === side ? others : { ...others, [name]: to } });
    };
    const sides = segments(
      one.title,
      [
        [original, original, one.original],
        [mended, mended, one.mended],
      ],
      now,
      turn,
    );
    return el(
      ".yv-bar",
      {},
      sides,
      el(
        ".yv-switch",
        {},
        el("b", {}, one.title),
        el("span.yv-quiet", {}, now === original ? one.original : one.mended),
      ),
    );
  });
}
