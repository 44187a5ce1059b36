// A lesson's card: the step's text, its question or task, and the way on.

import { button, el, prose, region, select } from "./dom.js";
import { descentButtons, editChoice, lossChoice, presentButton, saveMenu, scaleChoice } from "./toolbars.js";

const NO_CHOICE = 99; // the answer is revealed, and nobody was right or wrong
const TOOLS = { loss: lossChoice, predicted: editChoice, descend: descentButtons, scale: scaleChoice };

export class Course {
  #left = new Map(); // steps as they were when the page was turned

  constructor(board, lessons) {
    Object.assign(this, { board, lessons });
  }

  get places() {
    return Object.entries(this.lessons).flatMap(([lesson, { steps }]) => steps.map((_, step) => [lesson, step]));
  }

  go(lesson, step, { scene, view } = this.lessons[lesson].steps[step]) {
    const { board } = this;
    board.open({ scene, view: { ...view, lesson, step, revealed: board.view?.revealed ?? null } });
    board.set({ past: [] });
  }

  start(lesson) {
    this.#left.clear();
    this.go(lesson, 0);
  }

  turn(direction) {
    const { scene, view } = this.board;
    const place = this.neighbour(direction);
    this.#left.set(`${view.lesson},${view.step}`, { scene, view });
    this.go(...place, this.#left.get(place.join()));
  }

  neighbour(direction) {
    const { lesson, step } = this.board.view;
    return this.places[this.places.findIndex((place) => place[0] === lesson && place[1] === step) + direction];
  }

  // One key runs a whole lesson: it reveals a question's answer, or else turns the page.
  advance(direction) {
    if (direction > 0 && this.board.locked) this.board.look({ choice: NO_CHOICE });
    else if (this.neighbour(direction)) this.turn(direction);
  }
}

export function lessonParts(board, course, files) {
  const barSignature = () => [
    board.view.lesson,
    board.view.step,
    board.view.scale,
    board.scene.loss,
    board.editing,
    board.playing,
    board.locked,
  ];
  const bar = region(".yv-bar.yv-wrap.yv-lesson-bar", { role: "toolbar", "aria-label": "Lesson" }, barSignature, () => {
    const { lesson, step } = board.view;
    const { steps } = course.lessons[lesson];
    const titles = Object.entries(course.lessons).map(([name, { title }], index) => [name, `${index + 1}. ${title}`]);
    const turn = (text, direction) =>
      button(text, () => course.turn(direction), {
        disabled: !course.neighbour(direction),
        className: direction > 0 ? "yv-primary" : "",
      });
    return [
      select("Lesson", titles, lesson, (name) => course.start(name)),
      turn("Back", -1),
      el("span.yv-quiet", {}, `step ${step + 1} of ${steps.length}`),
      turn(step + 1 < steps.length ? "Next" : "Next lesson", 1),
      button("Reset", () => course.go(lesson, step)),
      !board.locked && board.step.tools.map((tool) => TOOLS[tool](board)),
      el(".yv-gap"),
      el(".yv-bar.yv-extras", {}, saveMenu(files), button("Copy link", files.copyLink), presentButton(board)),
    ];
  });

  // While a new step's answer is on its way, the old card stays, so that nothing jumps.
  const card = region(
    ".yv-card",
    {},
    () => [board.frame?.card, board.framed?.view.choice],
    () => {
      const { text, prompt, choices, right, done, after } = board.frame?.card ?? {};
      if (!text) return [];
      const { choice } = board.framed.view;
      const verdict = (index) => (right[index] ? "✓ " : right.length && index === choice ? "✗ " : "");
      const option = (label, index) =>
        button([verdict(index), prose(label)], () => choice === null && board.look({ choice: index }), {
          className: right[index] ? "yv-correct" : "",
          "aria-disabled": choice !== null,
        });
      const outcome = choices.length
        ? right[choice]
          ? "Right. "
          : choice < choices.length
            ? "Not quite. "
            : ""
        : "✓ Done. ";
      return [
        el("p", {}, prose(text)),
        prompt &&
          el(
            ".yv-prompt",
            {},
            el("p", {}, el("b", {}, choices.length ? "Predict: " : "Try it: "), prose(prompt)),
            el(".yv-bar.yv-wrap", {}, choices.map(option)),
            el("p", { role: "status" }, done && [el("b", {}, outcome), prose(after)]),
          ),
      ];
    },
  );
  return [bar, card];
}
