// What presenting adds to the stage: the formulas, and a bar that names each key.

import { button, el, joined, region } from "./dom.js";
import { detailsPart, termsPart } from "./inspector.js";
import { COMMANDS, advance } from "./keys.js";

export function presentingPart(board) {
  const inspector = [termsPart(board), detailsPart(board)];
  const terms = joined(
    el(
      "",
      {},
      inspector.map((part) => part.element),
    ),
    inspector,
  );
  const usable = () => Object.entries(COMMANDS).filter(([, [, , isOfUse]]) => isOfUse(board));
  const pressed = () => ({ f: board.formulas, z: board.closeUp, d: board.playing });
  const keyed = (key, word, act, isOn) =>
    button([word, " ", el("kbd", { "aria-hidden": true }, key)], act, {
      className: "yv-flat",
      "aria-pressed": isOn,
      onmousedown: (event) => event.preventDefault(), // a click leaves the keys where they were
    });
  const bar = region(
    ".yv-bar.yv-wrap.yv-presenter",
    {},
    () => [usable().map(([key]) => key), pressed()],
    () => [
      usable().map(([key, [word, act]]) => keyed(key.toUpperCase(), word, () => act(board), pressed()[key])),
      el(".yv-gap"),
      keyed("←", "Back", () => advance(board, -1)),
      keyed("→", "Reveal", () => advance(board, 1)),
      keyed("Esc", "Leave", () => board.look({ revealed: null })),
    ],
  );
  const element = el(".yv-presenter-parts", {}, bar.element);
  return {
    element,
    update(...given) {
      element.toggleAttribute("hidden", !board.presenting);
      const showsTerms = board.presenting && board.formulas && !board.locked;
      if (!showsTerms) terms.element.remove();
      else if (!terms.element.isConnected) element.prepend(terms.element);
      if (board.presenting) bar.update();
      if (showsTerms) terms.update(...given);
    },
  };
}
