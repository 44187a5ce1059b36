// Editing the true boxes without the pointer: the tools under the picture, and the table.

import { button, el, labelled, numberInput, range, region, select, swatch, table } from "./dom.js";
import { addBox } from "./editor.js";
import { editChoice } from "./toolbars.js";

const BOXES_A_PAGE = 20;
const CORNERS = ["x0", "y0", "x1", "y1"];

const classOptions = (board) => board.scene.classes.map((name, index) => [index, `${index} ${name.slice(0, 24)}`]);

const classChoice = (board, label, index) =>
  select(label, classOptions(board), board.scene.boxes[index].class, (chosen) =>
    board.changeBox(index, { class: chosen }),
  );

export function toolsPart(board) {
  const signature = () => {
    const { editing, selected, penClass, scene, past, future, hasCells } = board;
    const some = [scene.boxes, past, future].map((list) => list.length > 0);
    return [editing, selected, scene.boxes[selected]?.class, penClass, scene.classes, some, hasCells];
  };
  const flat = (text, act, properties) => button(text, act, { className: "yv-flat", ...properties });
  const tools = () => {
    const { selected, penClass } = board;
    const next = select("Class of the next box", classOptions(board), penClass, (index) =>
      board.set({ penClass: index }),
    );
    return [
      labelled("Next box", next),
      flat("Add", () => addBox(board), {
        title: "Add a box (N). Or drag on the picture; with Shift, over other boxes too.",
      }),
      selected !== null && [
        labelled(`#${selected} is`, classChoice(board, "Class", selected)),
        flat("Delete", () => board.deleteBox(selected)),
      ],
      flat(selected === null ? "Clear boxes" : "Clear", () => board.clearBoxes(), {
        "aria-label": "Clear boxes",
        disabled: !board.scene.boxes.length,
      }),
    ];
  };
  return region(".yv-bar.yv-editor", { role: "toolbar", "aria-label": "Editor" }, signature, () => [
    board.hasCells && (board.editing === "true" ? tools() : editChoice(board)),
    el(".yv-gap"),
    flat("↶", () => board.undo(), { disabled: !board.past.length, "aria-label": "Undo", title: "Undo (Ctrl+Z)" }),
    flat("↷", () => board.redo(), {
      disabled: !board.future.length,
      "aria-label": "Redo",
      title: "Redo (Ctrl+Shift+Z)",
    }),
  ]);
}

export function boxesPart(board) {
  let page = 0;
  // Corners that are no box yet, as when x0 has passed x1 and x1 is still to be typed. By the box that they are for.
  const drafts = new WeakMap();
  const cornersOf = (box) => drafts.get(box) ?? box.xyxy;

  function type(index, at, typed) {
    const box = board.scene.boxes[index];
    const xyxy = cornersOf(box).with(at, typed);
    drafts.delete(box);
    if (xyxy[0] < xyxy[2] && xyxy[1] < xyxy[3]) return board.changeBox(index, { xyxy });
    drafts.set(box, xyxy);
    board.changed();
  }

  function row(box, index) {
    const edge = (name, at) =>
      numberInput(`${name} of #${index}`, cornersOf(box)[at], (typed) => type(index, at, typed));
    return [
      el("span", {}, swatch(board.classColour(box.class)), `#${index}`),
      classChoice(board, `Class of #${index}`, index),
      ...CORNERS.map(edge),
      el(
        "span",
        {},
        button("Delete", () => board.deleteBox(index), { "aria-label": `Delete #${index}`, className: "yv-flat" }),
        drafts.has(box)
          ? el("span.yv-stale", { role: "status" }, "Not moved yet: a box needs x0 < x1 and y0 < y1.")
          : board.flagOf(index)?.label,
      ),
    ];
  }

  const signature = () => {
    const { boxes, classes } = board.scene;
    return [
      boxes,
      boxes.map((box, index) => [drafts.get(box), board.flagOf(index)?.label]),
      classes,
      page,
      board.notice,
    ];
  };
  return region(".yv-boxes", {}, signature, () => {
    const { boxes } = board.scene;
    const pages = Math.ceil(boxes.length / BOXES_A_PAGE);
    const first = Math.min(page, Math.max(0, pages - 1)) * BOXES_A_PAGE;
    const rows = boxes.slice(first, first + BOXES_A_PAGE).map((box, offset) => row(box, first + offset));
    const pageOptions = range(pages).map((one) => [one, `#${one * BOXES_A_PAGE} and on`]);
    return [
      boxes.length > 0 && table(["object", "class", ...CORNERS, "remove"], rows, "True boxes, in pixels"),
      el(
        ".yv-bar",
        {},
        button("Add a box", () => addBox(board)),
        pages > 1 && select("Page", pageOptions, page, (one) => board.set({}, (page = one))),
      ),
    ];
  });
}
