// Draws one heatmap: a cell is split into one strip for each box.

import { shade } from "./colours.js";
import { clamp, range } from "./dom.js";
import { Overlay, drawBorder, drawGrid } from "./marks.js";

const SCALE_STEPS = 12;
const DIGITS = range(10);
const MOST_SIDE_LABELS = 8;
const SPECK = 0.02; // of a map's scale. Such a value keeps its tint, and shows its number on hover
export const LETTERS_WIDE = 1.6; // how many times its size the text ".53" needs

// As short as a cell needs: .53, 12, 4e-3.
export function brief(value) {
  if (value === null) return "NaN";
  const size = Math.abs(value);
  const digits =
    size >= 9.95 || Number.isInteger(size)
      ? size.toFixed(0)
      : size >= 0.995
        ? size.toFixed(1)
        : size.toFixed(2).slice(1);
  const text = size !== 0 && (size < 0.005 || size >= 1e4) ? size.toExponential(0).replace("+", "") : digits;
  return (value < 0 ? "−" : "") + text;
}

// A colour is #rrggbb, or #rrggbbaa if it is faint.
const hueAndStrength = (colour) => [colour.slice(0, 7), parseInt(colour.slice(7) || "ff", 16) / 255];

// From a value, and its class if the map has those, to its fill and the ink for its number.
function shading({ colour, high, categories }, board, theme) {
  const named = categories && Object.values(categories).map(hueAndStrength);
  return (value, classIndex) => {
    if (value === null) return shade(theme.paper, theme.ink, 1);
    if (named) return shade(theme.paper, ...named[value - 1]);
    const hue = classIndex === undefined ? colour : board.classColour(classIndex);
    return shade(theme.paper, value < 0 ? board.catalogue.colours.negative : hue, Math.abs(value) / high);
  };
}

// `part` says which cells to draw: {top, left, rows, columns}. Returns whether every value got its number.
export function drawHeatmap(pen, panel, { board, theme, width, height, part }) {
  const [cellW, cellH] = [width / part.columns, height / part.rows];
  const stripH = cellH / panel.values[0][0].length;
  const areDigits = panel.values.every((line) => line.every((cell) => cell.every((value) => DIGITS.includes(value))));
  const widest = Math.floor(cellW / (areDigits ? 1 : LETTERS_WIDE));
  const size = Math.min(Math.floor(stripH + 0.5), widest, clamp(Math.floor(cellW / 2), theme.small, 2 * theme.text));
  const speck = Math.max(SPECK * panel.high, panel.high < 0.05 ? 0 : 0.005); // no 4e-3 among .53s
  const [labels, filled] = [[], []];
  const [hasNumbers, shadeOf] = [!panel.marks && !panel.categories, shading(panel, board, theme)];
  pen.rect(0, 0, width, height, { fill: theme.paper });
  for (let down = 0; down < part.rows; down++) {
    for (let across = 0; across < part.columns; across++) {
      const [row, column] = [part.top + down, part.left + across];
      const [left, right] = [Math.round(across * cellW), Math.round((across + 1) * cellW)];
      const cell = panel.values[row][column];
      if (cell.every((value) => value === 0)) continue;
      filled.push({ cell, x: left, y: down * cellH, w: cellW, h: cellH });
      cell.forEach((value, strip) => {
        if (value === 0) return;
        const { fill, ink } = shadeOf(value, panel.classes?.[row][column][strip]);
        const [top, bottom] = [
          Math.round(down * cellH + strip * stripH),
          Math.round(down * cellH + (strip + 1) * stripH),
        ];
        // However fine the grid, a strip that stands alone can be seen.
        pen.rect(left, top, Math.max(right - left, 2), Math.max(bottom - top, 2), { fill });
        if (size >= theme.least && Math.abs(value ?? panel.high) >= speck && hasNumbers)
          labels.push([brief(value), (left + right) / 2 + 0.5, (top + bottom) / 2 + 0.5, ink]);
      });
    }
  }
  if (panel.marks) {
    const overlay = new Overlay(pen, theme, board.scene, width, height);
    for (const mark of panel.marks) overlay.mark({ ...mark, colour: theme.ink });
  } else drawGrid(pen, cellW, cellH, width, height, { fill: theme.grid, alpha: cellW < 10 ? 0.5 : 1 });
  drawBorder(pen, width, height, theme.line);
  for (const [text, x, y, fill] of labels) {
    // A long number shrinks to fit its cell, or else is left to the hover.
    const fitted = Math.min(size, Math.floor((3.1 * cellW) / (LETTERS_WIDE * text.length)));
    if (fitted >= theme.least) pen.text(text, x, y, { fill, size: fitted, align: "center" });
  }
  if (!hasNumbers || size >= theme.least) return true;
  // In the inspected cell's frame, a neighbour's number would read as that cell's.
  const cell = (panel.scale ?? board.view.scale) === board.view.scale && board.view.cell;
  const framed = cell ? [{ x: (cell[1] - part.left) * cellW, y: (cell[0] - part.top) * cellH, w: cellW, h: cellH }] : [];
  return filled.length <= MOST_SIDE_LABELS && drawSideLabels(pen, filled, framed, theme, width, height);
}

// Where a few cells are too small for their numbers, those stand beside them: for all of them, or for none.
function drawSideLabels(pen, cells, keptClear, theme, width, height) {
  const style = { fill: theme.ink, size: Math.max(theme.least, theme.text - 2) };
  const taken = [...cells, ...keptClear];
  const isFree = ({ x, y, w, h }) =>
    x >= 1 &&
    x + w < width &&
    h < height &&
    !taken.some((other) => x < other.x + other.w && other.x < x + w && y < other.y + other.h && other.y < y + h);
  const labels = cells.map(({ cell, x, y, w, h }) => {
    const lines = cell.filter((value) => value !== 0).map(brief);
    const [wide, high] = [Math.max(...lines.map((line) => pen.widthOf(line, style))) + 3, lines.length * style.size];
    const top = Math.max(1, Math.min(y + (h - high) / 2, height - high - 1));
    // Clear of the inspected cell's frame, which would hide a decimal point.
    const place = [x + w + 4, x - wide - 2].map((left) => ({ x: left, y: top, w: wide, h: high })).find(isFree);
    if (place) taken.push(place);
    return place && { ...place, lines };
  });
  if (labels.includes(undefined)) return false;
  for (const { x, y, w, h, lines } of labels) {
    pen.rect(x, y, w, h, { fill: theme.paper });
    lines.forEach((line, index) => pen.text(line, x + 1, y + (index + 0.5) * style.size, style));
  }
  return true;
}

// A panel's colour scale, from its highest value to its lowest.
export function scaleColours(panel, board, theme) {
  const shadeOf = shading(panel.classes ? { ...panel, colour: theme.ink } : panel, board, theme);
  return range(SCALE_STEPS + 1).map(
    (step) => shadeOf(panel.high + ((panel.low - panel.high) * step) / SCALE_STEPS).fill,
  );
}
