// What a row can hold besides heatmaps and tables. Each is drawn with a pen on a sheet of `width` by `height`.

import { clamp } from "./dom.js";
import { brief } from "./heatmap.js";
import { Overlay, circle, drawBorder } from "./marks.js";
import { drawGround, drawTrueBox } from "./picture.js";

const MOST_DOTS = 60;

// A histogram. `marker` is a place along it, in bars, such as the true distance.
function drawBars(pen, { labels, values, colour, high, marker, marker_label }, sheet) {
  const { theme, width, height, x0 = 0, y0 = 0 } = sheet;
  const small = { fill: theme.faint, size: theme.small, align: "center" };
  const [top, bottom, step] = [y0 + theme.small + 4, y0 + height - theme.small - 3, width / values.length];
  const tallest = Math.max(high ?? 0, ...values) || 1;
  const widest = Math.max(...labels.map((label) => pen.widthOf(label, small))) + 4;
  const peak = values.indexOf(Math.max(...values));
  const inside = (x, text) => clamp(x, x0 + pen.widthOf(text, small) / 2, x0 + width - pen.widthOf(text, small) / 2);
  values.forEach((value, index) => {
    const [x, tall] = [x0 + (index + 0.5) * step, (Math.max(0, value) / tallest) * (bottom - top - theme.small)];
    pen.rect(x - 0.4 * step, bottom - tall, 0.8 * step, tall, { fill: colour });
    if (index % Math.ceil(widest / step) === 0) pen.text(labels[index], x, bottom + theme.small / 2 + 2, small);
    if (step >= 2 * theme.small) pen.text(brief(value), x, bottom - tall - theme.small / 2 - 1, small);
    else if (index === peak) pen.text(brief(value), x + 0.7 * step, bottom - tall + 4, { ...small, align: "left" });
  });
  pen.rect(x0, bottom, width, 1, { fill: theme.line });
  if (marker === null || marker === undefined) return;
  const x = x0 + clamp((marker + 0.5) * step, 1, width - 1);
  pen.path(`M${x} ${top}V${bottom}`, { stroke: theme.ink, width: 1.5, dash: [3, 2] });
  pen.text(marker_label, inside(x, marker_label), (y0 + top) / 2, { ...small, fill: theme.ink });
}

// Histograms in two columns. Each has its title in its upper right corner.
function drawHistograms(pen, { parts }, { theme, width, height }) {
  const [gap, tall] = [10, height / Math.ceil(parts.length / 2)];
  parts.forEach((bars, index) => {
    const [x0, y0, wide] = [((index % 2) * (width + gap)) / 2, Math.floor(index / 2) * tall, (width - gap) / 2];
    drawBars(pen, bars, { theme, width: wide, height: tall, x0, y0 });
    const style = { fill: theme.ink, size: theme.small, align: "right", bold: true };
    pen.text(bars.title, x0 + wide, y0 + 1.7 * theme.small, style);
  });
}

// A line through points from 0 to 1 on both axes. `point` is the index of one to single out.
// `shade` fills the area under it, or under other points if it is a list of those.
function drawCurve(pen, { x, y, colour, x_label, y_label, shade, point }, { theme, width, height }) {
  const small = { fill: theme.faint, size: theme.small, align: "center" };
  const [left, right, top, bottom] = [theme.small + 8, width - 8, 8, height - theme.small - 8];
  const place = ([across, up]) => [left + across * (right - left), bottom - up * (bottom - top)];
  const through = (places) => `M${places.join("L")}`;
  const points = x.map((_, index) => place([x[index], y[index]]));
  pen.rect(left + 0.5, top + 0.5, right - left, bottom - top, { stroke: theme.line });
  const area = Array.isArray(shade) ? shade.map(place) : shade ? points : [];
  if (area.length) pen.path(`${through(area)}V${bottom}H${area[0][0]}z`, { fill: colour, alpha: 0.25 });
  if (points.length) pen.path(through(points), { stroke: colour, width: 2 });
  if (points.length <= MOST_DOTS) for (const dot of points) pen.path(circle(...dot, 2.5), { fill: colour });
  if (points[point]) pen.path(circle(...points[point], 5), { fill: colour, stroke: theme.paper });
  const [beside, below] = [theme.small / 2 + 1, height - theme.small / 2 - 1];
  pen.text("0", beside, below, small);
  pen.text("1", right, below, small);
  pen.text("1", beside, top, small);
  pen.text(x_label, (left + right) / 2, below, small);
  pen.text(y_label, beside, (top + bottom) / 2, { ...small, upwards: true });
}

// The scene's picture again, with marks of its own. `grid` is [rows, columns, a cell's width, its height].
function drawSmallPicture(pen, { marks, grid }, { board, theme, width, height }) {
  const overlay = new Overlay(pen, { ...theme, text: theme.small }, board.scene, width, height, { halo: board.photo });
  drawGround(overlay, board, grid && { cellW: grid[2], cellH: grid[3] });
  for (const mark of marks) overlay.mark(mark);
  board.scene.boxes.forEach((_, index) => drawTrueBox(overlay, board, index, { width: 1.5 }));
  overlay.finish();
  drawBorder(pen, width, height, theme.line);
}

export const DRAWINGS = {
  bars: { draw: drawBars },
  histograms: { draw: drawHistograms },
  curve: { draw: drawCurve },
  picture: { draw: drawSmallPicture, followsScene: true }, // it has the scene's shape, and is redrawn with it
};
