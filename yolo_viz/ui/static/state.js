// One board's scene, view and history. Scenes are never changed in place, so history is a list of them.

import { clamp, el } from "./dom.js";
import { MODES } from "./modes.js";
import { LatestOnly, ask } from "./transport.js";

const LONGEST_HISTORY = 100;
const STEPS_A_FRAME = 3;
const SMALL_PROJECTOR = matchMedia("(900px <= width <= 1400px)");
const NOTE_MS = 10_000;

export class Board {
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

  familyOf(scene) {
    return Object.values(this.catalogue.families).find((family) => scene.loss in family.variants);
  }

  get family() {
    return this.familyOf(this.scene);
  }

  get mode() {
    return MODES[this.view.mode] ?? {};
  }

  get hasCells() {
    return !this.mode.bare;
  }

  get readOnly() {
    return this.kind === "embedded" || this.kind === "still";
  }

  get presenting() {
    return this.view.revealed !== null;
  }

  get settled() {
    return this.framed?.scene === this.scene && this.framed.view === this.view;
  }

  get idle() {
    return this.settled && !this.busy;
  }

  // The lesson step that is open, if any.
  get step() {
    return this.course?.lessons[this.view.lesson]?.steps[this.view.step];
  }

  // A question's scene cannot be changed, nor its maps seen, until it is answered.
  get locked() {
    return Boolean(this.step?.asks) && (this.view.choice === null || this.course.held);
  }

  // A question hides its maps until it is answered, and a presenter each row until its turn.
  covers(row) {
    return this.locked || (this.presenting && !this.course && row >= this.view.revealed);
  }

  // On a small projector all the maps together are too small to read, so each row first has the stage alone.
  get hasSpotlight() {
    const rows = this.frame?.rows.length ?? 0;
    return (
      this.presenting && !this.course && !this.mode.advance && !this.isStilled && rows > 2 && SMALL_PROJECTOR.matches
    );
  }

  get spotlit() {
    return this.hasSpotlight && this.view.revealed <= this.frame.rows.length ? this.view.revealed - 1 : -1;
  }

  // The loss's verdicts on the picture wait for the second row.
  get showsAnswers() {
    return !this.covers(Math.min(1, (this.frame?.rows.length ?? 2) - 1));
  }

  // What is wrong with a true box, if anything: {lost, label, reason}.
  flagOf(index) {
    const flag =
      this.showsAnswers && this.framed?.scene.boxes.length === this.scene.boxes.length && this.frame.flags?.[index];
    return flag?.label ? flag : null;
  }

  // The board as a slide shows it: without what follows the pointer.
  stilled() {
    const own = { isStilled: true, hover: null, selected: null, heldBox: null, editing: "true", changed() {} };
    return Object.assign(Object.create(this), own);
  }

  get scales() {
    return this.scene.strides?.length ?? 1;
  }

  gridAt(scale) {
    const { width, height, grid, boxes_per_cell, strides, anchors } = this.scene;
    const boxes = boxes_per_cell ?? anchors?.[scale].length ?? 1;
    if (this.family.grid_kind === "cells")
      return { rows: grid, columns: grid, cellW: width / grid, cellH: height / grid, boxes };
    const stride = strides[scale];
    return {
      rows: Math.ceil(height / stride),
      columns: Math.ceil(width / stride),
      cellW: stride,
      cellH: stride,
      boxes,
    };
  }

  // The [row, column] that holds a point of the scene.
  cellAt([x, y], scale = this.view.scale) {
    const { rows, columns, cellW, cellH } = this.gridAt(scale);
    return [clamp(Math.floor(y / cellH), 0, rows - 1), clamp(Math.floor(x / cellW), 0, columns - 1)];
  }

  get grid() {
    return this.gridAt(this.view.scale);
  }

  classColour(index) {
    const colours = this.catalogue.colours.classes;
    return colours[index % colours.length];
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
    if (kind === "note") setTimeout(() => this.notice === notice && this.set({ notice: null }), NOTE_MS);
  }

  tellWithUndo(text) {
    const { scene } = this;
    this.tell(text, "lasting", ["Undo", () => scene === this.scene && this.undo()]);
  }

  descend(steps) {
    this.#stepsWanted = Math.min(20, this.#stepsWanted + steps);
    this.#refresh();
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
    this.set({ frame, framed: sent });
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
