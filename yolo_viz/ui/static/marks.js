// What is drawn over a picture: grid lines, boxes, dots and arrows, and the tags that name them.

import { inkOn } from "./colours.js";
import { clamp } from "./dom.js";

const FAR = 4000; // pixels; a dashed line to a runaway predicted corner would take seconds to draw

export const outline = ([x0, y0, x1, y1]) => `M${x0} ${y0}H${x1}V${y1}H${x0}z`;
export const centreOf = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
export const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

function arrow([x0, y0, x1, y1]) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const barb = (turn) => `M${x1} ${y1}l${-7 * Math.cos(angle + turn)} ${-7 * Math.sin(angle + turn)}`;
  return `M${x0} ${y0}L${x1} ${y1}${barb(0.5)}${barb(-0.5)}`;
}

// Thin rectangles, which are several times quicker to draw than one long path.
export function drawGrid(pen, cellW, cellH, width, height, style) {
  if (Math.min(cellW, cellH) < 5) return;
  for (let x = cellW; x < width - 1; x += cellW) pen.rect(Math.round(x), 0, 1, height, style);
  for (let y = cellH; y < height - 1; y += cellH) pen.rect(0, Math.round(y), width, 1, style);
}

export function drawBorder(pen, width, height, fill) {
  for (const x of [0, width - 1]) pen.rect(x, 0, 1, height, { fill });
  for (const y of [0, height - 1]) pen.rect(0, y, width, 1, { fill });
}

// Draws in a scene's own pixels on a sheet of `width` by `height`. Tags wait for `finish`, so that they lie on top.
export class Overlay {
  #tags = [];

  constructor(pen, theme, scene, width, height, { halo = false } = {}) {
    Object.assign(this, { pen, theme, width, height, halo, size: theme.text });
    this.place = (xyxy) =>
      xyxy.map((edge, index) => clamp(edge * (index % 2 ? height / scene.height : width / scene.width), -FAR, FAR));
    this.tag = (text, x, y, fill, align) => this.#tags.push({ text, x, y, fill, align });
  }

  // On a photo, a line has a pale edge.
  line(path, style) {
    const alpha = 0.6 * (style.alpha ?? 1);
    if (this.halo) this.pen.path(path, { stroke: this.theme.paper, width: style.width + 2, alpha });
    this.pen.path(path, style);
  }

  mark({ kind, xyxy, colour, label, dashed, width, alpha }) {
    const [corners, { pen, theme }] = [this.place(xyxy), this];
    const [x0, y0, x1, y1] = corners;
    alpha ??= undefined; // a null would count as 0
    const style = { stroke: colour, width: width || (dashed ? 1.5 : 2.5), dash: dashed ? [4, 3] : undefined, alpha };
    const radius = clamp(this.width / 130, 2.5, 6);
    if (kind === "area") pen.rect(x0, y0, x1 - x0, y1 - y0, { fill: colour, alpha: alpha ?? 0.3 });
    if (kind === "cell") pen.rect(x0, y0, x1 - x0, y1 - y0, { fill: colour, stroke: colour, alpha: alpha ?? 0.45 });
    if (kind === "box") this.line(outline(corners), style);
    if (kind === "line") this.line(`M${x0} ${y0}L${x1} ${y1}`, style);
    if (kind === "cross") this.line(`M${x0} ${y0}L${x1} ${y1}M${x0} ${y1}L${x1} ${y0}`, style);
    if (kind === "arrow") this.line(arrow(corners), style);
    if (kind === "dot") pen.path(circle(...centreOf(corners), radius), { fill: colour, stroke: theme.paper, alpha });
    if (label) this.#tags.push({ text: label, x: kind === "box" ? x0 : x1 + 4, y: y1 + 2, fill: colour, yields: true });
  }

  // Tags stay inside the sheet, and move down a line or two rather than cover each other. A mark's may also
  // move up into its box, and is left out if there is still no room.
  finish() {
    const { pen, size, width, height } = this;
    const taken = [];
    for (const { text, x, y, fill, align, yields } of this.#tags) {
      const style = { fill: inkOn(fill), size, bold: true };
      const [w, h] = [pen.widthOf(text, style) + 8, size + 4];
      const left = clamp(align === "right" ? x - w : x, 0, Math.max(0, width - w));
      const moves = yields ? [0, 1, 2, 3, -1, -2, -3, -4] : [0, 1, 2, 3];
      const places = moves.map((lines) => clamp(y + lines * (h + 1), 0, height - h));
      const free = (top) =>
        !taken.some((other) => left < other.left + other.w && other.left < left + w && Math.abs(top - other.top) < h);
      if (yields && !places.some(free)) continue;
      const top = places.find(free) ?? places[0];
      taken.push({ left, top, w });
      pen.rect(left, top, w, h, { fill });
      pen.text(text, left + 4, top + h / 2, style);
    }
  }
}
