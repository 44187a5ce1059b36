// The settings: the image, the family's own options, its weights and its switches, all from its description.

import { el, labelled, numberInput, region, segments, swatch } from "./dom.js";
import { explainer } from "./glossary.js";

export function settingsPart(board) {
  const signature = () => [{ ...board.scene, boxes: 0, prediction: 0, recipe: 0, edits: 0, picture: 0 }, board.notice];
  const group = (title, children) => children.length > 0 && el("fieldset", {}, el("legend", {}, title), children);
  return region(".yv-settings", {}, signature, () => [
    group("Image", imageFields(board)),
    group(
      board.family.title,
      board.family.fields.flatMap((field) => (FIELDS[field.kind] ?? numberField)(board, field)),
    ),
    group("Weights λ", weightFields(board)),
    group("Switches", switchFields(board)),
  ]);
}

const helped = (title, help, control) => el(".yv-field", {}, help ? explainer(title, () => help) : title, control);

function textField(title, help, value, set) {
  const input = el("input", { type: "text", value, "aria-label": title, onchange: () => set(input.value) });
  return helped(title, help, input);
}

function numberField(board, { name, title, help, kind, min, max, optional }) {
  const properties = { min, max, step: kind === "integer" ? 1 : "any", placeholder: optional ? "none" : null };
  return helped(
    title,
    help,
    numberInput(title, board.scene[name], (typed) => board.convert({ [name]: typed }), properties),
  );
}

// The server reads what is typed, and says what is wrong with it.
const imageFields = (board) => [
  numberField(board, { name: "width", title: "Width", kind: "integer", min: 1 }),
  numberField(board, { name: "height", title: "Height", kind: "integer", min: 1 }),
  textField("Classes", "Their names, with commas between.", board.scene.classes.join(", "), (classes) =>
    board.convert({ classes }),
  ),
];

const FIELDS = {
  strides: (board, { title, help }) =>
    textField(title, help, board.scene.strides.join(", "), (strides) => board.convert({ strides })),
  anchors: (board, { title, help }) =>
    board.scene.anchors.map((shapes, scale) => {
      const text = shapes.map((sides) => sides.join("x")).join(", ");
      return textField(`${title} at stride ${board.scene.strides[scale]}`, help, text, (typed) =>
        board.convert({ anchors: { [scale]: typed } }),
      );
    }),
};

function weightFields(board) {
  return Object.entries(board.family.terms).map(([term, { weight, colour }]) => {
    const set = (typed) => board.change({ weights: { ...board.scene.weights, [term]: typed } });
    return labelled(
      [swatch(colour), term],
      numberInput(`Weight of ${term}`, board.scene.weights[term] ?? weight, set, { min: 0 }),
    );
  });
}

function switchFields(board) {
  const usual = board.family.variants[board.scene.loss].switches;
  return Object.entries(board.family.switches).map(([name, { title, sides }]) => {
    const now = board.scene.switches[name] ?? usual[name];
    const turn = (to) => {
      const switches = { ...board.scene.switches, [name]: to };
      if (to === usual[name]) delete switches[name];
      board.change({ switches });
    };
    const options = Object.entries(sides).map(([side, text]) => [side, side, text]);
    const meaning = el(".yv-switch", {}, el("b", {}, title), el("span.yv-quiet", {}, sides[now]));
    return el(".yv-bar", {}, segments(title, options, now, turn), meaning);
  });
}
