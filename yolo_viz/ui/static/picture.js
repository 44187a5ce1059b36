// Draws the picture: the photo or generated shapes, the grid, and the boxes over them.

import { inkOn, mix } from "./colours.js";
import { clamp, range } from "./dom.js";
import { textWidth } from "./pens.js";

const MOST_LABELS = 30;
const FAR = 4000; // pixels; a dashed line to a runaway predicted corner would take seconds to draw

export function gridLines(rows, columns, cellW, cellH, width, height) {
  const down = range(columns)
    .slice(1)
    .map((column) => `M${Math.round(column * cellW) + 0.5} 0V${height}`);
  const across = range(rows)
    .slice(1)
    .map((row) => `M0 ${Math.round(row * cellH) + 0.5}H${width}`);
  return [...down, ...across].join("");
}

// The predicted boxes of one cell, or none while the frame on screen is of another grid.
export function predictedIn(board, cell) {
  const sameGrid = board.framed?.view.scale === board.view.scale && board.frame?.predicted?.length === board.grid.rows;
  return (cell && sameGrid && board.frame.predicted[cell[0]]?.[cell[1]]) || [];
}

// A question hides the loss's verdicts until it is answered, and a presenter until the second row.
function answersHidden(board) {
  return board.locked || (board.view.revealed !== null && board.view.revealed < 2);
}

export function drawPicture(pen, board, theme, width, photo, { pointer = true, large = false } = {}) {
  const { scene, view, frame, grid } = board;
  const zoom = width / scene.width;
  const height = scene.height * zoom;
  const size = large ? 19 : width > 620 ? 16 : 13;
  const place = (xyxy) => xyxy.map((edge) => clamp(edge * zoom, -FAR, FAR));
  const outline = ([x0, y0, x1, y1]) => `M${x0} ${y0}H${x1}V${y1}H${x0}z`;
  const withHalo = (path, style) => {
    if (photo) pen.path(path, { stroke: theme.paper, width: style.width + 2, alpha: 0.6 * (style.alpha ?? 1) });
    pen.path(path, style);
  };
  const tags = [];
  const tag = (text, x, y, fill) => tags.push({ text, x, y, fill });
  const dot = ([x0, y0, x1, y1], style) =>
    pen.path(`M${(x0 + x1) / 2 - 3.5} ${(y0 + y1) / 2}a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0`, style);
  const twoBoxes = view.mode === "overlap";

  pen.rect(0, 0, width, height, { fill: theme.ground });
  if (photo) pen.image(photo, width, height);
  else if (!twoBoxes) drawShapes(pen, board, theme, place);
  const [cellW, cellH] = [grid.cellW * zoom, grid.cellH * zoom];
  if (!twoBoxes) {
    const lines = gridLines(grid.rows, grid.columns, cellW, cellH, width, height);
    if (photo) pen.path(lines, { stroke: "#000000", width: 3, alpha: 0.2 });
    pen.path(lines, photo ? { stroke: "#ffffff", alpha: 0.6 } : { stroke: theme.line });
  }
  const hover = pointer && !board.dragging && !twoBoxes ? board.hover : null;
  for (const cell of [view.cell, hover]) {
    if (cell) pen.rect(cell[1] * cellW, cell[0] * cellH, cellW, cellH, { fill: theme.ink, alpha: 0.13 });
  }

  const shown = !answersHidden(board);
  const looked = hover ?? view.cell;
  if (!board.isV1 && !twoBoxes && looked && !view.ciou_parts && board.kind !== "still") {
    const [x, y] = [(looked[1] + 0.5) * cellW, (looked[0] + 0.5) * cellH];
    scene.anchors[view.scale].forEach(([w, h], anchor) => {
      if (view.box !== null && view.box !== anchor) return;
      const [left, top] = [x - (w * zoom) / 2, y - (h * zoom) / 2];
      pen.path(outline([left, top, 2 * x - left, 2 * y - top].map((edge) => clamp(edge, -FAR, FAR))), {
        stroke: theme.faint,
        width: 1.5,
        dash: [1.5, 3],
      });
      pen.text(`a${anchor}`, left + 3, 2 * y - top - size / 2 - 2, { fill: theme.faint, size: size - 1 });
    });
  }

  scene.boxes.forEach((box, index) => {
    const flag = (shown && board.framed?.scene.boxes.length === scene.boxes.length && frame?.flags?.[index]) || "";
    const [corners, colour] = [place(box.xyxy), board.classColour(box.class)];
    const alpha = view.object === null || view.object === index ? 1 : 0.35;
    const isPredicted = twoBoxes && index === 1;
    const stroke = flag === "dropped" ? board.catalogue.colours.fault : colour;
    withHalo(outline(corners), {
      stroke,
      width: scene.boxes.length > MOST_LABELS ? 1.5 : 2.5,
      alpha,
      dash: isPredicted ? [7, 4] : undefined,
    });
    dot(corners, { fill: stroke, stroke: theme.paper, alpha });
    const name = scene.classes[box.class].slice(0, 24);
    const fewBoxes = scene.boxes.length <= MOST_LABELS || index === board.selected;
    if (fewBoxes) tag(twoBoxes ? name : `#${index} ${name}`, corners[0] - 1, corners[1] - size - 5, colour);
    if (flag) tag(fewBoxes ? `⚠ ${flag}` : "⚠", corners[0] - 1, corners[3] + 1, board.catalogue.colours.fault);
  });

  const predictedBox = (xyxy, label) => {
    withHalo(outline(place(xyxy)), { stroke: theme.ink, width: 1.5, dash: [6, 4] });
    dot(place(xyxy), { stroke: theme.ink, width: 1.5 });
    if (label) tag(label, place(xyxy)[2] - textWidth(label, size) - 7, place(xyxy)[3] - size - 4, theme.ink);
  };
  if (!twoBoxes && (shown || board.locked) && board.step?.predicted !== false) {
    const opened = board.editing === "predicted" ? view.cell : (hover ?? (board.kind === "lesson" ? view.cell : null));
    for (const [row, column, box] of frame?.answering ?? []) {
      const xyxy = predictedIn(board, [row, column])[box];
      if (xyxy && !(opened?.[0] === row && opened[1] === column)) predictedBox(xyxy);
    }
    predictedIn(board, opened).forEach((xyxy, box) => {
      const dragged = board.draggedPredicted?.box === box ? board.draggedPredicted.xyxy : xyxy;
      if (view.box === null || view.box === box) predictedBox(dragged, `${board.boxName} ${box}`);
    });
  }
  for (const mark of shown ? (frame?.marks ?? []) : []) {
    const [x0, y0, x1, y1] = place(mark.xyxy);
    const style = { stroke: mark.colour, width: mark.dashed ? 1.5 : 2.5, dash: mark.dashed ? [4, 3] : undefined };
    if (mark.kind === "area") pen.rect(x0, y0, x1 - x0, y1 - y0, { fill: mark.colour, alpha: 0.3 });
    if (mark.kind === "box") withHalo(outline([x0, y0, x1, y1]), style);
    if (mark.kind === "line") pen.path(`M${x0} ${y0}L${x1} ${y1}`, style);
    if (mark.kind === "arrow") withHalo(arrow(x0, y0, x1, y1), style);
    if (mark.label) tag(mark.label, mark.kind === "box" ? x0 : x1 + 4, y1 + 2, mark.colour);
  }

  drawTags(pen, tags, size, width, height);
  const held = pointer && board.heldBox?.();
  for (const [x, y] of held ? handles(place(held)) : [])
    pen.rect(x - 4, y - 4, 8, 8, { fill: theme.paper, stroke: theme.ink, width: 1.5 });
  pen.rect(0.5, 0.5, width - 1, height - 1, { stroke: theme.line });
}

// Kept inside the picture, and moved down a line or two rather than cover each other.
function drawTags(pen, tags, size, width, height) {
  const taken = [];
  for (const { text, x, y, fill } of tags) {
    const [w, h] = [textWidth(text, size) + 8, size + 4];
    const left = clamp(x, 0, Math.max(0, width - w));
    const places = [0, 1, 2, 3].map((lines) => clamp(y + lines * (h + 1), 0, height - h));
    const free = (top) =>
      !taken.some((other) => left < other.left + other.w && other.left < left + w && Math.abs(top - other.top) < h);
    const top = places.find(free) ?? places[0];
    taken.push({ left, top, w });
    pen.rect(left, top, w, h, { fill });
    pen.text(text, left + 4, top + h / 2 + 0.5, { fill: inkOn(fill), size, bold: true, length: w - 8 });
  }
}

// The same shapes that the trained model is shown: one for each class, the largest at the back.
function drawShapes(pen, board, theme, place) {
  const area = ({ xyxy: [x0, y0, x1, y1] }) => (x1 - x0) * (y1 - y0);
  for (const box of board.scene.boxes.toSorted((a, b) => area(b) - area(a))) {
    const [x0, y0, x1, y1] = place(box.xyxy);
    const [x, y, rx, ry] = [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2];
    const shapes = [
      `M${x0} ${y}A${rx} ${ry} 0 1 0 ${x1} ${y}A${rx} ${ry} 0 1 0 ${x0} ${y}`,
      `M${x0} ${y0}H${x1}V${y1}H${x0}z`,
      `M${x} ${y0}L${x1} ${y1}H${x0}z`,
    ];
    pen.path(shapes[box.class % shapes.length], { fill: mix(theme.ground, board.classColour(box.class), 0.3) });
  }
}

export function arrow(x0, y0, x1, y1) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const barb = (turn) => `M${x1} ${y1}l${-7 * Math.cos(angle + turn)} ${-7 * Math.sin(angle + turn)}`;
  return `M${x0} ${y0}L${x1} ${y1}${barb(0.5)}${barb(-0.5)}`;
}

function handles([x0, y0, x1, y1]) {
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  return [
    [x0, y0],
    [x, y0],
    [x1, y0],
    [x1, y],
    [x1, y1],
    [x, y1],
    [x0, y1],
    [x0, y],
  ];
}
