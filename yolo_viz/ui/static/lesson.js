// The course: where the student is in it, the way on, and what is kept of each step.

import { Progress } from "./lesson_progress.js";

export { lessonParts } from "./lesson_card.js";

export const NO_CHOICE = 99; // the answer is revealed, and nobody was right or wrong

export class Course {
  ended = false; // the last page, after the last step
  hinted = false;
  shown = false; // "Show me" did the task, so it earns no tick

  // What a live class can decide, through `steer`.
  fixed = false; // no turning of pages; `go` still works
  held = false; // no verdict, conclusion, hint or "Show me", and the server sends none
  choose = null; // (index) => {}, instead of revealing the answer
  unaided = false; // no "Show me"
  reveal = null; // () => {}, for the presenter's key while the answer is held
  chosen = null; // the choice to mark while the answer is held
  panel = null; // an element, under the question or task

  onStep = null; // (lesson, step) => {}, whenever one is opened or reset

  #borrowed = false; // the step's state came from a link, and may be someone else's work
  #wasDone = false;
  #kept = null;

  constructor(board, lessons) {
    Object.assign(this, { board, lessons, progress: new Progress(this) });
  }

  get places() {
    return Object.entries(this.lessons).flatMap(([lesson, { steps }]) => steps.map((_, step) => [lesson, step]));
  }

  get place() {
    return [this.board.view.lesson, this.board.view.step];
  }

  stepAt(lesson, step) {
    return this.lessons[lesson]?.steps?.[step];
  }

  // Null while the card on screen is still the last step's.
  get card() {
    const { frame, framed, view } = this.board;
    return framed?.view.lesson === view.lesson && framed.view.step === view.step ? frame.card : null;
  }

  steer(fields) {
    const { board, held } = this;
    Object.assign(this, fields);
    if (board.view && held !== this.held) board.look({}); // the server's answer differs
    board.changed();
  }

  // Opens a step as it was left.
  go(lesson, step) {
    const [opening, kept] = [this.stepAt(lesson, step), this.progress.of(lesson, step)];
    if (!opening) return false;
    this.#open(lesson, step, { scene: kept.scene ?? opening.scene, view: kept.view ?? opening.view }, kept);
    return true;
  }

  start(lesson) {
    this.go(lesson, 0);
  }

  resume() {
    const place = this.progress.place;
    if (!place || !this.go(...place)) this.go(...this.places[0]);
  }

  // Opens a link's scene and view. False if this server does not have its step.
  follow({ scene, view }) {
    const moved = (place) => this.stepAt(...place).formerly === `${view.lesson}/${view.step + 1}`;
    const place = this.stepAt(view.lesson, view.step) ? [view.lesson, view.step] : this.places.find(moved);
    if (place) this.#open(...place, { scene, view }, { borrowed: true });
    return Boolean(place);
  }

  // Puts someone else's scene in the open step.
  push(scene) {
    this.#borrowed = true;
    this.board.setScene(scene);
  }

  reset() {
    this.#open(...this.place, this.stepAt(...this.place), {});
  }

  startAgain() {
    this.progress.clear();
    this.#open(...this.places[0], this.stepAt(...this.places[0]), {});
  }

  neighbour(direction) {
    const { places, place } = this;
    return places[places.findIndex(([lesson, step]) => lesson === place[0] && step === place[1]) + direction];
  }

  turn(direction) {
    if (this.fixed) return;
    if (direction > 0 && this.board.step.kind === "text") this.progress.keep(...this.place, { ticked: true });
    const place = this.ended && direction < 0 ? this.place : this.neighbour(direction);
    if (place) this.go(...place);
    else if (direction > 0) this.steer({ ended: true });
  }

  // One key runs a whole lesson: it reveals an answer, or shows a task done, or else turns the page.
  advance(direction) {
    const { board, card } = this;
    if (direction > 0 && this.held && this.reveal) this.reveal();
    else if (direction < 0 || this.ended || this.held) this.turn(direction);
    else if (board.locked) board.look({ choice: NO_CHOICE });
    else if (board.step.kind === "text") this.turn(direction);
    else if (!card || (this.shown && board.playing) || (!board.settled && !card.done && !board.playing)) return;
    else if (card.solution && !card.done && !this.shown && !this.unaided) this.showMe();
    else this.turn(direction);
  }

  pick(index) {
    if (!this.card) return;
    if (this.choose) this.choose(index);
    else if (this.board.view.choice === null) this.board.look({ choice: index });
    else return;
    this.progress.keep(...this.place, { ticked: true });
  }

  showMe() {
    const { board, card } = this;
    if (!card?.solution || this.unaided) return;
    const { scene, view, descend } = card.solution;
    this.shown = true;
    board.setScene(scene);
    board.look(view);
    board.play(descend > 0);
  }

  // Called at every redraw.
  notice() {
    const { board, card } = this;
    if (board.step?.kind === "task" && card && (board.settled || board.playing)) this.#noticeTask(card.done);
    const { scene, view } = board;
    if (board.dragging || board.playing || (this.#kept?.scene === scene && this.#kept.view === view)) return;
    this.#kept = { scene, view };
    const changed = scene === board.step?.scene ? undefined : scene;
    this.progress.keep(...this.place, { scene: changed, view, shown: this.shown, borrowed: this.#borrowed });
  }

  #noticeTask(done) {
    if (!done) this.#borrowed = false;
    if (done && !this.#wasDone && !this.shown && !this.#borrowed) this.progress.keep(...this.place, { ticked: true });
    if (done && this.shown && this.board.playing && !this.#wasDone) this.board.play(false);
    this.#wasDone = done;
  }

  #open(lesson, step, { scene, view }, { shown = false, borrowed = false }) {
    const { board } = this;
    const moves = board.view?.lesson !== lesson || board.view.step !== step;
    Object.assign(this, { ended: false, hinted: false, shown });
    [this.#borrowed, this.#wasDone] = [borrowed, false];
    board.open({ scene, view: { ...view, lesson, step, revealed: board.view?.revealed ?? null } });
    if (moves) board.set({ past: [] });
    // Only looking at a link, or at a step in a second tab, overwrites no answer.
    this.#kept = borrowed || moves ? { scene: board.scene, view: board.view } : null;
    this.progress.place = [lesson, step];
    this.onStep?.(lesson, step);
  }
}
