// Keeps each step's answer, scene and tick in the browser, where a reload, another page or a new tab finds them.

import { attempt } from "./storage.js";

const PREFIX = "yolo-viz:1:course:";
const PLACE = `${PREFIX}place`;

export class Progress {
  // Also in memory: the bar asks at every redraw, and storage may refuse to keep anything.
  #records = new Map();

  constructor(course) {
    this.course = course;
    window.onstorage = ({ key }) => this.#forget(key); // another tab's answers; a later course takes over
  }

  // This tab's own place comes first, so that a reload does not jump to where another tab is.
  get place() {
    return attempt(() => JSON.parse(sessionStorage.getItem(PLACE) ?? localStorage.getItem(PLACE)));
  }

  set place(place) {
    attempt(() => [sessionStorage, localStorage].forEach((storage) => storage.setItem(PLACE, JSON.stringify(place))));
  }

  // Empty if the step has been rewritten since.
  of(lesson, step) {
    const key = `${PREFIX}${lesson}/${step}`;
    if (!this.#records.has(key)) this.#records.set(key, attempt(() => JSON.parse(localStorage.getItem(key))) ?? {});
    const record = this.#records.get(key);
    return record.edition === this.course.stepAt(lesson, step)?.edition ? record : {};
  }

  keep(lesson, step, fields) {
    const key = `${PREFIX}${lesson}/${step}`;
    const record = { ...this.of(lesson, step), ...fields, edition: this.course.stepAt(lesson, step)?.edition };
    this.#records.set(key, record);
    const store = (value) => attempt(() => (localStorage.setItem(key, JSON.stringify(value)), true));
    if (!store(record)) store({ ...record, scene: undefined }); // the answer and the tick are small
  }

  ticks(lesson) {
    return this.course.lessons[lesson].steps.map((_, step) => Boolean(this.of(lesson, step).ticked));
  }

  clear() {
    this.#records.clear();
    const keys = attempt(() => Object.keys(localStorage)) ?? [];
    for (const key of keys) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }

  #forget(key) {
    if (key === null) this.#records.clear();
    else if (!this.#records.delete(key)) return;
    this.course.board.changed();
  }
}
