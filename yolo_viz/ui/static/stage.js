// The stage: the picture beside its maps and their total. The screen and a slide are both made of it.

import { axesPart, wholeOf } from "./axes.js";
import { button, el, joined, region, setText, swatch } from "./dom.js";
import { attachEditor } from "./editor.js";
import { explained, explainer } from "./glossary.js";
import { mapsPart } from "./maps.js";
import { paint } from "./pens.js";
import { drawPicture } from "./picture.js";

const MOST_WARNINGS = 2;

// The screen adds parts of its own: `tools` under the picture, `controls` above the maps, `spare` beside them.
export function stageParts(board, { tools, controls, spare } = {}) {
  const maps = mapsPart(board, () => board.frame?.rows, { spare: spare?.element, isStage: true });
  maps.element.append(el("p.yv-loading", { role: "status" }, "Loading TensorFlow… You can already draw."));
  const hasLoss = board.kind !== "still";
  const [picture, key, total] = [
    picturePart(board),
    hasLoss && keyPart(board),
    hasLoss && board.kind !== "overlap" && totalPart(board),
  ];
  const warnings = hasLoss && warningsPart(board);
  const stage = el(
    ".yv-stage",
    {},
    el(".yv-left", {}, picture.element, key.element, tools?.element),
    el(".yv-right", {}, controls?.element, maps.element, warnings.element, total.element),
  );
  // The maps go before the picture, which outlines their close-up.
  return joined(stage, [controls, spare, warnings, total, key, tools, maps, picture]);
}

function picturePart(board) {
  const canvas = el("canvas", {
    "data-testid": board.kind === "overlap" ? "overlap-board" : "board",
    tabIndex: 0,
    role: "application",
    "aria-label": `The picture. ${board.readOnly ? "Arrows move the inspected cell." : "Enter selects a box, arrows move it."}`,
  });
  const axes = axesPart();
  const picture = el(".yv-picture", {}, canvas, axes.elements);
  const element = el(".yv-picture-room", {}, picture);
  if (!board.isStilled) attachEditor(canvas, board);
  let measured = {};
  return {
    element,
    update(theme, size) {
      const aspect = board.scene.width / board.scene.height;
      if (measured.size !== size || measured.aspect !== aspect) {
        const width = Math.max(1, Math.floor(Math.min(element.clientWidth, element.clientHeight * aspect)));
        measured = { size, aspect, width, height: Math.max(1, Math.round(width / aspect)) };
        Object.assign(picture.style, { width: `${width}px`, height: `${measured.height}px` });
      }
      const { width, height } = measured;
      const { rows, columns, cellW, cellH } = board.grid;
      const zoom = width / board.scene.width;
      axes.update(board.hasCells ? wholeOf(rows, columns) : null, cellW * zoom, cellH * zoom, theme);
      paint(canvas, width, height, (pen) => drawPicture(pen, board, theme, width, height));
    },
  };
}

// What the picture's lines mean. A prediction that was made for other boxes says so here.
function keyPart(board) {
  const stale = () => board.kind !== "lesson" && board.hasCells && board.frame?.stale;
  const key = (style, text) => el("span", {}, el("i.yv-key", { style: `border-top-style: ${style}` }), text);
  const build = () => {
    if (!board.hasCells) return [key("solid", "true box"), key("dashed", "predicted box")];
    const legend = board.mode.legend ?? (board.step?.predicted === false ? {} : board.family.legend);
    if (!stale())
      return [
        key("solid", "true box"),
        Object.entries(legend).map(([style, text]) => key(style, explained(board, text))),
      ];
    const update = board.kind === "main" && button("Update", () => board.regenerate({}), { className: "yv-link" });
    return el(
      "span.yv-stale",
      { role: "status" },
      key("dashed", board.isStilled ? stale() : explainer("Stale prediction: made before the boxes changed.", stale)),
      " ",
      update,
    );
  };
  const signature = () => [board.family.name, board.view.mode, board.step?.predicted, stale()];
  return region(".yv-bar.yv-quiet.yv-legend", {}, signature, build);
}

// Why the loss learns nothing from a box, and what would mend that.
function warningsPart(board) {
  const lost = () => {
    const { scene, view } = board;
    const indices = view.object === null ? [...scene.boxes.keys()] : [view.object];
    return Map.groupBy(
      indices.filter((index) => board.flagOf(index)?.lost),
      (index) => board.flagOf(index).reason,
    );
  };
  const line = ([reason, indices]) => {
    const names = [...indices.slice(0, 6).map((index) => `#${index}`), ...(indices.length > 6 ? ["…"] : [])];
    return el(
      "p",
      {},
      el("b", {}, `⚠ ${names.join(", ")}: ${board.flagOf(indices[0]).label}. `),
      explained(board, reason),
    );
  };
  const shown = () => [...lost()].sort(([, a], [, b]) => b.includes(board.selected) - a.includes(board.selected));
  return region(".yv-warnings", { role: "status" }, shown, () => shown().slice(0, MOST_WARNINGS).map(line));
}

// The total stays one element, so that a screen reader or a test can watch it.
function totalPart(board) {
  const [total, terms] = [el("b", { "data-testid": "total-loss" }), el("span")];
  const showWhole = () => board.look({ map: "total", drawer: "inspector" });
  const opener = button(["total ", total], showWhole, {
    className: "yv-total",
    title: "Show the code of the whole loss",
  });
  const element = el(".yv-equation", {}, opener, terms);
  let [shown, names, values] = [null, null, []];
  return {
    element,
    update() {
      const { frame } = board;
      element.toggleAttribute("hidden", !board.hasCells);
      element.classList.toggle("yv-covered", frame?.total === undefined || board.covers(frame.rows.length - 1));
      if (frame?.total === undefined || frame === shown) return;
      shown = frame;
      total.textContent = frame.total?.toFixed(3) ?? "NaN";
      const { terms: known } = board.familyOf(board.framed.scene);
      const { strides, loss } = board.framed.scene;
      const isPlain = frame.caption === loss && !board.mode.manyLosses;
      const turned = isPlain || board.presenting ? "" : `, for ${frame.caption}`;
      const remark = (strides?.length > 1 ? ", over all scales" : "") + turned;
      if (names !== Object.keys(frame.terms) + remark) {
        [names, values] = [Object.keys(frame.terms) + remark, Object.keys(frame.terms).map(() => el("span"))];
        const term = (name, index) => [
          index ? " + " : " = ",
          el("span", {}, swatch(known[name]?.colour), values[index]),
        ];
        terms.replaceChildren(...Object.keys(frame.terms).flatMap(term), remark);
      }
      Object.entries(frame.terms).forEach(([name, value], index) => {
        setText(values[index], `${name} ${value?.toFixed(3) ?? "NaN"}`);
      });
    },
  };
}

// Names what is shown, for a slide or an audience: the loss, what was turned, and what was chosen.
export function captionPart(board) {
  const texts = () => {
    const { frame, framed, mode } = board;
    if (!framed) return [];
    const loss = board.hasCells && (frame.caption ?? framed.scene.loss) + (frame.focus ?? "");
    return [mode.heading ?? board.familyOf(framed.scene).title, loss, board.source];
  };
  return region(".yv-caption", {}, texts, () => {
    const [title, ...rest] = texts().filter(Boolean);
    return [el("b", {}, title), rest.map((text) => el("span", {}, text))];
  });
}
