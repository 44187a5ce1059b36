// Rows of heatmaps, tables and drawings. Only what has changed is drawn again.

import { closeUpOf } from "./close-up.js";
import { el, setText } from "./dom.js";
import { itemPart } from "./items.js";

const spanOf = (row) => row.items.reduce((sum, item) => sum + (item.span ?? 1), 0);
const shapeOf = (item) => item?.kind === "heatmap" && `${item.values.length} ${item.values[0].length}`;

// `spare` is an element for the room that the first row leaves free. A presenter reveals the stage's rows in turn.
export function mapsPart(board, rowsOf, { spare, isStage = false } = {}) {
  const tip = el(".yv-tip", { hidden: true });
  const element = el(".yv-maps");
  const rooms = new ResizeObserver(() => {
    resized += 1;
    board.changed();
  });
  const closeUps = new Map(); // by scale
  let [parts, drawn, resized] = [[], {}, 0];
  let layout, led;

  function build(rows) {
    const columns = Math.max(...rows.map(spanOf));
    parts = [];
    rooms.disconnect();
    const lines = rows.map((row, down) => {
      // Maps share their numbers with a neighbour of the same grid: rows with the one before, columns with the one below.
      const items = row.items.map((item, across) => {
        const part = itemPart(board, item, tip);
        part.element.classList.toggle("yv-same-rows", shapeOf(item) === shapeOf(row.items[across - 1]));
        const sameKey = JSON.stringify(item.categories) === JSON.stringify(row.items[across - 1]?.categories);
        part.element.classList.toggle("yv-same-key", sameKey);
        if (part.room) rooms.observe(part.room);
        return part;
      });
      const below = new Set(rows[down + 1]?.items.map(shapeOf));
      const shapes = new Set(row.items.map(shapeOf).filter(Boolean));
      parts.push(...items);
      const free = columns - spanOf(row);
      const grid = el(
        ".yv-items",
        { style: `--columns: ${columns}; --free: ${free}` },
        items.map((item) => item.element),
        down === 0 && free >= 2 && spare,
      );
      const line = el(".yv-row", {}, rows.some((one) => one.title) && el(".yv-row-title"), grid);
      line.classList.toggle("yv-text-row", !items.some((item) => item.room));
      line.classList.toggle("yv-numbered", shapes.size > 1 || [...shapes].some((shape) => !below.has(shape)));
      return line;
    });
    element.replaceChildren(...lines, tip);
  }

  // Each heatmap's close-up, if the board is asked for them.
  function closeUpsOf(items, theme) {
    const scaleOf = (item) => item.scale ?? board.framed?.view.scale ?? 0;
    const maps = items
      .map((item, index) => [item, parts[index].size?.()])
      .filter(([, size]) => size?.[0] && board.hasCells);
    const found = new Map();
    for (const scale of new Set(board.closeUp ? maps.map(([item]) => scaleOf(item)) : [])) {
      const grid = scale < board.scales && board.gridAt(scale);
      const same = maps.filter(([item]) => scaleOf(item) === scale && shapeOf(item) === `${grid.rows} ${grid.columns}`);
      const part = same.length ? closeUpOf(board, scale, same, theme, closeUps.get(scale)) : null;
      closeUps.set(scale, part);
      for (const [item] of part ? same : []) found.set(item, part);
    }
    if (maps.length) board.closeUpOf = found.size ? closeUps.get(board.view.scale) : null;
    return items.map((item) => found.get(item));
  }

  // If one heading of a row is too long for a line, all of them put their names on a second.
  function evenHeadings() {
    const lines = [...element.querySelectorAll(".yv-row")];
    const isCramped = (line) =>
      [...line.querySelectorAll(".yv-panel:has(.yv-names) > .yv-heading")].some((heading) => {
        const words = [...heading.querySelectorAll(".yv-plain, .yv-names > *, .yv-cost:not(:empty)")];
        const space = 0.35 * parseFloat(getComputedStyle(heading).fontSize);
        const needed = words.reduce((sum, word) => sum + (word.firstElementChild ?? word).offsetWidth + space, -space);
        return needed > heading.clientWidth - 1;
      });
    lines.map(isCramped).forEach((cramped, index) => lines[index].classList.toggle("yv-two-lines", cramped));
  }

  // On a phone the maps are one strip, which turns to the map that was asked for.
  function lead(items) {
    const name = board.view.map;
    if (name === led || element.scrollWidth <= element.clientWidth) return;
    led = name;
    const area = parts[items.findIndex((item) => item.name === name)]?.element.getBoundingClientRect();
    const strip = element.getBoundingClientRect();
    if (area && (area.left < strip.left || area.right > strip.right)) element.scrollLeft += area.left - strip.left;
  }

  return {
    element,
    update(theme, size) {
      const rows = rowsOf();
      if (!rows) return;
      const items = rows.flatMap((row) => row.items);
      const headings = (item) => [item.kind, item.name, item.symbol, item.span, item.categories, shapeOf(item)];
      const now = JSON.stringify(rows.map((row) => row.items.map(headings)));
      if (now !== layout) {
        build(rows);
        [layout, drawn, led] = [now, { texts: [], shown: [] }, undefined];
      }
      rows.forEach((row, index) => {
        const line = element.children[index];
        line.classList.toggle("yv-covered", isStage && board.covers(index));
        line.classList.toggle("yv-spotlit", isStage && board.spotlit === index);
        const title = line.querySelector(".yv-row-title");
        if (title) setText(title, row.title);
      });
      const texts = drawn.rows === rows ? drawn.texts : items.map((item) => JSON.stringify(item));
      parts.forEach((part, index) => texts[index] !== drawn.texts[index] && part.fill(items[index]));
      const room = `${size} ${resized} ${board.spotlit} ${board.scene.width / board.scene.height}`;
      const everything = drawn.theme !== theme || drawn.room !== room;
      // Every measurement before any resizing, so that the browser lays the page out only once.
      if (everything) evenHeadings();
      if (everything) parts.map((part) => part.measure?.()).forEach((resize) => resize?.());
      for (const table of everything ? element.querySelectorAll(".yv-table") : [])
        table.classList.toggle("yv-cut", table.scrollWidth > table.clientWidth + 1);
      if (everything || led !== board.view.map) lead(items);
      led = board.view.map;
      const closeUp = closeUpsOf(items, theme);
      const shown = parts.map((_, index) => JSON.stringify([closeUp[index], board.view.cell, board.view.scale]));
      const moved = drawn.scene !== board.scene || drawn.photo !== board.photo || drawn.object !== board.view.object;
      parts.forEach((part, index) => {
        const changed = texts[index] !== drawn.texts[index] || shown[index] !== drawn.shown[index];
        if (everything || changed || (moved && part.followsScene)) part.draw?.(theme, closeUp[index]);
        part.mark?.();
      });
      drawn = { rows, texts, shown, theme, room, scene: board.scene, photo: board.photo, object: board.view.object };
    },
  };
}
