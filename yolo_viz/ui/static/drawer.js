// Under the stage: the inspector, the table of boxes, the settings and the help.

import { boxesPart } from "./boxes.js";
import { button, el, onceLetGo, region, segments } from "./dom.js";
import { glossaryOf } from "./glossary.js";
import { inspectorPart } from "./inspector.js";
import { EDITING_KEYS, PRESENTING_KEYS } from "./keys.js";
import { settingsPart } from "./settings.js";

const SMALL_TABLE = 10; // boxes. A longer one waits for the end of a drag

export function drawerPart(board) {
  const isMain = board.kind === "main";
  const drawers = {
    inspector: inspectorPart(board),
    ...(isMain && {
      boxes: boxesPart(board),
      settings: settingsPart(board),
      help: helpPart(board),
    }),
  };
  const open = () => (board.view.drawer in drawers ? board.view.drawer : "inspector");
  const tabs = region(
    ".yv-bar.yv-tabs",
    {},
    () => [open(), board.view.cell, board.scene.boxes.length, board.byHand],
    () => {
      const { cell } = board.view;
      const options = [
        ["inspector", cell ? `Cell (${cell.join(", ")})` : "Cell", "Row, column"],
        ["boxes", `Boxes (${board.scene.boxes.length})`],
        ["settings", "Settings"],
        ["help", "Help"],
      ];
      const byHand = { className: "yv-flat", "aria-pressed": board.byHand, title: "Type this cell's predicted scores" };
      return [
        segments(
          "Details",
          options.filter(([name]) => name in drawers),
          open(),
          (drawer) => board.look({ drawer }),
        ),
        isMain &&
          cell &&
          open() === "inspector" &&
          button("Set by hand", () => board.set({ byHand: !board.byHand }), byHand),
      ];
    },
  );
  const tabsOnceLetGo = onceLetGo(board, tabs);
  const element = el(
    ".yv-drawer",
    {},
    tabs.element,
    Object.values(drawers).map((part) => part.element),
  );
  return {
    element,
    update(theme, size) {
      element.toggleAttribute("hidden", !board.hasCells);
      tabsOnceLetGo.update();
      for (const [name, part] of Object.entries(drawers)) part.element.toggleAttribute("hidden", name !== open());
      if (!board.dragging || open() !== "boxes" || board.scene.boxes.length < SMALL_TABLE)
        drawers[open()].update(theme, size);
    },
  };
}

function helpPart(board) {
  const list = (title, entries) =>
    el(
      "section",
      {},
      el("h2", {}, title),
      el(
        "dl",
        {},
        entries.map(([term, meaning]) => [el("dt", {}, term), el("dd", {}, meaning.replaceAll("`", ""))]),
      ),
    );
  return region(
    ".yv-help",
    {},
    () => board.family.name,
    () => [
      list(
        "Words",
        Object.entries(glossaryOf(board)).sort(([a], [b]) => a.localeCompare(b)),
      ),
      el("", {}, list("On the picture", EDITING_KEYS), list("While presenting", PRESENTING_KEYS)),
    ],
  );
}
