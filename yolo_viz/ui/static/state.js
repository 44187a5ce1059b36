// One board's scene, view and history. Scenes are never changed in place, so history is a list of them.

import { LatestOnly, ask } from "./transport.js";

const LONGEST_HISTORY = 100;
const STEPS_A_FRAME = 3;
const NOTE_MS = 10_000;

export class Board {
  scene = null;
  view = null;
  frame = null; // the server's last answer
  framed = null; // the scene and view that it answered
  selected = null; // a true box's index
  selectedPredicted = 0; // a box of the inspected cell
  editing = "true"; // or "predicted"
  penClass = 0;
  hover = null; // [row, column]
  dragging = false;
  playing = false;
  rate = null;
  notice = null;
  past = [];
  future = [];
  #stepsWanted = 0;
  #lastRun = null;

  constructor(kind, catalogue, changed) {
    Object.assign(this, { kind, catalogue, changed });
    this.frames = new LatestOnly({
      request: () => this.#request(),
      answered: (frame, sent) => this.#answered(frame, sent),
      refused: (message, sent) => this.#refused(message, sent),
      slow: () => this.frame && !this.notice && this.tell("Computing…", "waiting"),
      unreachable: () => this.tell("Waiting for the server. Your scene is safe in this tab.", "waiting"),
    });
  }

  get family() {
    return this.catalogue.families[this.scene.loss.split("-")[0]];
  }

  get isV1() {
    return this.family.name === "v1";
  }

  get settled() {
    return this.framed?.scene === this.scene && this.framed.view === this.view;
  }

  // The lesson step that is open, if any.
  get step() {
    return this.course?.lessons[this.view.lesson]?.steps[this.view.step];
  }

  // A question's scene cannot be changed, nor its maps seen, until it is answered.
  get locked() {
    return Boolean(this.step?.asks) && (this.view.choice === null || this.course.held);
  }

  get boxName() {
    return this.isV1 ? "box" : "anchor";
  }

  gridAt(scale) {
    const { width, height, grid, boxes_per_cell, strides, anchors } = this.scene;
    if (this.isV1)
      return { rows: grid, columns: grid, cellW: width / grid, cellH: height / grid, boxes: boxes_per_cell };
    const stride = strides[scale];
    return {
      rows: Math.ceil(height / stride),
      columns: Math.ceil(width / stride),
      cellW: stride,
      cellH: stride,
      boxes: anchors[scale].length,
    };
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
      this.past = [...this.past.slice(1 - LONGEST_HISTORY), this.scene];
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

  // For a change to the prediction's shape, which exact numbers and edits cannot follow.
  reshape(fields) {
    const dropped = this.scene.prediction || this.scene.edits.length;
    this.change({ ...fields, prediction: undefined, edits: [] });
    if (dropped) this.tell("The prediction had another shape, so a new one was generated. Undo brings it back.");
  }

  regenerate(recipe) {
    this.playing = false;
    this.change({ recipe: { ...this.scene.recipe, truth: undefined, ...recipe }, prediction: undefined, edits: [] });
  }

  editPredicted(box, fields, run) {
    const [row, column] = this.view.cell;
    const place = { scale: this.view.scale, row, column, box };
    const same = (edit) => Object.keys(place).every((key) => edit[key] === place[key]);
    const before = this.scene.edits.find(same);
    const edit = { ...before, ...place, ...fields, scores: { ...before?.scores, ...fields.scores } };
    this.change({ edits: [...this.scene.edits.filter((other) => !same(other)), edit] }, run);
  }

  open({ scene, view }) {
    this.view = { ...this.catalogue.view, ...view };
    this.set({
      selected: null,
      playing: false,
      editing: this.step?.tools.includes("predicted") ? "predicted" : "true",
    });
    this.setScene(scene);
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
    to.push(this.scene);
    this.#lastRun = null;
    this.playing = false;
    this.#show(from.pop());
  }

  #show(scene) {
    this.scene = scene;
    this.notice = null;
    if (this.selected >= scene.boxes.length) this.selected = null;
    if (this.penClass >= scene.classes.length) this.penClass = 0;
    const scale = this.view.scale < (this.isV1 ? 1 : scene.strides.length) ? this.view.scale : 0;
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
      if (this.#lastRun !== "descent") this.past.push(this.scene);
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
      if (good.scene !== this.scene && this.past.at(-1) === good.scene) this.past.pop();
      this.#lastRun = null;
      this.view = good.view;
      this.#show(good.scene);
      this.framed = { ...good, view: this.view };
    }
    this.tell(message, "error");
  }
}
