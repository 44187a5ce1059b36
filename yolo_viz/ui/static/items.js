// One item of a row on the page: a heatmap, a table or a drawing, under its heading.

import { button, el, setText, swatch, table } from "./dom.js";
import { DRAWINGS } from "./drawings.js";
import { explained, explainer, glossaryOf } from "./glossary.js";
import { openLarge } from "./large.js";
import { heatmapPart } from "./map.js";
import { paint } from "./pens.js";

// A part has an element and `fill(item)`. One that is drawn also has a `room`, `measure()` and `draw(theme)`.
export function itemPart(board, item, tip) {
  if (item.kind === "table") return tablePart(board, item);
  const body = item.kind === "heatmap" ? heatmapPart(board, item, tip) : drawingPart(board, item);
  const [title, total] = [el("span"), el("b.yv-cost")];
  const meaning = () =>
    [item.note, glossaryOf(board)[item.name]].map((text) => text && el("p", {}, explained(board, text)));
  const enlarge = () => openLarge(board, item, body.room);
  const names = [
    item.symbol && item.symbol !== item.name && el("span.yv-symbol", {}, item.symbol),
    item.kind === "heatmap" &&
      board.kind !== "still" &&
      button(item.name, enlarge, { className: "yv-title", title: "Its name in the code. Click to open it large." }),
  ];
  const key = Object.entries(item.categories ?? {}).map(([name, colour]) => el("span", {}, swatch(colour), name));
  const heading = el(
    ".yv-heading",
    {},
    item.note ? explainer(title, meaning, { className: "yv-plain" }) : el("span.yv-plain", {}, title),
    names.some(Boolean) && el("span.yv-names", {}, names),
    total,
    key.length > 0 && el("span.yv-categories", {}, key),
  );
  return {
    ...body,
    element: el(".yv-panel", { style: `--span: ${item.span ?? 1}` }, heading, body.room),
    fill(next) {
      item = next;
      body.fill(next);
      setText(title, item.title);
      setText(total, item.total?.toFixed(3) ?? "");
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
  let built, shape;
  return {
    element,
    fill({ title, header, rows, note, highlighted }) {
      // A drag seldom changes more than the numbers, and those are quickest to change in place.
      const now = JSON.stringify([title, header, rows.map(([first]) => first), note]);
      if (now !== shape) {
        const widest = (column) => Math.max(...[header, ...rows].map((row) => row[column].length));
        const letters = header.reduce((sum, _, column) => sum + 2 + widest(column), 0);
        element.style.setProperty("--letters", letters);
        built = table(
          header,
          rows.map(([first, ...rest]) => [explained(board, first), ...rest]),
          title,
        );
        element.replaceChildren(
          el("p.yv-table-title", {}, title),
          built,
          note && el("p.yv-quiet", {}, explained(board, note)),
        );
        shape = now;
      }
      [...built.tBodies[0].rows].forEach((line, row) => {
        line.classList.toggle("yv-highlighted", highlighted.includes(row));
        rows[row].forEach((text, column) => column && setText(line.cells[column], text));
      });
    },
  };
}
