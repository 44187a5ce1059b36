// One cell: each term's formula, the same with this cell's numbers, and the source that computed it.

import { el, joined, labelled, numberInput, prose, region, select, setText, swatch } from "./dom.js";
import { explained } from "./glossary.js";
import { brief } from "./heatmap.js";
import { mapsPart } from "./maps.js";

const MOST_CLASS_FIELDS = 6;

const inspectionOf = (board) => board.frame?.inspection;

// A small cost must not read as none.
const costText = (value) => (value && Math.abs(value) < 0.0005 ? brief(value) : (value?.toFixed(3) ?? "NaN"));

export function inspectorPart(board) {
  const parts = [board.kind === "main" && byHandPart(board), termsPart(board), detailsPart(board), sourcesPart(board)];
  return joined(
    el(
      ".yv-inspector",
      {},
      parts.map((part) => part.element),
    ),
    parts,
  );
}

// What a family draws for the cell, such as histograms.
export function detailsPart(board) {
  let rows = null;
  const maps = mapsPart(board, () => rows);
  maps.element.classList.add("yv-details");
  return {
    element: maps.element,
    update(...given) {
      const items = inspectionOf(board)?.items;
      if (rows?.[0].items !== items) rows = items?.length ? [{ title: "", items }] : null;
      maps.element.toggleAttribute("hidden", !rows);
      maps.update(...given);
    },
  };
}

// A drag changes only the numbers, so the formulas are built apart from them.
export function termsPart(board) {
  const terms = () => [inspectionOf(board)?.clicked ?? [], inspectionOf(board)?.terms ?? []].flat();
  const title = () => (board.view.mode === "compare" ? inspectionOf(board)?.title : "");
  let numbers = [];
  const frame = region(
    ".yv-terms",
    {},
    () => [title(), terms().map(({ name, formula }) => [name, formula]), board.family.name],
    () => {
      numbers = terms().map(() => ({ value: el("b.yv-number"), lines: el("span") }));
      if (!terms().length)
        return el(
          "p.yv-quiet",
          {},
          "Click a cell, on the picture or in any map, to see each term's formula with that cell's numbers.",
        );
      return [
        title() && el("b.yv-whose-terms", {}, title()),
        terms().map(({ name, colour, formula }, index) => [
          el("b", {}, swatch(colour), name),
          numbers[index].value,
          el("span.yv-formula", {}, "= ", explained(board, formula.replace(`${name} = `, ""))),
          numbers[index].lines,
        ]),
      ];
    },
  );
  const fill = (term, index) => {
    const [shown, now] = [numbers[index], JSON.stringify([term.value, term.lines])];
    if (!shown || shown.text === now) return;
    shown.text = now;
    setText(shown.value, costText(term.value));
    shown.lines.replaceChildren(...term.lines.map((line) => el("span.yv-line", {}, prose(line))));
  };
  return joined(frame.element, [frame, { update: () => terms().forEach(fill) }]);
}

function byHandPart(board) {
  let chosenClass = 0;
  const cell = () => (board.byHand && board.view.cell && inspectionOf(board)?.classes ? inspectionOf(board) : null);
  const signature = () =>
    cell() && [cell().confidence, cell().classes, board.scene.classes, board.selectedPredicted, chosenClass];
  return region(".yv-bar.yv-wrap.yv-by-hand", {}, signature, () => {
    if (!cell()) return [];
    const [{ confidence, classes }, { slot, has_probabilities }] = [cell(), board.family];
    const field = (label, value, box, edit) => {
      const bounds = has_probabilities ? { min: 0, max: 1 } : {};
      return labelled(
        label,
        numberInput(label, value, (typed) => board.editPredicted(box, edit(typed)), bounds),
      );
    };
    const owner = Math.min(board.selectedPredicted, classes.length - 1);
    const names = board.scene.classes.slice(0, classes[owner].length);
    const shown = names.length > MOST_CLASS_FIELDS ? [Math.min(chosenClass, names.length - 1)] : [...names.keys()];
    const owners = classes.map((_, box) => [box, `${slot} ${box}:`]);
    return [
      confidence?.map((value, box) => field(`c of ${slot} ${box}`, value, box, (typed) => ({ confidence: typed }))),
      owners.length > 1 && select("Whose class scores", owners, owner, (box) => board.set({ selectedPredicted: box })),
      shown.length < names.length &&
        select("Which class score", [...names.entries()], shown[0], (index) => board.set({}, (chosenClass = index))),
      shown.map((index) =>
        field(`p(${names[index].slice(0, 16)})`, classes[owner][index], owner, (typed) => ({
          scores: { [index]: typed },
        })),
      ),
    ];
  });
}

function sourcesPart(board) {
  const sources = () => inspectionOf(board)?.sources ?? [];
  const figure = ({ map, place, code }) => {
    const colour = board.family.terms[map]?.colour;
    const caption = el("figcaption", {}, el("b", {}, colour && swatch(colour), map), el("span.yv-quiet", {}, place));
    return el("figure", {}, caption, el("pre", { tabIndex: 0 }, highlighted(code)));
  };
  return region(
    ".yv-sources",
    {},
    () => sources().map(({ map, place }) => [map, place]),
    () => sources().map(figure),
  );
}

const highlighted = (code) =>
  code
    .split(/("""[\s\S]*?"""|#.*|\b(?:def|return|for|in)\b)/)
    .map((part, index) => (index % 2 ? el(/^["#]/.test(part) ? "span.yv-comment" : "b", {}, part) : part));
