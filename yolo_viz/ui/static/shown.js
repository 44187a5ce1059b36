// What follows from a board's scene and view: its family, its grids, and what may be seen. Nothing here changes them.

import { clamp } from "./dom.js";
import { MODES } from "./modes.js";

const SMALL_PROJECTOR = matchMedia("(900px <= width <= 1400px)");

export class Shown {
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
}
