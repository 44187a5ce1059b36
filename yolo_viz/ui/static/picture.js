// Draws the picture: the photo or generated shapes, the grid, and the boxes over them.

import { mix } from "./colours.js";
import { Overlay, centreOf, circle, drawBorder, drawGrid, outline } from "./marks.js";

const MOST_LABELS = 30;

// The predicted boxes of one cell, or none while the frame on screen is of another grid.
export function predictedIn(board, cell) {
  const sameGrid = board.framed?.view.scale === board.view.scale && board.frame?.predicted?.length === board.grid.rows;
  return (cell && sameGrid && board.frame.predicted[cell[0]]?.[cell[1]]) || [];
}

export function drawPicture(pen, board, theme, width, height) {
  const { scene, view, frame, grid } = board;
  const overlay = new Overlay(pen, theme, scene, width, height, { halo: board.photo });
  const cells = (top, left, rows, columns) =>
    overlay.place([left * grid.cellW, top * grid.cellH, (left + columns) * grid.cellW, (top + rows) * grid.cellH]);
  const hover = board.dragging ? null : board.hover;

  drawGround(overlay, board, board.hasCells && grid);
  for (const cell of board.hasCells ? [view.cell, hover] : []) {
    const [x0, y0, x1, y1] = cell ? cells(...cell, 1, 1) : [];
    if (cell) pen.rect(x0, y0, x1 - x0, y1 - y0, { fill: theme.ink, alpha: 0.13 });
  }
  if (board.closeUpOf) {
    const { top, left, rows, columns } = board.closeUpOf;
    pen.path(outline(cells(top, left, rows, columns)), { stroke: theme.faint, width: 3, alpha: 0.5 });
  }
  const anchored = hover ?? (board.kind === "lesson" || view.box !== null ? view.cell : null);
  if (anchored && board.family.has_anchors && board.hasCells && !board.mode.ownBoxes && board.kind !== "still")
    drawAnchors(overlay, board, anchored);
  scene.boxes.forEach((_, index) => drawLabelledBox(overlay, board, index));
  if (board.hasCells && !board.mode.ownBoxes && (board.showsAnswers || board.locked) && board.step?.predicted !== false)
    drawPredictions(overlay, board, hover);
  if (board.showsAnswers) {
    for (const mark of frame?.marks ?? []) overlay.mark(mark);
    board.mode.draw?.(pen, board, overlay);
  }
  overlay.finish();
  const held = board.heldBox?.();
  for (const [x, y] of held ? handles(overlay.place(held)) : [])
    pen.rect(x - 4, y - 4, 8, 8, { fill: theme.paper, stroke: theme.ink, width: 1.5 });
  drawBorder(pen, width, height, theme.line);
}

export function drawGround(overlay, board, grid) {
  const { pen, theme, width, height } = overlay;
  pen.rect(0, 0, width, height, { fill: theme.ground });
  if (board.photo) pen.image(board.photo, width, height);
  else if (board.hasCells) drawShapes(overlay, board);
  if (!grid) return;
  const [cellW, cellH] = overlay.place([grid.cellW, grid.cellH]);
  if (!board.photo)
    return drawGrid(pen, cellW, cellH, width, height, { fill: theme.ink, alpha: cellW < 12 ? 0.07 : 0.13 });
  // A dark and a light line, so that one of them shows on any photo.
  pen.within(1, 1, width, height, () => drawGrid(pen, cellW, cellH, width, height, { fill: "#000000", alpha: 0.25 }));
  drawGrid(pen, cellW, cellH, width, height, { fill: "#ffffff", alpha: cellW < 12 ? 0.25 : 0.55 });
}

export function drawTrueBox(overlay, board, index, style) {
  const { scene, view } = board;
  const full = {
    stroke: board.classColour(scene.boxes[index].class),
    alpha: view.object === null || view.object === index ? 1 : 0.3,
    ...style,
  };
  overlay.line(outline(overlay.place(scene.boxes[index].xyxy)), full);
  return full;
}

function drawLabelledBox(overlay, board, index) {
  const { scene, view, catalogue } = board;
  const [box, flag] = [scene.boxes[index], board.flagOf(index)];
  const [corners, few] = [overlay.place(box.xyxy), scene.boxes.length <= MOST_LABELS];
  const { stroke, alpha } = drawTrueBox(overlay, board, index, {
    width: few || index === view.object ? 2.5 : 1.5,
    ...(flag?.lost && { stroke: catalogue.colours.fault }),
    ...(!board.hasCells && index === 1 && { dash: [7, 4] }), // of two bare boxes, the second is the predicted one
  });
  overlay.pen.path(circle(...centreOf(corners), 3.5), { fill: stroke, stroke: overlay.theme.paper, alpha });
  const named = index === board.selected || (view.object === null ? few : index === view.object);
  const name = [board.hasCells && `#${index}`, scene.classes[box.class].slice(0, 24), flag && `⚠ ${flag.label}`];
  // The warning is part of the box's own tag, so that in a crowd it cannot seem to be a neighbour's.
  const text = named ? name.filter(Boolean).join(" ") : flag?.lost && `#${index} ⚠`;
  if (text) overlay.tag(text, corners[0] - 1, corners[1] - overlay.size - 5, stroke);
}

function drawAnchors({ pen, theme, place }, { scene, view, grid }, [row, column]) {
  const [x, y] = [(column + 0.5) * grid.cellW, (row + 0.5) * grid.cellH];
  scene.anchors[view.scale].forEach(([w, h], anchor) => {
    if (view.box !== null && view.box !== anchor) return;
    const corners = place([x - w / 2, y - h / 2, x + w / 2, y + h / 2]);
    pen.path(outline(corners), { stroke: theme.faint, width: 1.5, dash: [1.5, 3] });
    pen.text(`a${anchor}`, corners[0] + 3, corners[3] - theme.small / 2 - 2, { fill: theme.faint, size: theme.small });
  });
}

// One box for each cell that answers for an object. Where many do, only the cell that is looked at shows its own.
function drawPredictions(overlay, board, hover) {
  const { scene, view, frame } = board;
  const { theme } = overlay;
  const draw = (xyxy, label) => {
    const corners = overlay.place(xyxy);
    overlay.line(outline(corners), { stroke: theme.ink, width: 1.5, dash: [6, 4] });
    overlay.pen.path(circle(...centreOf(corners), 3.5), { stroke: theme.ink, width: 1.5 });
    if (label) overlay.tag(label, corners[2] + 1, corners[3] - overlay.size - 4, theme.ink, "right");
  };
  const looked = board.editing === "predicted" ? view.cell : (hover ?? (board.kind === "lesson" ? view.cell : null));
  const opened = board.locked ? board.step.view.cell : looked; // a question's picture stays as it was asked
  const answering = new Map(frame?.answering?.toReversed().map(([row, column, box]) => [`${row},${column}`, box]));
  const crowded = answering.size > (view.object === null ? scene.boxes.length : 1);
  for (const [cell, box] of answering) {
    const xyxy = predictedIn(board, cell.split(","))[box];
    if (xyxy && cell !== String(opened) && (!crowded || cell === String(hover ?? view.cell))) draw(xyxy);
  }
  predictedIn(board, opened).forEach((xyxy, box, all) => {
    const dragged = board.draggedPredicted?.box === box ? board.draggedPredicted.xyxy : xyxy;
    if (view.box === null || view.box === box) draw(dragged, all.length > 1 && `${board.family.slot} ${box}`);
  });
}

// The same shapes that the trained model is shown: one for each class, the largest at the back.
function drawShapes({ pen, theme, place }, board) {
  const area = ({ xyxy: [x0, y0, x1, y1] }) => (x1 - x0) * (y1 - y0);
  for (const box of board.scene.boxes.toSorted((a, b) => area(b) - area(a))) {
    const [x0, y0, x1, y1] = place(box.xyxy);
    const [x, y, rx, ry] = [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2];
    const shapes = [
      `M${x0} ${y}A${rx} ${ry} 0 1 0 ${x1} ${y}A${rx} ${ry} 0 1 0 ${x0} ${y}`,
      `M${x0} ${y0}H${x1}V${y1}H${x0}z`,
      `M${x} ${y0}L${x1} ${y1}H${x0}z`,
    ];
    pen.path(shapes[box.class % shapes.length], { fill: mix(theme.ground, board.classColour(box.class), 0.25) });
  }
}

function handles([x0, y0, x1, y1]) {
  const [x, y] = centreOf([x0, y0, x1, y1]);
  return [x0, x, x1].flatMap((across) => [y0, y, y1].map((down) => [across, down])).toSpliced(4, 1);
}
