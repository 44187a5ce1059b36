// One cell: each term's formula, the same with this cell's numbers, and the source that computed it.

import { el, labelled, numberInput, region, select, swatch } from "./dom.js";

const MOST_CLASS_FIELDS = 6;

export function inspectorParts(board) {
  const inspection = () => (board.view.cell ? board.frame?.inspection : null);
  const colour = (name) => board.catalogue.colours.terms[name];
  let chosenClass = 0;

  const terms = region(
    ".yv-terms",
    {},
    () => inspection()?.terms ?? null,
    () => {
      if (!inspection())
        return el(
          "p.yv-quiet",
          {},
          "Click a cell, on the picture or in any map, to see each term's formula with that cell's numbers.",
        );
      return inspection().terms.map((term) => [
        el("b", {}, swatch(colour(term.name)), term.name),
        el("b.yv-number", {}, term.value.toFixed(3)),
        el("span.yv-formula", {}, `= ${term.formula}`),
        el(
          "span",
          {},
          term.lines.map((line) => el("span.yv-line", {}, line)),
        ),
      ]);
    },
  );

  const edited = () =>
    inspection() && [
      inspection().confidence,
      inspection().classes,
      board.scene.classes,
      board.selectedPredicted,
      chosenClass,
    ];
  const editor = region(
    ".yv-bar.yv-wrap",
    {},
    () => edited() ?? null,
    () => {
      if (!inspection() || board.kind !== "main") return [];
      const { confidence, classes } = inspection();
      const bounds = board.isV1 ? { step: "any" } : { min: 0, max: 1 };
      const field = (label, value, box, edit) =>
        labelled(
          label,
          numberInput(label, value, (typed) => board.editPredicted(box, edit(typed)), bounds),
        );
      const owner = Math.min(board.selectedPredicted, classes.length - 1);
      const names = board.scene.classes.slice(0, classes[owner].length);
      const shown = names.length > MOST_CLASS_FIELDS ? [Math.min(chosenClass, names.length - 1)] : [...names.keys()];
      return [
        el("span.yv-quiet", {}, "Set by hand:"),
        confidence.map((value, box) =>
          field(`c of ${board.boxName} ${box}`, value, box, (typed) => ({ confidence: typed })),
        ),
        classes.length > 1 &&
          select(
            "Whose class scores",
            classes.map((_, box) => [box, `anchor ${box}:`]),
            owner,
            (box) => board.set({ selectedPredicted: box }),
          ),
        shown.length < names.length &&
          select("Which class score", [...names.entries()], shown[0], (index) => board.set({}, (chosenClass = index))),
        shown.map((index) =>
          field(`p(${names[index].slice(0, 16)})`, classes[owner][index], owner, (typed) => ({
            scores: { [index]: typed },
          })),
        ),
      ];
    },
  );

  const sources = region(
    ".yv-sources",
    {},
    () => inspection()?.sources.map((source) => source.place) ?? null,
    () =>
      (inspection()?.sources ?? []).map((source) =>
        el(
          "figure",
          {},
          el(
            "figcaption",
            {},
            el("b", {}, colour(source.map) && swatch(colour(source.map)), source.map),
            el("span.yv-quiet", {}, source.place),
          ),
          el("pre", { tabIndex: 0 }, highlighted(source.code)),
        ),
      ),
  );
  return [terms, editor, sources];
}

const highlighted = (code) =>
  code
    .split(/("""[\s\S]*?"""|#.*|\b(?:def|return|for|in)\b)/)
    .map((part, index) => (index % 2 ? el(/^["#]/.test(part) ? "span.yv-comment" : "b", {}, part) : part));
