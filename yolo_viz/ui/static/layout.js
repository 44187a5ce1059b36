// Puts a board's parts together, and keeps them in step with its state.

import { themeOf } from "./colours.js";
import { button, el, region, segments, table } from "./dom.js";
import { attachEditor } from "./editor.js";
import { fileActions } from "./files.js";
import { boxesPart, settingsPart } from "./forms.js";
import { inspectorParts } from "./inspector.js";
import { lessonParts } from "./lesson.js";
import { mapsPart } from "./maps.js";
import { CanvasPen } from "./pens.js";
import { drawPicture } from "./picture.js";
import { mapsBar, pictureBar, sceneBar, totalPart } from "./toolbars.js";

const KEYS =
  "Enter selects the next box, arrows move it, Shift+arrows resize, N adds, Del deletes, digits set the class.";
const DARKNET =
  "This loss picks liable anchors by predicted IoU, on every scale. Darknet's YOLOv4 picks them by anchor shape.";

export function buildLayout(root, board, data, course) {
  const { kind } = board;
  const parts = [];
  const add = (part) => (parts.push(part), part.element);
  const files = ["main", "lesson"].includes(kind) ? fileActions(board, root) : null;
  const total = totalPart(board);
  const withBars = kind === "main" || kind === "embedded";

  root.append(
    el(
      ".yv-screen",
      {},
      kind === "main" && add(sceneBar(board, data.examples, files)),
      kind === "lesson" && lessonParts(board, course, files).map(add),
      el(
        ".yv-stage",
        {},
        el(
          ".yv-left",
          {},
          kind === "main" && add(pictureBar(board)),
          add(picturePart(board)),
          withBars && add(captionPart(board)),
        ),
        el(
          ".yv-right",
          {},
          withBars && add(mapsBar(board)),
          add(mapsPart(board, kind === "main" ? legend : null)),
          !["still", "overlap"].includes(kind) && add(total),
        ),
      ),
      add(presentingPart(board, course)),
    ),
    withBars ? add(drawerPart(board)) : "",
    add(noticePart(board)),
  );

  let theme;
  let size = 0;
  const observer = new ResizeObserver(() => board.changed((size += 1)));
  for (const room of root.querySelectorAll(".yv-maps, .yv-picture-room")) observer.observe(room);
  return {
    themeChanged: () => (theme = null),
    update() {
      theme ??= themeOf(root);
      root.classList.toggle("yv-presenting", board.view.revealed !== null);
      root.style.setProperty("--aspect", board.scene.width / board.scene.height);
      for (const part of parts) part.update(theme, size);
      const busy = String(kind !== "still" && !board.settled);
      if (root.ariaBusy !== busy) root.ariaBusy = busy;
    },
  };
}

function picturePart(board) {
  const label = `The picture. ${board.kind === "embedded" || board.kind === "still" ? "Arrows move the inspected cell." : KEYS}`;
  const testId = board.kind === "overlap" ? "overlap-board" : "board";
  const canvas = el("canvas.yv-picture", {
    "data-testid": testId,
    tabIndex: 0,
    role: "application",
    "aria-label": label,
  });
  const element = el(".yv-picture-room", {}, canvas);
  attachEditor(canvas, board);
  let source;
  let measured = {};
  return {
    element,
    update(theme, size) {
      const { width, height, picture } = board.scene;
      if (picture !== source) {
        [source, board.photo] = [picture, null];
        if (picture)
          el("img", { onload: ({ target }) => picture === source && board.set({ photo: target }), src: picture });
      }
      if (measured.size !== size || measured.aspect !== width / height) {
        measured = {
          size,
          aspect: width / height,
          width: Math.floor(Math.min(element.clientWidth, (element.clientHeight * width) / height)),
        };
        Object.assign(canvas.style, { width: `${measured.width}px`, height: `${measured.width / measured.aspect}px` });
      }
      const pen = new CanvasPen(canvas, measured.width, measured.width / measured.aspect);
      drawPicture(pen, board, theme, measured.width, board.photo, { large: board.view.revealed !== null });
    },
  };
}

function captionPart(board) {
  const key = (style, text) => el("span", {}, el("i.yv-key", { style: `border-top-style: ${style}` }), text);
  return region(
    ".yv-bar.yv-quiet.yv-caption",
    {},
    () => board.isV1,
    () => [
      key("solid", "true box"),
      key("dashed", board.isV1 ? "predicted box (responsible, or hovered)" : "predicted box (liable, or hovered)"),
      !board.isV1 && key("dotted", "anchor"),
    ],
  );
}

const legend = () =>
  el(
    ".yv-legend.yv-quiet",
    {},
    el(
      "p",
      {},
      el("b", {}, "Drag on the picture"),
      " to draw a box, or move one. Click a cell for its formulas, a map's name to see it large.",
    ),
    el("p", {}, "Each strip of a cell is one of its predicted boxes, the first on top. Blank is zero."),
    el("p", {}, `Keys: ${KEYS}`),
  );

function drawerPart(board) {
  const families = region(
    "",
    {},
    () => board.frame?.families ?? null,
    () => {
      const { header, rows, title, note } = board.frame?.families ?? {};
      return header ? [table(header, rows, title), el("p.yv-quiet", {}, note)] : [];
    },
  );
  const drawers = {
    inspector: inspectorParts(board),
    boxes: [boxesPart(board)],
    settings: [settingsPart(board)],
    families: [families],
  };
  const bodies = Object.entries(drawers).map(([name, parts]) => [
    name,
    el(
      "",
      {},
      parts.map((part) => part.element),
    ),
  ]);
  const tabs = region(
    ".yv-bar.yv-wrap",
    {},
    () => [board.view.drawer, board.view.cell, board.scene.boxes.length, board.isV1],
    () => {
      const { cell, drawer } = board.view;
      const inspector = ["inspector", cell ? `Cell (${cell.join(", ")})` : "Cell", "Row, column"];
      const others = [
        ["boxes", `Boxes (${board.scene.boxes.length})`],
        ["settings", "Settings"],
        ["families", "v1 and v4", "Which objects each keeps and loses"],
      ];
      return [
        segments("Details", board.kind === "main" ? [inspector, ...others] : [inspector], drawer, (chosen) =>
          board.look({ drawer: chosen }),
        ),
        !board.isV1 && el("span.yv-quiet", {}, DARKNET),
      ];
    },
  );
  return {
    element: el(
      ".yv-drawer",
      {},
      tabs.element,
      bodies.map(([, body]) => body),
    ),
    update() {
      tabs.update();
      for (const [name, body] of bodies) body.hidden = name !== board.view.drawer;
      if (!board.dragging || board.view.drawer !== "boxes" || board.scene.boxes.length < 10)
        drawers[board.view.drawer].forEach((part) => part.update());
    },
  };
}

export function reveal(board, course, direction) {
  if (course) return course.advance(direction);
  board.look({ revealed: Math.max(0, Math.min(board.frame?.rows.length ?? 0, board.view.revealed + direction)) });
}

function presentingPart(board, course) {
  const element = el(
    ".yv-bar.yv-presenter",
    {},
    button("← Back", () => reveal(board, course, -1)),
    button("Reveal →", () => reveal(board, course, 1), { title: "Space, → or Page Down" }),
    button("Leave (Esc)", () => board.look({ revealed: null })),
  );
  return { element, update: () => (element.hidden = board.view.revealed === null) };
}

function noticePart(board) {
  return region(
    ".yv-notices",
    { role: "alert" },
    () => board.notice,
    () => {
      const { text, kind, offer } = board.notice ?? {};
      return (
        text &&
        el(
          `.yv-notice.yv-${kind}`,
          {},
          el("span", {}, text),
          offer && button(...offer),
          button("✕", () => board.tell(null), { "aria-label": "Dismiss" }),
        )
      );
    },
  );
}
