// Puts a board's parts together, and keeps them in step with its state.

import { toolsPart } from "./boxes.js";
import { themeOf } from "./colours.js";
import { button, el, joined, onceLetGo, region } from "./dom.js";
import { drawerPart } from "./drawer.js";
import { fileActions } from "./files.js";
import { aboutPart, headerPart } from "./header.js";
import { lessonParts } from "./lesson.js";
import { presentingPart } from "./presenting.js";
import { captionPart, stageParts } from "./stage.js";
import { mapsBar, sceneBar } from "./toolbars.js";

export function buildLayout(root, board, { examples = [], startLessons }) {
  const { kind, course } = board;
  const [isMain, withBars] = [kind === "main", kind === "main" || kind === "embedded"];
  const files = (isMain || course) && fileActions(board, root);
  const bars = [isMain && sceneBar(board, examples), withBars && onceLetGo(board, mapsBar(board))].filter(Boolean);
  const parts = [
    isMain && headerPart(board, files, startLessons),
    withBars &&
      joined(
        el(
          ".yv-bars",
          {},
          bars.map((bar) => bar.element),
        ),
        bars,
      ),
    board.classroom?.part,
    ...(course ? lessonParts(board, course, files) : []),
    (isMain || course) && captionPart(board),
    stageParts(board, {
      tools: isMain && onceLetGo(board, toolsPart(board)),
      controls: modeControls(board),
      spare: isMain && aboutPart(board),
    }),
    withBars && drawerPart(board),
    (isMain || course) && presentingPart(board),
  ].filter(Boolean);
  const notice = noticePart(board);
  root.append(
    el(
      ".yv-screen",
      {},
      parts.map((part) => part.element),
    ),
    notice.element,
  );

  let [theme, size, wasPresenting] = [null, 0, false];
  const observer = new ResizeObserver(() => {
    [theme, size] = [null, size + 1]; // the size of text follows the window's
    board.changed();
  });
  observer.observe(root.querySelector(".yv-picture-room"));
  return {
    themeChanged: () => (theme = null),
    update() {
      const aspect = String(board.scene.width / board.scene.height);
      if (root.style.getPropertyValue("--aspect") !== aspect) root.style.setProperty("--aspect", aspect);
      root.classList.toggle("yv-presenting", board.presenting);
      root.classList.toggle("yv-bare", !board.hasCells);
      keepMapsInSight(root, board);
      if (board.presenting !== wasPresenting) {
        [theme, wasPresenting] = [null, board.presenting];
        root.querySelector(".yv-picture canvas").focus({ preventScroll: true }); // the button that was pressed is gone
      }
      theme ??= themeOf(root.querySelector(".yv-screen"));
      for (const part of [...parts, notice]) part.update(theme, size);
      const busy = String(kind !== "still" && !board.idle);
      if (root.ariaBusy !== busy) root.ariaBusy = busy;
    },
  };
}

// A phone pins the maps to the foot of the screen while they change. That would cover a picture which lies low on
// the screen, so then a drag lifts them to the top.
function keepMapsInSight(root, { dragging, playing, course }) {
  const { classList, style } = root.querySelector(".yv-right");
  classList.toggle("yv-live", dragging || playing);
  if (classList.contains("yv-dragging") === dragging) return;
  classList.toggle("yv-dragging", dragging);
  style.removeProperty("--lift");
  if (!dragging || !course) return;
  const [picture, maps] = [".yv-picture", ".yv-maps"].map((name) => root.querySelector(name).getBoundingClientRect());
  if (picture.bottom - maps.top > Math.max(0, maps.height - picture.top)) style.setProperty("--lift", `${-maps.top}px`);
}

// The controls of whichever view is open.
function modeControls(board) {
  const element = el(".yv-mode-controls");
  let mode, part;
  return {
    element,
    update(...given) {
      if (mode !== board.mode) {
        [mode, part] = [board.mode, board.mode.controls?.(board)];
        element.replaceChildren(...(part ? [part.element] : []));
      }
      part?.update(...given);
    },
  };
}

function noticePart(board) {
  const build = () => {
    const { text, kind, offer } = board.notice ?? {};
    const dismiss = button("✕", () => board.tell(null), { "aria-label": "Dismiss", className: "yv-flat" });
    return text && el(`.yv-notice.yv-${kind}`, {}, el("span", {}, text), offer && button(...offer), dismiss);
  };
  return region(".yv-notices", { role: "alert" }, () => board.notice, build);
}
