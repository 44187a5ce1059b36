// Where cells are too small for their numbers, the maps can show only those around the spot that is looked at.

import { clamp } from "./dom.js";
import { LETTERS_WIDE } from "./heatmap.js";
import { centreOf } from "./marks.js";

// In the scene's pixels: the box being dragged, or else the inspected cell, or the first box.
function spotOf(board) {
  const { scene, view, grid } = board;
  const held = board.dragging && board.heldBox?.();
  if (!held && view.cell) return [(view.cell[1] + 0.5) * grid.cellW, (view.cell[0] + 0.5) * grid.cellH];
  return centreOf(held || scene.boxes[view.object ?? 0]?.xyxy || [0, 0, scene.width, scene.height]);
}

// The cells of one scale to show in `maps`, pairs of a panel and its size: {top, left, rows, columns}, or null
// if all of them fit. It stays as it was `before` until the spot reaches its edge, so that the maps keep still.
export function closeUpOf(board, scale, maps, theme, before) {
  const grid = board.gridAt(scale);
  const fitting = (all, each) => clamp(Math.floor(Math.min(...maps.map(each))), Math.min(3, all), all);
  const columns = fitting(grid.columns, ([, [width]]) => width / (LETTERS_WIDE * (theme.least + 2)));
  // A cell is high enough for its strips, and not much flatter than a square.
  const cellH = (panel, width) => Math.max(panel.values[0][0].length * (theme.least - 0.5), (0.8 * width) / columns);
  const rows = fitting(grid.rows, ([panel, [width, height]]) => height / cellH(panel, width));
  if (rows === grid.rows && columns === grid.columns) return null;
  const [x, y] = spotOf(board);
  const start = (at, count, all, was) =>
    clamp(at > was && at < was + count - 1 ? was : at - Math.floor(count / 2), 0, all - count);
  return {
    top: start(Math.floor(y / grid.cellH), rows, grid.rows, before?.top),
    left: start(Math.floor(x / grid.cellW), columns, grid.columns, before?.left),
    rows,
    columns,
  };
}
