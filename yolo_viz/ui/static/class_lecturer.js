// A lecturer's side of a class: steering it, and hearing how it is doing.

import { Refused, insist, keep, pause, recalled, send } from "./class_requests.js";
import { answersPanel, lecturerStrip, votesChart } from "./class_lecturer_view.js";
import { NO_CHOICE } from "./lesson.js";

const LOOK_MS = 500;

export class Lecturer {
  overview = null; // the server's
  invitation = null;
  problem = null;
  inviting = false; // the QR code is open
  namesWanted = false; // in Present
  #overviewed = null; // the step that the overview is of
  #moved = false; // the class has yet to be told
  #wake = null;

  constructor(room, key, isNew) {
    Object.assign(this, {
      room,
      key,
      board: room.board,
      course: room.course,
      inviting: isNew,
      stopped: new AbortController(),
    });
    this.course.steer({ onStep: () => this.#turned(), reveal: () => this.reveal() });
    this.#steer();
    this.#keepWatching();
  }

  get place() {
    const [lesson, step] = this.course.place;
    return { lesson, step };
  }

  // Null until the server has answered for the step on screen.
  get current() {
    return this.#overviewed === JSON.stringify(this.place) ? this.overview : null;
  }

  get showsNames() {
    return !this.board.presenting || this.namesWanted;
  }

  signature() {
    const { code, follow, ended, students = [] } = this.overview ?? {};
    const stuck = students.filter((student) => student.stuck).length;
    return [
      code,
      follow,
      ended,
      students.length,
      stuck,
      this.invitation?.link,
      this.inviting,
      this.problem,
      this.board.step.board,
      this.board.step.asks,
    ];
  }

  strip() {
    return lecturerStrip(this);
  }

  panelSignature() {
    const { answered, histogram, students, ended } = this.current ?? {};
    return [
      this.place,
      answered,
      histogram,
      students?.length,
      ended,
      this.course.card?.choices,
      this.course.card?.right,
    ];
  }

  panel() {
    return answersPanel(this);
  }

  votes() {
    return votesChart(this);
  }

  notice() {
    if (!this.board.presenting) this.namesWanted = false;
  }

  set(fields) {
    Object.assign(this, fields);
    this.board.changed();
  }

  // One try, as a push or a deletion that went through minutes later would surprise. Null if it failed.
  async act(action, fields = {}) {
    try {
      return await send(`lecturer/${action}`, { key: this.key, ...this.place, ...fields });
    } catch (error) {
      this.board.tell(error.message, "error");
      return null;
    } finally {
      this.#wake?.();
    }
  }

  reveal() {
    return this.act("reveal");
  }

  async push({ scene, view }) {
    if (await this.act("push", { board: { scene, view } })) this.board.tell("Your scene is on every student's screen.");
  }

  forget() {
    keep("taught", { ...recalled("taught"), [this.key]: undefined });
  }

  #ask(action, fields) {
    const trouble = (problem) => problem !== this.problem && this.set({ problem });
    return insist(`lecturer/${action}`, { key: this.key, ...fields }, this.stopped.signal, trouble);
  }

  #turned() {
    if (!this.adopting) [this.#moved, this.inviting] = [true, false];
    this.#steer();
    this.#wake?.();
  }

  // Only the class's deletion ends this. A lesson that is refused may be mended in a moment.
  async #keepWatching() {
    const { signal } = this.stopped;
    while (!signal.aborted) {
      const error = await this.#watch().catch((caught) => caught);
      if (signal.aborted) return;
      if (!(error instanceof Refused)) throw error;
      if (error.gone) {
        this.forget();
        return this.room.leave(error.message);
      }
      this.set({ problem: error.message });
      await pause(LOOK_MS);
    }
  }

  // One request at a time, so that an overview never overtakes the turn of a page.
  async #watch() {
    this.invitation ??= await this.#ask("invitation", { page: location.origin + location.pathname });
    for (;;) {
      const woken = new Promise((resolve) => (this.#wake = resolve));
      const { place } = this;
      if (this.#moved) {
        this.#moved = false;
        await this.#ask("go", place).catch((error) => {
          this.#moved = true;
          throw error;
        });
      }
      this.overview = await this.#ask("overview", place);
      this.#overviewed = JSON.stringify(place);
      const { code, lesson, step, ended } = this.overview;
      if (!ended) this.room.catchUp(this.overview);
      if (!recalled("taught")?.[this.key])
        keep("taught", { ...recalled("taught"), [this.key]: `${code}, ${new Date().toLocaleDateString()}` });
      if (!this.#moved && !ended && (lesson !== place.lesson || step !== place.step)) this.#adopt(lesson, step);
      this.#steer();
      await Promise.race([woken, pause(LOOK_MS)]);
    }
  }

  // The lecturer has turned the page on another device, or has just come back.
  #adopt(lesson, step) {
    this.adopting = true;
    this.#moved = !this.course.go(lesson, step);
    this.adopting = false;
  }

  // A task that the lecturer did beforehand would show the room its solution. Undo brings that back.
  #hideRehearsal() {
    const { course, overview } = this;
    const { ticked, shown, taughtTo } = course.progress.of(...course.place);
    if (!overview || overview.ended || this.board.step.kind !== "task" || taughtTo === overview.code) return;
    course.progress.keep(...course.place, { taughtTo: overview.code });
    this.adopting = true;
    if (ticked || shown) course.reset();
    this.adopting = false;
  }

  #steer() {
    const { board, course } = this;
    this.#hideRehearsal();
    const held = board.step.asks && !this.current?.histogram && !this.overview?.ended;
    course.steer({ held, chosen: null, choose: this.overview?.ended ? null : () => {} });
    const choice = held ? null : this.current?.histogram ? NO_CHOICE : board.view.choice;
    if (board.step.asks && choice !== board.view.choice) board.look({ choice });
  }
}
