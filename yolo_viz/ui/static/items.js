// One item of a row on the page: a heatmap, a table or a drawing, under its heading.

import { button, el, swatch, table } from "./dom.js";
import { DRAWINGS } from "./drawings.js";
import { explained, explainer, glossaryOf } from "./glossary.js";
import { openLarge } from "./large.js";
import { heatmapPart } from "./map.js";
import { paint } from "./pens.js";

// A part has an element and `fill(item)`. One that is drawn also has a `room`, `measure()` and `draw(theme)`.
export function itemPart(board, item, tip) {
  if (item.kind === "table") return tablePart(board, item);
  const body = item.kind === "heatmap" ? heatmapPart(board, item, tip) : drawingPart(board, item);
  const total = el("b.yv-cost");
  const meaning = () =>
    [item.note, glossaryOf(board)[item.name]].map((text) => text && el("p", {}, explained(board, text)));
  const code = item.kind === "heatmap" && board.kind !== "still";
  const heading = el(
    ".yv-heading",
    {},
    item.note ? explainer(item.title, meaning, { className: "yv-plain" }) : el("span.yv-plain", {}, item.title),
    item.symbol && item.symbol !== item.name && el("span.yv-symbol", {}, item.symbol),
    code &&
      button(item.name, () => openLarge(board, item, body.room), { className: "yv-title", title: "Open it large" }),
    total,
    Object.entries(item.categories ?? {}).map(([name, colour]) => el("span.yv-category", {}, swatch(colour), name)),
  );
  return {
    ...body,
    element: el(".yv-panel", { style: `--span: ${item.span ?? 1}` }, heading, body.room),
    fill(next) {
      item = next;
      body.fill(next);
      const text = item.total?.toFixed(3) ?? "";
      if (total.textContent !== text) total.textContent = text;
    },
  };
}

function drawingPart(board, item) {
  const { draw, followsScene } = DRAWINGS[item.kind];
  const canvas = el("canvas", { role: "img", "aria-label": `${item.title}. ${item.note}`, "data-drawing": item.kind });
  const room = el(".yv-room", {}, canvas);
  let width, height;
  return {
    room,
    followsScene,
    fill: (next) => (item = next),
    measure() {
      [width, height] = [room.clientWidth, room.clientHeight];
      const aspect = followsScene ? board.scene.width / board.scene.height : width / height;
      [width, height] = [Math.min(width, height * aspect), Math.min(height, width / aspect)].map(Math.floor);
      return () => Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    },
    draw: (theme) =>
      paint(canvas, width, height, (pen) => {
        pen.rect(0, 0, width, height, { fill: theme.paper });
        draw(pen, item, { board, theme, width, height });
      }),
  };
}

function tablePart(board, { title, span }) {
  const element = el(".yv-table", { style: `--span: ${span}`, tabIndex: 0, role: "group", "aria-label": title });
  return {
    element,
    fill({ header, rows, note, highlighted }) {
      const widest = (column) => Math.max(...[header, ...rows].map((row) => row[column].length));
      element.style.setProperty(
        "--letters",
        header.reduce((sum, _, column) => sum + 2 + widest(column), 0),
      );
      const cells = rows.map(([first, ...rest]) => [explained(board, first), ...rest]);
      const built = table(header, cells, title);
      for (const row of highlighted ?? []) built.tBodies[0].rows[row]?.classList.add("yv-highlighted");
      element.replaceChildren(built, note && el("p.yv-quiet", {}, explained(board, note)));
    },
  };
}
