// Keys that work anywhere on a board: Undo, and all that a presenter needs. The picture's own are in editor.js.

import { clamp } from "./dom.js";
import { chooseScale, modesOf } from "./toolbars.js";

export const EDITING_KEYS = [
  ["Drag", "draws a box, moves one or resizes it. With Shift, it draws over other boxes."],
  ["Enter", "selects the next box. Esc lets go."],
  ["Arrows", "move it, or with Shift resize it. With none selected, they move the inspected cell."],
  ["N, Del", "add and delete a box."],
  ["0 to 9", "set its class, or with none selected, the next box's."],
  ["Ctrl+Z", "undoes; with Shift, redoes."],
];

const following = (options, now) => options[(options.indexOf(now) + 1) % options.length];

// By key: a word for the presenter's bar, what it does, and when it is of use.
export const COMMANDS = {
  f: ["Formulas", (board) => board.set({ formulas: !board.formulas }), (board) => board.hasCells && !board.locked],
  z: ["Close-up", (board) => board.set({ closeUp: !board.closeUp }), (board) => board.hasCells],
  o: [
    "Object",
    (board) => board.chooseObject(following([null, ...board.scene.boxes.keys()], board.view.object)),
    (board) => board.hasCells,
  ],
  s: [
    "Scale",
    (board) => chooseScale(board, (board.view.scale + 1) % board.scales),
    (board) => board.hasCells && board.scales > 1,
  ],
  m: [
    "View",
    (board) =>
      board.look({
        mode: following(
          modesOf(board).map(([name]) => name),
          board.view.mode,
        ),
      }),
    (board) => board.hasCells && !board.course,
  ],
  l: [
    "Loss",
    (board) => board.convert({ loss: following(Object.keys(board.family.variants), board.scene.loss) }),
    (board) => mayUse(board, "loss") && Object.keys(board.family.variants).length > 1,
  ],
  y: [
    "Family",
    (board) => board.convert({ loss: following(Object.values(board.catalogue.families), board.family).default_loss }),
    (board) => board.hasCells && !board.course,
  ],
  d: ["Descend", (board) => board.play(!board.playing), (board) => mayUse(board, "descend")],
};

const mayUse = (board, tool) => board.hasCells && !board.locked && (board.step?.tools.includes(tool) ?? true);

export const PRESENTING_KEYS = [
  ["Space, →", "reveal the next row, as does Page Down. ← and Page Up go back."],
  ["Enter", "takes hold of the next box, for the arrows to move. Esc lets go, and then leaves."],
  ...Object.entries(COMMANDS).map(([key, [word]]) => [key.toUpperCase(), word]),
];

// A view with steps of its own takes them once all its rows are showing.
export function advance(board, direction) {
  const [rows, { revealed }] = [board.frame?.rows.length ?? 0, board.view];
  if (!board.covers(rows - 1) && board.mode.advance?.(board, direction)) return;
  const last = rows + Number(board.hasSpotlight);
  if (board.course) board.course.advance(direction);
  else board.look({ revealed: clamp(Math.min(last, revealed) + direction, 0, last) });
}

// `isFirst`: this board takes the keys while none has the focus.
export function onKey(event, board, root, isFirst) {
  const { target } = event;
  const focused = document.activeElement.closest(".yv");
  if (!board.scene || board.readOnly || (focused ? focused !== root : !isFirst)) return;
  if (target.matches?.("input[type=text], input[type=number], textarea")) return;
  if (root.parentNode.querySelector("dialog")) return; // a class's stands beside the board
  const key = event.key.toLowerCase();
  if (key === "escape" && root.querySelector(":popover-open")) return; // it closes that, and no more
  // A control keeps the keys that work it, if the keyboard led to it.
  const control = target.matches?.(":focus-visible") && target.checkVisibility() ? target : null;
  if (control?.matches("button, summary, a, [type=checkbox]") && (key === " " || key === "enter")) return;
  if (control?.matches("select, [type=range]") && /^(arrow| |enter)/.test(key) && !event.ctrlKey && !event.metaKey)
    return;
  const direction = { " ": 1, pagedown: 1, pageup: -1, ...(board.presenting && { arrowright: 1, arrowleft: -1 }) }[key];
  const picture = root.querySelector(".yv-picture canvas");

  if (event.ctrlKey || event.metaKey) {
    if (key === "y" || (key === "z" && event.shiftKey)) board.redo();
    else if (key === "z") board.undo();
    else return;
  } else if (!board.presenting) {
    if (!direction || board.locked || !board.mode.advance?.(board, direction)) return;
  } else if (direction) advance(board, direction);
  else if (key === "escape") board.look({ revealed: null });
  else if (!event.altKey && COMMANDS[key]?.[2](board)) COMMANDS[key][1](board);
  else if (target !== picture && (key === "enter" || key === "n")) {
    picture.focus();
    picture.onkeydown(event);
  } else return;
  event.preventDefault();
}
