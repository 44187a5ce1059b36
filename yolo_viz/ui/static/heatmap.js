// Draws one panel: a cell is split into one strip for each box.

import { shade } from "./colours.js";
import { arrow, gridLines } from "./picture.js";

const SMALLEST_TEXT = 10;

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

// Returns whether the strips had room for their numbers.
export function drawHeatmap(pen, board, panel, theme, width, height) {
  const { values } = panel;
  const [rows, columns, strips] = [values.length, values[0].length, values[0][0].length];
  const [cellW, cellH] = [width / columns, height / rows];
  const stripH = cellH / strips;
  const size = Math.min(Math.floor(stripH + 0.5), Math.floor(cellW / 2.1), 22);
  const labels = [];
  pen.rect(0, 0, width, height, { fill: theme.paper });
  values.forEach((line, row) =>
    line.forEach((cell, column) => {
      const [left, right] = [Math.round(column * cellW), Math.round((column + 1) * cellW)];
      cell.forEach((value, strip) => {
        if (value === 0) return;
        const hue = panel.classes ? board.classColour(panel.classes[row][column][strip]) : panel.colour;
        const colour = value === null ? theme.ink : value < 0 ? board.catalogue.colours.negative : hue;
        const strength = value === null ? 1 : Math.abs(value) / panel.high;
        const { fill, ink } = shade(theme.paper, colour, strength);
        const [top, bottom] = [strip, strip + 1].map((edge) => Math.round(row * cellH + edge * stripH));
        pen.rect(left, top, right - left, bottom - top, { fill });
        // A value that is a speck on this map's scale keeps its tint, and shows its number on hover.
        if (!panel.marks && size >= SMALLEST_TEXT && strength >= 0.02)
          labels.push([brief(value), (left + right) / 2 + 0.5, (top + bottom) / 2 + 1, ink]);
      });
    }),
  );
  for (const { kind, xyxy } of panel.marks ?? []) {
    const [x0, y0, x1, y1] = xyxy.map(
      (edge, index) => edge * (index % 2 ? height / board.scene.height : width / board.scene.width),
    );
    if (kind === "arrow") pen.path(arrow(x0, y0, x1, y1), { stroke: theme.ink, width: 2.5 });
    else pen.rect(x0, y0, x1 - x0, y1 - y0, { stroke: theme.ink, dash: [4, 3] });
  }
  if (!panel.marks && Math.min(cellW, cellH) >= 5)
    pen.path(gridLines(rows, columns, cellW, cellH, width, height), { stroke: theme.line, alpha: 0.8 });
  pen.rect(0.5, 0.5, width - 1, height - 1, { stroke: theme.line });
  for (const [text, x, y, fill] of labels) pen.text(text, x, y, { fill, size, align: "center" });
  return size >= SMALLEST_TEXT;
}

// The colours at the two ends and the middle of a panel's scale.
export function scaleColours(board, panel, theme) {
  const hue = panel.classes ? theme.ink : panel.colour;
  const [palest, fullest] = [0, 1].map((strength) => shade(theme.paper, hue, strength).fill);
  return panel.low < 0 ? [board.catalogue.colours.negative, theme.paper, fullest] : [palest, fullest];
}
