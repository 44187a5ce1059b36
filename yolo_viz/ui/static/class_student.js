// A student's side of a class: joining, following the lecturer, and handing in answers and work.

import { Refused, insist, keep, keepRole, pause, recalled } from "./class_requests.js";
import { button, el } from "./dom.js";
import { NO_CHOICE } from "./lesson.js";

const REPORT_AFTER_MS = 1000;
const RETRY_MS = 2000;
const LARGEST_BOARD = 85_000; // characters; the server takes a little more

export class Student {
  state = null; // the server's; it has a `name` once this student has joined
  problem = null;
  #kept = { pushes: 0, unsent: {} }; // unsent answers by step, which outlast a reload
  #apart = null;
  #reported = null;
  #reporting = null;

  constructor(room, code) {
    Object.assign(this, { room, code, board: room.board, course: room.course, stopped: new AbortController() });
    this.course.steer({ onStep: () => this.#turned() });
    if (code) this.#enter("listen", {});
  }

  get joining() {
    return !this.state?.name;
  }

  signature() {
    return [
      this.code,
      this.problem,
      this.state?.name,
      this.state?.stuck,
      this.state?.ended,
      this.state?.kept_days,
      this.#pace(),
      Boolean(this.#apart),
    ];
  }

  strip() {
    if (this.joining) return this.#joinForm();
    const { name, stuck, ended, live } = this.state;
    const toggle = () => this.#ask("stuck", { ...this.#place, on: !stuck }).then((told) => told && this.#take(told));
    return [
      el("span.yv-class-who", {}, el("b", {}, name), ` · ${this.#pace()}`),
      el(".yv-gap"),
      this.#apart && button("The lecturer's scene", () => this.#showApart(this.#apart)),
      !ended && button(stuck ? "I'm stuck ✓" : "I'm stuck", toggle, { "aria-pressed": Boolean(stuck) }),
      button("Leave", () => (!live || confirm("Leave the class? Its link brings you back.")) && this.room.leave()),
      this.problem && el("span.yv-class-problem", { role: "alert" }, this.problem),
    ];
  }

  panelSignature() {
    return [this.course.held, this.course.chosen, this.#key in this.#kept.unsent];
  }

  panel() {
    if (!this.course.held || this.course.chosen === null) return [];
    const sent = !(this.#key in this.#kept.unsent);
    return el(
      "span.yv-quiet",
      { role: "status" },
      sent ? "Your answer is in. Wait for the lecturer to reveal." : "Sending your answer…",
    );
  }

  // Called at every redraw. The lecturer sees a board a moment after it has come to rest.
  notice() {
    const { board } = this;
    const same = this.#reported?.scene === board.scene && this.#reported.view === board.view;
    if (this.joining || this.state.ended || same || this.#reporting || !board.settled || board.dragging) return;
    const atOnce = this.#isDone() && !this.#reported?.done;
    this.#reporting = setTimeout(() => this.#report(), atOnce ? 0 : REPORT_AFTER_MS * (1 + Math.random()));
  }

  get #place() {
    const [lesson, step] = this.course.place;
    return { lesson, step };
  }

  // An answer or a task's work is for the step as this page has it.
  get #edition() {
    return { ...this.#place, edition: this.board.step.edition };
  }

  get #key() {
    return JSON.stringify(this.#edition);
  }

  #pace() {
    const { ended, live, follow } = this.state ?? {};
    return ended ? "the class has ended" : live && follow ? "following the lecturer" : "at your own pace";
  }

  #joinForm() {
    const asksCode = !this.state;
    if (asksCode && this.code && !this.problem) return el("p", {}, "Looking for the class…");
    const input = el("input", {
      type: "text",
      required: true,
      autocomplete: "off",
      enterKeyHint: "go",
      ...(asksCode
        ? { autocapitalize: "characters", value: this.typed ?? "" }
        : { maxLength: 40, "data-testid": "student-name", value: this.typedName ?? "" }),
    });
    const onsubmit = (event) => {
      event.preventDefault();
      if (asksCode) this.code = this.typed = input.value;
      else this.typedName = input.value;
      this.#enter(asksCode ? "listen" : "join", asksCode ? {} : { name: input.value });
    };
    requestAnimationFrame(() => input.focus());
    const kept =
      "The lecturer sees this name, your answers and your board. Other students do not, though your boxes " +
      `may be projected without your name. It is all deleted ${this.state?.kept_days} days after the class, or sooner.`;
    return el(
      "form.yv-class-join",
      { onsubmit },
      el("h2", {}, "Join the class"),
      this.state?.ended
        ? el("p", {}, "This class has ended.")
        : el("label", {}, asksCode ? "The code on the lecturer's screen" : "Your name or number", input),
      this.problem && el("p.yv-class-problem", { role: "alert" }, this.problem),
      el(
        ".yv-bar",
        {},
        !this.state?.ended && el("button.yv-primary", { type: "submit" }, "Join"),
        button("Study on my own", () => this.room.leave()),
      ),
      !asksCode && el("p.yv-quiet", {}, kept),
    );
  }

  // Null if it was refused, or the student has left.
  async #ask(action, fields) {
    const trouble = (message) => {
      const problem = message && "No connection. Trying again; your answers are safe.";
      if (problem || this.offline) this.#tell(problem);
      this.offline = Boolean(problem);
    };
    try {
      return await insist(`student/${action}`, { code: this.code, ...fields }, this.stopped.signal, trouble);
    } catch (error) {
      if (!(error instanceof Refused) || this.stopped.signal.aborted) return null;
      if (error.gone && action === "listen" && (!this.joining || recalled(this.code))) {
        keep(this.code, null);
        this.room.leave("Your class has been deleted.");
      } else if (action !== "work") this.#tell(error.message);
      return null;
    }
  }

  #tell(problem) {
    this.problem = problem;
    this.board.changed();
  }

  async #enter(action, fields) {
    if (this.entering) return;
    this.entering = true;
    let state = await this.#ask(action, { ...fields, pushes: recalled(this.code)?.pushes ?? 0 });
    if (state) {
      [this.code, this.problem] = [state.ticket, null];
      keepRole({ code: this.code });
      this.#kept = recalled(this.code) ?? this.#kept;
      if (state.name) keep(this.code, this.#kept);
      if (state.name) Object.keys(this.#kept.unsent).forEach((key) => this.#handIn(key));
    }
    while (state) {
      this.state = null;
      this.#take(state);
      if (!state.name || state.ended) break;
      this.room.catchUp(state);
      state = await this.#listen(state);
    }
    this.entering = false;
  }

  // Null once the student has left. A passing refusal, as from a proxy, must not end their following.
  async #listen({ version, pushes }) {
    while (!this.stopped.signal.aborted) {
      const state = await this.#ask("listen", { version, pushes });
      if (state) return state;
      this.offline = true; // so that the next reply clears the message
      await pause(RETRY_MS);
    }
    return null;
  }

  #turned() {
    if (!this.joining && !this.offline) this.problem = null;
    this.#steer();
  }

  #take(fields) {
    const { pushed, pushes, lesson, step } = (this.state = { ...this.state, ...fields });
    const isNew = fields.pushed && pushes !== this.#kept.pushes;
    if (this.#apart && !this.state.has_pushed) this.#showApart(null);
    if (isNew && !pushed.view.lesson) this.#showApart(pushed);
    else if (isNew && this.course.go(lesson, step)) {
      this.#showApart(null);
      this.course.push(pushed.scene);
      this.board.look({ ...pushed.view, choice: this.board.view.choice, revealed: null });
      this.board.tell("The lecturer has sent you this scene. Undo brings yours back.");
      keep(this.code, Object.assign(this.#kept, { pushes }));
    }
    this.#steer();
  }

  // A scene that belongs to no lesson gets a whole board, over the lesson, until the lecturer moves on.
  #showApart(pushed) {
    this.#apart = pushed;
    if (!pushed) return this.room.closeDialog();
    const element = el(".yv-class-board");
    // What the student did to it is there when they open it again.
    const closing = (board) => {
      if (board?.scene && this.#apart === pushed) this.#apart = { scene: board.scene, view: board.view };
    };
    this.room.openDialog("The lecturer's scene", { element, closing });
    this.room.mountBoard(element, { kind: "main", handed: pushed });
  }

  #steer() {
    const { board, course, state } = this;
    if (this.joining) return board.changed();
    const follows = Boolean(state.live && state.follow);
    const isAsked = state.lesson === board.view.lesson && state.step === board.view.step;
    if (follows && (!isAsked || course.ended) && course.go(state.lesson, state.step)) return; // it has steered
    const { lesson, step } = this.#place;
    const own = state.steps.find(
      (one) => one.lesson === lesson && one.step === step && one.edition === board.step.edition,
    );
    const chosen = own?.choice ?? this.#kept.unsent[this.#key] ?? null;
    const awaitsReveal = Boolean(state.live && (follows || isAsked) && !own?.revealed);
    const { asks } = board.step;
    const choose = state.ended ? null : (index) => this.#choose(index);
    course.steer({ fixed: follows, held: asks && awaitsReveal, unaided: awaitsReveal, chosen, choose });
    const choice = awaitsReveal
      ? null
      : (chosen ?? (own?.revealed ? NO_CHOICE : state.ended ? board.view.choice : null));
    if (asks && choice !== board.view.choice) board.look({ choice });
  }

  #choose(index) {
    if (this.course.chosen !== null || this.board.view.choice !== null) return;
    this.#kept.unsent[this.#key] = index;
    keep(this.code, this.#kept);
    this.#steer();
    this.#handIn(this.#key);
  }

  async #handIn(key) {
    const place = JSON.parse(key);
    const reply = await this.#ask("answer", { ...place, choice: this.#kept.unsent[key] });
    if (this.stopped.signal.aborted) return;
    delete this.#kept.unsent[key];
    keep(this.code, this.#kept);
    this.#take(reply ?? {});
  }

  #isDone() {
    const { course, board } = this;
    const isOwn = !course.shown && !course.progress.of(...course.place).borrowed;
    return board.step.kind === "task" && Boolean(course.card?.done) && isOwn;
  }

  async #report() {
    const { scene, view, settled, step } = this.board;
    if (settled) {
      const done = this.#isDone();
      const small = { ...scene, picture: undefined };
      if (JSON.stringify(small).length > LARGEST_BOARD) small.prediction = undefined;
      const begun = scene !== step.scene;
      this.#reported = { scene, view, done };
      const reply = await this.#ask("work", { ...this.#edition, board: { scene: small, view }, done, on: begun });
      if (reply) this.#take(reply);
    }
    this.#reporting = null;
    this.board.changed();
  }
}
