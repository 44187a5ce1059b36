// The rows of heatmaps and tables beside the picture.

import { button, clamp, el, table } from "./dom.js";
import { movedCell } from "./editor.js";
import { brief, drawHeatmap, scaleColours } from "./heatmap.js";
import { openLarge } from "./large.js";
import { CanvasPen } from "./pens.js";

const MOST_STRETCH = 1.35; // a map may be this much wider or taller than the picture's shape

export const spanOf = (row) => row.items.reduce((sum, item) => sum + (item.span ?? 1), 0);

export function mapsPart(board, legend) {
  const tip = el(".yv-tip", { hidden: true });
  const element = el(
    ".yv-maps",
    {},
    el("p.yv-loading", { role: "status" }, "Loading TensorFlow… You can already draw."),
  );
  let layout;
  let parts = [];
  let drawn = {};

  function build(rows) {
    const columns = Math.max(...rows.map(spanOf));
    parts = [];
    const lines = rows.map((row, index) => {
      const items = row.items.map((item) => (item.values ? panelPart(board, item, tip) : tablePart(item)));
      parts.push(...items);
      const spare = index === 0 && columns - spanOf(row) >= 2 && legend?.();
      const grid = el(
        ".yv-items",
        { style: `grid-template-columns: repeat(${columns}, minmax(0, 1fr))` },
        items.map((item) => item.element),
        spare,
      );
      const onlyText = row.items.every((item) => !item.values);
      return el(
        onlyText ? ".yv-row.yv-text-row" : ".yv-row",
        {},
        rows.some((one) => one.title) && el(".yv-row-title"),
        grid,
      );
    });
    element.replaceChildren(...lines, tip);
  }

  return {
    element,
    update(theme, size) {
      const rows = board.frame?.rows;
      if (!rows) return;
      const now = JSON.stringify([board.isV1, rows.map((row) => row.items.map((item) => [item.name, item.title]))]);
      if (now !== layout) {
        build(rows);
        [layout, drawn] = [now, {}];
      }
      rows.forEach((row, index) => {
        const line = element.children[index];
        line.classList.toggle(
          "yv-covered",
          board.locked || (board.view.revealed !== null && index >= board.view.revealed),
        );
        const title = line.querySelector(".yv-row-title");
        if (title && title.textContent !== row.title) title.textContent = row.title;
      });
      const room = `${size} ${board.scene.width / board.scene.height}`;
      const everything = drawn.theme !== theme || drawn.room !== room;
      if (everything || drawn.rows !== rows) {
        // Most edits leave most maps as they were, and drawing is the slowest part of an edit.
        const items = rows.flatMap((row) => row.items);
        const texts = items.map((item) => JSON.stringify(item));
        const stale = parts.filter((_, index) => everything || texts[index] !== drawn.texts[index]);
        for (const part of stale) part.fill(items[parts.indexOf(part)], theme);
        // Every measurement before any resizing, so that the browser lays the page out only once.
        if (everything) parts.map((part) => part.measure?.()).forEach((resize) => resize?.());
        for (const part of stale) part.draw?.(theme);
        drawn = { rows, texts, theme, room };
      }
      parts.forEach((part) => part.mark?.());
    },
  };
}

function tablePart({ title, span }) {
  const element = el(".yv-table", {
    style: `grid-column: span ${span}`,
    tabIndex: 0,
    role: "group",
    "aria-label": title,
  });
  return {
    element,
    fill({ header, rows, note }) {
      const letters = header.reduce(
        (sum, _, column) => sum + 2 + Math.max(...[header, ...rows].map((row) => row[column].length)),
        0,
      );
      element.style.setProperty("--letters", letters);
      element.replaceChildren(table(header, rows, title), note && el("p.yv-quiet", {}, note));
    },
  };
}

function panelPart(board, panel, tip) {
  const canvas = el("canvas");
  const [inspected, hovered, callout] = [el(".yv-inspected"), el(".yv-hovered"), el(".yv-callout")];
  let width, height, numbered, marked;
  const map = el(".yv-map", { "data-map": panel.name, role: "img", tabIndex: 0 }, canvas, inspected, hovered, callout);
  const room = el(".yv-room", {}, map);
  const [total, low, bar, high] = [el("b"), el("span"), el("i"), el("span")];
  const title =
    board.kind === "still"
      ? el("span.yv-title", {}, panel.title)
      : button(panel.title, () => openLarge(board, panel, map), { className: "yv-title" });
  const element = el(".yv-panel", {}, el(".yv-heading", {}, title, total, el(".yv-scale", {}, low, bar, high)), room);
  const onGrid = () => board.view.mode !== "overlap";

  function cellAt(event) {
    const area = map.getBoundingClientRect();
    const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
    return [
      index((event.clientY - area.top) / area.height, panel.values.length),
      index((event.clientX - area.left) / area.width, panel.values[0].length),
    ];
  }

  function describe([row, column]) {
    const cell = panel.values[row]?.[column] ?? [];
    const text = (value, strip) =>
      `${cell.length > 1 ? `${panel.strip} ${strip}: ` : ""}${value === null ? "NaN" : Number(value.toPrecision(4))}`;
    return `${panel.title}${onGrid() ? `, cell (${row}, ${column})` : ""}\n${cell.map(text).join("\n")}`;
  }

  map.onpointermove = (event) => {
    const cell = cellAt(event);
    if (onGrid() && String(cell) !== String(board.hover)) board.set({ hover: cell });
    tip.replaceChildren(describe(cell), el("p.yv-quiet", {}, panel.note));
    tip.hidden = false;
    const left = event.clientX + 260 > innerWidth ? event.clientX - 250 : event.clientX + 16;
    tip.style.translate = `${left}px ${event.clientY + 16}px`;
  };
  map.onpointerleave = () => {
    tip.hidden = true;
    board.set({ hover: null });
  };
  const inspect = (cell) => onGrid() && board.look({ cell, map: panel.name, drawer: "inspector" });
  map.onclick = (event) => inspect(cellAt(event));
  map.onkeydown = (event) => {
    const cell = board.view.revealed === null && movedCell(board, event.key);
    if (!cell) return;
    event.preventDefault();
    inspect(cell);
  };

  return {
    element,
    fill(next, theme) {
      panel = next;
      title.title = `${panel.note}${board.kind === "still" ? "" : " Click to open it large."}`;
      total.textContent = panel.total === null ? "" : panel.total.toFixed(3);
      [low.textContent, high.textContent] = [brief(panel.low), brief(panel.high)];
      bar.style.background = `linear-gradient(to right, ${scaleColours(board, panel, theme)})`;
    },
    measure() {
      const aspect = clamp(board.scene.width / board.scene.height, 1 / 2, 2);
      width = Math.floor(Math.min(room.clientWidth, room.clientHeight * aspect * MOST_STRETCH));
      height = Math.floor(Math.min(room.clientHeight, (room.clientWidth / aspect) * 1.1));
      return () => {
        Object.assign(map.style, { width: `${width}px`, height: `${height}px` });
        element.style.setProperty("--map-width", `${width}px`);
      };
    },
    draw(theme) {
      numbered = drawHeatmap(new CanvasPen(canvas, width, height), board, panel, theme, width, height);
      marked = null;
    },
    mark() {
      const now = `${board.view.cell} ${board.hover} ${board.dragging}`;
      if (now === marked) return;
      marked = now;
      const [rows, columns] = [panel.values.length, panel.values[0].length];
      for (const [marker, cell] of [
        [inspected, board.view.cell],
        [hovered, board.dragging ? null : board.hover],
      ]) {
        marker.hidden = !cell || !onGrid() || cell[0] >= rows || cell[1] >= columns;
        if (!marker.hidden)
          marker.style.cssText = `top:${(100 * cell[0]) / rows}%;left:${(100 * cell[1]) / columns}%;height:${100 / rows}%;width:${100 / columns}%`;
      }
      // Where the cells are too small for numbers, the cell being looked at shows its own beside it.
      const [row, column] = (!board.dragging && board.hover) || board.view.cell || [];
      const values = panel.values[row]?.[column] ?? [];
      callout.hidden = numbered || !onGrid() || values.every((value) => value === 0);
      if (!callout.hidden) {
        callout.textContent = values.map(brief).join("\n");
        const across =
          column < columns / 2
            ? `left:calc(${(100 * (column + 1)) / columns}% + 3px)`
            : `right:calc(${100 - (100 * column) / columns}% + 3px)`;
        callout.style.cssText = `${across};${row < rows / 2 ? `top:${(100 * row) / rows}%` : `bottom:${100 - (100 * (row + 1)) / rows}%`}`;
      }
      map.ariaLabel = board.view.cell ? describe(board.view.cell) : `${panel.title} heatmap. ${panel.note}`;
    },
  };
}
