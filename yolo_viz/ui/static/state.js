// One board's scene, view and history. Scenes are never changed in place, so history is a list of them.

import { el } from "./dom.js";
import { Shown } from "./shown.js";
import { LatestOnly, ask } from "./transport.js";

const LONGEST_HISTORY = 100;
const STEPS_A_FRAME = 3;
const SHOWN_MS = { note: 10_000, undoable: 30_000 }; // by kind of message. Other kinds stay

export class Board extends Shown {
  scene = null;
  view = null;
  source = ""; // the name of the file that the scene came from
  photo = null; // the scene's picture, once it is decoded
  frame = null; // the server's last answer
  framed = null; // the scene and view that it answered
  selected = null; // a true box's index
  selectedPredicted = 0; // a box of the inspected cell
  editing = "true"; // or "predicted"
  penClass = 0;
  hover = null; // [row, column]
  isHeld = false; // the pointer is down on the picture, or was a moment ago
  dragging = false;
  closeUp = false; // the maps show only the cells around the inspected one
  formulas = false; // while presenting
  playing = false;
  busy = 0; // how many changes wait for the server
  byHand = false; // the inspector shows fields for the cell's scores
  rate = null;
  notice = null;
  past = []; // of {scene, source}, with the view too where that was replaced with them
  future = [];
  #stepsWanted = 0;
  #lastRun = null;
  #converted = Promise.resolve();

  constructor(kind, catalogue, changed) {
    super();
    Object.assign(this, { kind, catalogue, changed });
    this.frames = new LatestOnly({
      request: () => this.#request(),
      answered: (frame, sent) => this.#answered(frame, sent),
      refused: (message, sent) => this.#refused(message, sent),
      slow: () => this.frame && !this.notice && this.tell("Computing…", "waiting"),
      unreachable: () =>
        this.notice?.kind !== "error" &&
        this.tell("Waiting for the server. Your scene is safe in this tab.", "waiting"),
    });
  }

  // Changes that pass the same `run` in a row, such as the moves of one drag, are undone together.
  setScene(scene, run = null) {
    if (this.scene && (run === null || run !== this.#lastRun))
      this.past = [...this.past.slice(1 - LONGEST_HISTORY), { scene: this.scene, source: this.source }];
    this.future = [];
    this.#lastRun = run;
    this.#show(scene);
  }

  change(fields, run) {
    this.setScene({ ...this.scene, ...fields }, run);
  }

  // A generated prediction stays where it is while the true boxes move.
  changeBoxes(boxes, run) {
    const { recipe } = this.scene;
    const follows = !recipe.truth && !this.scene.prediction && ["near", "perfect"].includes(recipe.source);
    this.change({ boxes, recipe: follows ? { ...recipe, truth: this.scene.boxes } : recipe }, run);
  }

  changeBox(index, fields, run) {
    this.changeBoxes(this.scene.boxes.with(index, { ...this.scene.boxes[index], ...fields }), run);
  }

  deleteBox(index) {
    this.selected = null;
    this.look({ object: null });
    this.changeBoxes(this.scene.boxes.toSpliced(index, 1));
  }

  clearBoxes() {
    this.changeBoxes([]);
    this.tellWithUndo("The boxes are cleared.");
  }

  // A change of settings, which the server carries the rest of the scene through. Each waits for the one before.
  convert(change) {
    return this.#whileBusy(() => (this.#converted = this.#converted.then(() => this.#convert(change))));
  }

  async #convert(change) {
    this.playing = false;
    const before = this.scene;
    const response = await this.perform("change", { change });
    const reply = await response?.json();
    if (reply && before !== this.scene)
      await this.#convert(change); // it was edited meanwhile
    else if (reply) this.take(reply);
  }

  async #whileBusy(work) {
    this.set({ busy: this.busy + 1 });
    try {
      return await work();
    } finally {
      this.set({ busy: this.busy - 1 });
    }
  }

  // A changed scene from the server, with what could not be carried over.
  take({ scene, notices = [] }) {
    const [{ cell }, { cellW, cellH }, before] = [this.view, this.grid, this.scene];
    const spot = cell && [
      ((cell[1] + 0.5) * cellW * scene.width) / before.width,
      ((cell[0] + 0.5) * cellH * scene.height) / before.height,
    ];
    this.setScene(scene);
    this.look({ cell: spot && this.cellAt(spot) });
    if (this.family !== this.familyOf(before)) {
      this.look({ map: null, compared: null, mode: this.mode.offered?.(this) === false ? "maps" : this.view.mode });
      this.goTo(this.view.object ?? 0);
    }
    if (notices.length) this.tellWithUndo(notices.join(" "));
  }

  // Inspects the cell that learns an object best, as soon as the server has said which that is.
  goTo(object) {
    return this.#whileBusy(async () => {
      const { scene, view } = this;
      await this.frames.finished;
      const [scale, ...cell] =
        (this.settled && scene === this.scene && view.cell === this.view.cell && this.frame.places?.[object]) || [];
      if (cell.length && String([scale, cell]) !== String([this.view.scale, this.view.cell]))
        this.look({ scale, cell });
    });
  }

  chooseObject(object) {
    this.look({ object });
    if (object !== null) this.goTo(object);
  }

  regenerate(recipe) {
    const own = this.scene.prediction || this.scene.edits.length;
    this.playing = false;
    this.change({ recipe: { ...this.scene.recipe, truth: undefined, ...recipe }, prediction: undefined, edits: [] });
    if (own) this.tellWithUndo("A new prediction took the place of your own numbers.");
  }

  editPredicted(box, fields, run) {
    const [row, column] = this.view.cell;
    const place = { scale: this.view.scale, row, column, box };
    const same = (edit) => Object.keys(place).every((key) => edit[key] === place[key]);
    const before = this.scene.edits.find(same);
    const edit = { ...before, ...place, ...fields, scores: { ...before?.scores, ...fields.scores } };
    this.change({ edits: [...this.scene.edits.filter((other) => !same(other)), edit] }, run);
  }

  // `follow` is an object whose best cell to inspect.
  open({ scene, view, source = "", follow = null }) {
    const left = this.scene && { scene: this.scene, source: this.source, view: this.view };
    this.view = { ...this.catalogue.view, ...view };
    this.set({
      selected: null,
      playing: false,
      editing: this.step?.tools.includes("predicted") ? "predicted" : "true",
    });
    this.setScene(scene);
    this.source = source;
    if (left) this.past[this.past.length - 1] = left;
    if (follow !== null) this.goTo(follow);
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  look(fields) {
    this.view = { ...this.view, ...fields };
    this.#refresh();
  }

  // For what the server need not hear of: the selection, the pointer.
  set(fields) {
    Object.assign(this, fields);
    this.changed();
  }

  tell(text, kind = "note", offer = null) {
    const notice = text && { text, kind, offer };
    this.set({ notice });
    if (kind in SHOWN_MS) setTimeout(() => this.notice === notice && this.set({ notice: null }), SHOWN_MS[kind]);
  }

  tellWithUndo(text) {
    const { scene } = this;
    this.tell(text, "undoable", ["Undo", () => scene === this.scene && this.undo()]);
  }

  descend(steps) {
    this.#stepsWanted = Math.min(20, this.#stepsWanted + steps);
    this.look({}); // so that the board is not settled until they are taken
  }

  play(playing) {
    this.#lastRun = null;
    this.set({ playing });
    if (playing) this.#refresh();
  }

  // Ask the server for something else than a frame. A failure is shown, and the scene stays as it was.
  async perform(action, fields = {}, file = null) {
    const slow = setTimeout(() => this.tell("Working…", "waiting"), 400);
    try {
      const response = await ask(action, { scene: this.scene, view: this.view, ...fields }, file);
      if (this.notice?.kind === "waiting") this.tell(null);
      return response;
    } catch (error) {
      this.tell(
        error instanceof TypeError ? "The server does not answer. Try again in a moment." : error.message,
        "error",
      );
      return null;
    } finally {
      clearTimeout(slow);
    }
  }

  #travel(from, to) {
    if (!from.length) return;
    const { scene, source, view } = from.pop();
    to.push({ scene: this.scene, source: this.source, view: view && this.view });
    this.#lastRun = null;
    Object.assign(this, { source, playing: false, view: { ...(view ?? this.view), revealed: this.view.revealed } });
    this.#show(scene);
  }

  #show(scene) {
    if (scene.picture !== this.scene?.picture) this.#decode(scene.picture);
    if (this.scene && this.familyOf(scene) !== this.family) this.rate = null;
    this.scene = scene;
    this.notice = null;
    if (this.selected >= scene.boxes.length) this.selected = null;
    if (this.penClass >= scene.classes.length) this.penClass = 0;
    const scale = this.view.scale < this.scales ? this.view.scale : 0;
    const { rows, columns, boxes } = this.gridAt(scale);
    const { cell, object, box } = this.view;
    if (this.selectedPredicted >= boxes) this.selectedPredicted = 0;
    this.look({
      scale,
      cell: cell && cell[0] < rows && cell[1] < columns ? cell : null,
      object: object < scene.boxes.length ? object : null,
      box: box < boxes ? box : null,
    });
  }

  #decode(src) {
    this.photo = null;
    if (src) el("img", { onload: ({ target }) => src === this.scene.picture && this.set({ photo: target }), src });
  }

  #refresh() {
    if (this.kind !== "still") this.frames.want();
    this.changed();
  }

  #request() {
    const { scene, view } = this;
    const steps = this.dragging ? 0 : this.playing ? STEPS_A_FRAME : this.#stepsWanted;
    this.#stepsWanted = 0;
    const seenByModel = scene.recipe.source === "model" && !scene.prediction;
    const sentScene = seenByModel ? scene : { ...scene, picture: undefined };
    return {
      body: JSON.stringify({ scene: sentScene, view, steps, rate: this.rate, held: this.course?.held || undefined }),
      sent: { scene, view, playing: this.playing },
    };
  }

  #answered(frame, sent) {
    if (this.notice?.kind === "waiting") this.notice = null;
    if (frame.prediction) {
      // The scene was edited, or Pause was pressed, while this step was computed.
      if (sent.scene !== this.scene || sent.playing !== this.playing) return this.#refresh();
      if (this.#lastRun !== "descent") this.past.push({ scene: this.scene, source: this.source });
      this.#lastRun = this.playing ? "descent" : null;
      this.future = [];
      this.scene = sent.scene = { ...this.scene, prediction: frame.prediction, edits: [] };
    }
    if (this.playing) this.frames.want();
    Object.assign(this, { frame, framed: sent });
    this.changed({ atOnce: !this.dragging || this.settled });
  }

  #refused(message, sent) {
    this.playing = false;
    if (sent.scene !== this.scene) return; // already put right, or about to be refused again
    const good = this.framed;
    if (good && !this.settled && this.kind !== "embedded") {
      if (good.scene !== this.scene && this.past.at(-1)?.scene === good.scene) this.source = this.past.pop().source;
      this.#lastRun = null;
      this.view = good.view;
      this.#show(good.scene);
      this.framed = { ...good, view: this.view };
    }
    this.tell(message, "error");
  }
}
