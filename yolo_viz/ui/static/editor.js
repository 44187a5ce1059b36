// Pointer and keyboard input on the picture.

import { clamp } from "./dom.js";
import { predictedIn } from "./picture.js";

const DRAG_STARTS_AT = 4; // screen pixels
const SMALLEST_BOX = 3;
const MAPS_FIRST_MS = 60; // after letting go, until the controls catch up
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function movedCell(board, key) {
  const [dx, dy] = ARROWS[key] ?? [];
  if (dx === undefined) return null;
  const [row, column] = board.view.cell ?? [-dy, -dx];
  return [clamp(row + dy, 0, board.grid.rows - 1), clamp(column + dx, 0, board.grid.columns - 1)];
}

export function addBox(board) {
  const { width, height, boxes } = board.scene;
  const shift = 0.05 * (boxes.length % 8);
  const xyxy = [0.2 + shift, 0.15 + shift, 0.5 + shift, 0.35 + shift].map(
    (share, index) => share * (index % 2 ? height : width),
  );
  board.changeBoxes([...boxes, { xyxy: xyxy.map((edge) => tidy(edge, width / 448)), class: board.penClass }]);
  board.set({ selected: boxes.length, editing: "true" });
}

// Of the selected box, or with none selected, of the next.
function setClass(board, index) {
  if (board.selected === null) board.set({ penClass: index });
  else board.changeBox(board.selected, { class: index });
}

// Whole pixels, unless the image is so small that the pointer can tell parts of one apart.
const tidy = (value, unit) => (unit >= 0.2 ? Math.round(value) : Number(value.toFixed(3)));

// The boxes that input acts on: the true ones, or the inspected cell's predicted ones.
function editable(board) {
  if (board.editing === "true") {
    return {
      boxes: board.scene.boxes.map((box) => box.xyxy),
      held: board.selected,
      hold: (index) => board.set({ selected: index }),
      put: (index, xyxy, run) => board.changeBox(index, { xyxy }, run),
    };
  }
  const sorted = ([x0, y0, x1, y1]) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  const moving = board.draggedPredicted;
  return {
    boxes: predictedIn(board, board.view.cell).map((xyxy, box) => (moving?.box === box ? moving.xyxy : sorted(xyxy))),
    held: board.selectedPredicted,
    hold: (index) => board.set({ selectedPredicted: index ?? 0 }),
    put(box, xyxy, run) {
      board.draggedPredicted = { box, xyxy }; // shown until the server's answer replaces it
      board.editPredicted(box, { xyxy }, run);
    },
  };
}

export function attachEditor(canvas, board) {
  const mayEdit = () => !board.locked && !board.readOnly && !(board.step?.fixed && board.editing === "true");
  const mayAdd = () => mayEdit() && board.editing === "true" && board.hasCells;
  const unit = () => board.scene.width / canvas.getBoundingClientRect().width; // scene pixels a screen pixel
  let drag = null;
  let byKeys = false;

  board.heldBox = () => {
    const { boxes, held } = editable(board);
    return mayEdit() && boxes[held];
  };

  function pointOf(event) {
    const area = canvas.getBoundingClientRect();
    const { width, height } = board.scene;
    return [
      clamp((event.clientX - area.left) / area.width, 0, 1) * width,
      clamp((event.clientY - area.top) / area.height, 0, 1) * height,
    ];
  }

  // The box under the pointer, and which of its x0, y0, x1, y1 a drag would move.
  function grip([x, y], event) {
    if (!mayEdit() || (event.shiftKey && mayAdd())) return null;
    const { boxes, held } = editable(board);
    const reach = (event.pointerType === "touch" ? 20 : 6) * unit();
    const grips = boxes.flatMap(([x0, y0, x1, y1], index) => {
      if (board.editing === "predicted" && (board.view.box ?? index) !== index) return []; // it is not drawn
      if (x < x0 - reach || x > x1 + reach || y < y0 - reach || y > y1 + reach) return [];
      const [inX, inY] = [Math.min(reach, (x1 - x0) / 4), Math.min(reach, (y1 - y0) / 4)]; // a small box keeps a middle
      const edges = [x < x0 + inX, y < y0 + inY, x > x1 - inX, y > y1 - inY];
      const resizes = edges.includes(true);
      const rank = resizes && index === held ? -1 : (x1 - x0) * (y1 - y0);
      return [{ index, resizes, edges: resizes ? edges : [true, true, true, true], rank }];
    });
    return grips.sort((a, b) => a.rank - b.rank)[0] ?? null;
  }

  function shifted(xyxy, edges, dx, dy) {
    const step = [tidy(dx, unit()), tidy(dy, unit())];
    const moved = xyxy.map((edge, index) => Number((edge + (edges[index] ? step[index % 2] : 0)).toFixed(4)));
    const least = tidy(SMALLEST_BOX * unit(), unit());
    for (const axis of [0, 1]) {
      if (edges[axis] === edges[axis + 2]) continue;
      const [low, high] = [moved[axis], moved[axis + 2]].sort((a, b) => a - b);
      [moved[axis], moved[axis + 2]] = [low, Math.max(high, low + least)];
    }
    return moved;
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || drag) return;
    canvas.setPointerCapture(event.pointerId);
    [byKeys, board.isHeld] = [false, true];
    const start = pointOf(event);
    const held = grip(start, event);
    if (mayEdit()) editable(board).hold(held?.index ?? null);
    drag = {
      pointer: event.pointerId,
      start,
      grip: held,
      from: held && editable(board).boxes[held.index],
      run: Symbol(),
    };
  };

  // A lesson is a page to scroll, and on a phone the picture is most of it. So there a finger that holds no box
  // scrolls, unless it sets out sideways (see lesson.css).
  canvas.addEventListener("touchmove", (event) => drag?.grip && event.cancelable && event.preventDefault(), {
    passive: false,
  });

  canvas.onpointermove = (event) => {
    const point = pointOf(event);
    if (!drag) {
      canvas.style.cursor = cursorFor(grip(point, event), mayAdd());
      if (String(board.cellAt(point)) !== String(board.hover)) board.set({ hover: board.cellAt(point) });
      return;
    }
    if (event.pointerId !== drag.pointer) return;
    const [dx, dy] = [point[0] - drag.start[0], point[1] - drag.start[1]];
    if (!board.dragging && (Math.hypot(dx, dy) < DRAG_STARTS_AT * unit() || !(drag.grip || mayAdd()))) return;
    const scrolls = board.course && event.pointerType === "touch" && Math.abs(dy) >= Math.abs(dx);
    if (!drag.grip && scrolls) return;
    board.dragging = true;
    if (drag.grip) {
      const { boxes, put } = editable(board);
      const xyxy = shifted(drag.from, drag.grip.edges, dx, dy);
      if (boxes[drag.grip.index] && String(xyxy) !== String(boxes[drag.grip.index]))
        put(drag.grip.index, xyxy, drag.run);
      return;
    }
    const { boxes } = board.scene;
    drag.from = [...drag.start, ...drag.start].map((edge) => tidy(edge, unit()));
    drag.grip = { index: boxes.length, edges: [false, false, true, true] };
    board.changeBoxes(
      [...boxes, { xyxy: shifted(drag.from, drag.grip.edges, dx, dy), class: board.penClass }],
      drag.run,
    );
    board.set({ selected: boxes.length });
  };

  // Plain moves wait for the screen's next frame. Where these come at once, the server can work meanwhile.
  canvas.onpointerrawupdate = (event) => drag && canvas.onpointermove(event);

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (event.pointerId !== drag?.pointer) return;
    const clicked = !board.dragging && event.type === "pointerup" && board.hasCells;
    const keepsCell = board.editing === "predicted" && drag.grip?.resizes;
    if (clicked && !keepsCell) board.look({ cell: board.cellAt(drag.start), drawer: "inspector" });
    drag = null;
    setTimeout(() => drag || board.set({ isHeld: false }), MAPS_FIRST_MS);
    board.set({ dragging: false, hover: board.dragging || event.pointerType === "touch" ? null : board.hover });
  };

  canvas.onpointerleave = () => board.set({ hover: null });

  canvas.onkeydown = (event) => {
    const { boxes, held, hold, put } = editable(board);
    const [key, holding] = [event.key, Boolean(board.heldBox())];
    // A presenter's arrows turn the page, until Enter has taken hold of a box.
    const isPresenters = board.presenting && !(holding && byKeys) && (key in ARROWS || key === "Escape");
    if (event.ctrlKey || event.metaKey || isPresenters) return;
    if (ARROWS[key] && holding) {
      const pixels = Math.max(1, Math.round(Math.max(board.scene.width, board.scene.height) / 112));
      const [dx, dy] = ARROWS[key].map((direction) => direction * (event.altKey ? 1 : pixels));
      put(
        held,
        shifted(boxes[held], [!event.shiftKey, !event.shiftKey, true, true], dx, dy),
        `keys ${board.editing} ${held}`,
      );
    } else if (ARROWS[key]) board.look({ cell: movedCell(board, key) });
    else if (["Enter", "]", "["].includes(key) && mayEdit() && boxes.length) {
      hold(held === null ? 0 : (held + (key === "[" ? boxes.length - 1 : 1)) % boxes.length);
      byKeys = true;
    } else if (key === "Escape" && holding) {
      if (board.editing === "true") hold(null);
      byKeys = false;
    } else if (key.toLowerCase() === "n" && mayAdd()) {
      addBox(board);
      byKeys = true;
    } else if (["Delete", "Backspace"].includes(key) && mayAdd() && holding) board.deleteBox(held);
    else if (/^\d$/.test(key) && mayAdd() && Number(key) < board.scene.classes.length) setClass(board, Number(key));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}

function cursorFor(grip, mayAdd) {
  if (!grip) return mayAdd ? "crosshair" : "pointer";
  if (!grip.resizes) return "move";
  const [left, top, right, bottom] = grip.edges;
  return `${top ? "n" : bottom ? "s" : ""}${left ? "w" : right ? "e" : ""}-resize`;
}
