// One heatmap on the page: its axes, its scale, and the cell that is inspected or hovered.

import { axesPart, wholeOf } from "./axes.js";
import { clamp, el, setText } from "./dom.js";
import { movedCell } from "./editor.js";
import { brief, drawHeatmap, scaleColours } from "./heatmap.js";
import { paint } from "./pens.js";

const MOST_STRETCH = 1.3; // a map may be this much wider or taller than the picture's shape

export function heatmapPart(board, panel, tip) {
  const [canvas, bar, axes] = [el("canvas"), el("i"), axesPart()];
  const [inspected, hovered, callout] = [el(".yv-inspected"), el(".yv-hovered"), el(".yv-callout")];
  const [high, low] = [el("span"), el("span")];
  const scale = el(".yv-scale", { "aria-hidden": true }, bar, high, low);
  const properties = { "data-map": panel.name, role: "img", tabIndex: 0 };
  // What lies beside the canvas comes before it, or the browser would give that a layer of its own.
  const map = el(".yv-map", properties, axes.elements, scale, canvas, inspected, hovered, callout);
  const room = el(panel.categories ? ".yv-room" : ".yv-room.yv-scaled", {}, map);
  let width, height, part, numbered, marked, scaled;
  const ownScale = () => panel.scale ?? board.view.scale;

  function cellAt(event) {
    const area = map.getBoundingClientRect();
    const index = (share, count) => clamp(Math.floor(share * count), 0, count - 1);
    return [
      part.top + index((event.clientY - area.top) / area.height, part.rows),
      part.left + index((event.clientX - area.left) / area.width, part.columns),
    ];
  }

  const textOf = (value, format) => Object.keys(panel.categories ?? {})[value - 1] ?? format(value);

  function describe([row, column]) {
    const cell = panel.values[row]?.[column] ?? [];
    const exact = (value) => (value === null ? "NaN" : Number(value.toPrecision(4)));
    const text = (value, strip) => `${cell.length > 1 ? `${panel.strip} ${strip}: ` : ""}${textOf(value, exact)}`;
    return `${panel.title}${board.hasCells ? `, cell (${row}, ${column})` : ""}\n${cell.map(text).join("\n")}`;
  }

  map.onpointermove = (event) => {
    if (event.pointerType === "touch") return;
    const cell = cellAt(event);
    if (board.hasCells && ownScale() === board.view.scale && String(cell) !== String(board.hover))
      board.set({ hover: cell });
    tip.replaceChildren(describe(cell), el("p.yv-quiet", {}, panel.note.replaceAll("`", "")));
    tip.hidden = false;
    const left = event.clientX + 260 > innerWidth ? event.clientX - 250 : event.clientX + 16;
    tip.style.translate = `${left}px ${event.clientY + 16}px`;
  };
  map.onpointerleave = () => {
    tip.hidden = true;
    board.set({ hover: null });
  };
  const inspect = (cell, scale) => board.hasCells && board.look({ cell, scale, map: panel.name, drawer: "inspector" });
  map.onclick = (event) => inspect(cellAt(event), ownScale());
  map.onkeydown = (event) => {
    const cell = !board.presenting && movedCell(board, event.key);
    if (!cell) return;
    event.preventDefault();
    inspect(cell, board.view.scale);
  };

  // Where a cell lies in the part that is shown, or null if it is not in it.
  function shownAt(cell) {
    if (!cell || !board.hasCells || ownScale() !== board.view.scale) return null;
    const [down, across] = [cell[0] - part.top, cell[1] - part.left];
    if (down < 0 || across < 0 || down >= part.rows || across >= part.columns) return null;
    const [w, h] = [width / part.columns, height / part.rows];
    return { x: across * w, y: down * h, w, h };
  }

  return {
    room,
    size: () => [width, height],
    fill: (next) => (panel = next),
    measure() {
      const aspect = clamp(board.scene.width / board.scene.height, 1 / 2, 2);
      width = Math.floor(Math.min(room.clientWidth, room.clientHeight * aspect * MOST_STRETCH));
      height = Math.floor(Math.min(room.clientHeight, (room.clientWidth / aspect) * MOST_STRETCH));
      return () => Object.assign(map.style, { width: `${width}px`, height: `${height}px` });
    },
    draw(theme, closeUp) {
      part = closeUp ?? wholeOf(panel.values.length, panel.values[0].length);
      if (!width || !height) return; // its row is out of sight
      paint(
        canvas,
        width,
        height,
        (pen) => (numbered = drawHeatmap(pen, panel, { board, theme, width, height, part })),
      );
      axes.update(board.hasCells ? part : null, width / part.columns, height / part.rows, theme);
      scale.toggleAttribute("hidden", Boolean(panel.categories));
      setText(high, brief(panel.high));
      setText(low, brief(panel.low));
      const colours = scale.hidden ? [] : scaleColours(panel, board, theme);
      if (String(colours) !== scaled) bar.style.background = `linear-gradient(${colours})`;
      bar.drawing = (pen) =>
        colours.forEach((fill, at) => pen.rect(0, (at * height) / colours.length, 4, height, { fill }));
      [scaled, marked] = [String(colours), null];
    },
    mark() {
      const hover = board.dragging ? null : board.hover;
      const now = `${board.view.cell} ${board.view.scale} ${hover}`;
      if (now === marked) return;
      marked = now;
      for (const [marker, at] of [
        [inspected, shownAt(board.view.cell)],
        [hovered, shownAt(hover)],
      ]) {
        const style = at
          ? `left:${at.x - 2}px;top:${at.y - 2}px;width:${at.w + 5}px;height:${at.h + 5}px`
          : "display:none";
        if (marker.shown !== style) marker.style.cssText = marker.shown = style;
      }
      // Where the cells are too small for numbers, the cell being looked at shows its own beside it.
      const looked = hover ?? board.view.cell;
      const [at, values] = [shownAt(looked), panel.values[looked?.[0]]?.[looked?.[1]] ?? []];
      callout.toggleAttribute("hidden", numbered || !at || values.every((value) => value === 0));
      if (!callout.hidden) {
        setText(callout, values.map((value) => textOf(value, brief)).join("\n"));
        const across = at.x < width / 2 ? `left:${at.x + at.w + 3}px` : `right:${width - at.x + 3}px`;
        callout.style.cssText = `${across};${at.y < height / 2 ? `top:${at.y}px` : `bottom:${height - at.y - at.h}px`}`;
      }
      const label = shownAt(board.view.cell) ? describe(board.view.cell) : `${panel.title} heatmap. ${panel.note}`;
      if (map.ariaLabel !== label) map.ariaLabel = label;
    },
  };
}
