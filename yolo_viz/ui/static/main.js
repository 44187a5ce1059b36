// The board's entry: Streamlit calls `mount` at first, and again whenever its data or the theme changes.

import { Classroom } from "./class.js";
import { el } from "./dom.js";
import { Keeper } from "./keeper.js";
import { onKey } from "./keys.js";
import { buildLayout } from "./layout.js";
import { Course } from "./lesson.js";
import { recallBoard, remember } from "./memory.js";
import { Board } from "./state.js";

const STYLE_SHEETS = ["controls", "stage", "drawer", "presenting", "narrow", "detect", "lesson", "class"];
// By kind of board: the name that the browser remembers it under.
const REMEMBERED = { main: "board", lesson: "lessons", overlap: "overlap" };

const styleSheet = (name) =>
  new Promise((onload) =>
    document.head.append(
      el("link", { rel: "stylesheet", href: new URL(`${name}.css`, import.meta.url), onload, onerror: onload }),
    ),
  );
const styles = Promise.all(STYLE_SHEETS.map(styleSheet));
const mounted = new WeakMap();

export async function mount(component) {
  const data = JSON.parse(component.data);
  if (data.kind === "reader") return reportScene(component);
  await styles;
  const { parentElement } = component;
  if (!mounted.has(parentElement)) mounted.set(parentElement, new Mounted(component, data));
  mounted.get(parentElement).receive(component, data);
}

export async function unmount({ parentElement }) {
  await styles;
  mounted.get(parentElement)?.end?.();
  mounted.delete(parentElement);
}

function reportScene(component) {
  if (mounted.has(component.parentElement)) return;
  mounted.set(component.parentElement, {});
  const { scene } = recallBoard(REMEMBERED.main);
  component.setStateValue("scene", scene ? JSON.stringify(scene) : "");
}

class Mounted {
  #ended = new AbortController();
  #drawing = null;
  #started;

  constructor(component, data) {
    const { signal } = this.#ended;
    this.root = el(`.yv.yv-${data.kind}`);
    component.parentElement.append(this.root);
    const board = (this.board = new Board(data.kind, data.catalogue, (how) => this.#changed(how)));
    board.course = data.kind === "lesson" ? new Course(board, data.lessons) : null;
    board.classroom = board.course && new Classroom(board, this.root, { mount, unmount, mounted }, signal);
    const fillsPage = !data.inDialog && (data.kind === "main" || data.kind === "lesson");
    this.keeper = new Keeper(board, !data.inDialog && REMEMBERED[data.kind], fillsPage, signal);
    document.addEventListener("keydown", (event) => onKey(event, board, this.root, fillsPage), { signal });
  }

  async receive(component, data) {
    const { board, keeper } = this;
    [this.component, this.data] = [component, data];
    if (board.course) board.course.lessons = data.lessons;
    await (this.#started ??= keeper.start(data));
    const { handed, frame } = this.data;
    if (data.kind === "still") {
      board.open({ scene: handed.scene, view: { cell: board.view?.cell ?? null } });
      board.frame = frame;
    } else if (handed && (!board.scene || handed.id !== keeper.handedId)) {
      keeper.handedId = handed.id;
      board.open({ ...handed, view: handed.view ?? board.view });
    }
    this.layout?.themeChanged();
    this.#changed();
  }

  end() {
    this.keeper.saveWithPast();
    this.#ended.abort();
    this.board.frames.stop();
    this.root.remove();
  }

  #startLessons() {
    remember(REMEMBERED.lesson, { fromTheStart: true });
    this.keeper.leave();
    this.component.setTriggerValue("leave", true);
  }

  // Drawing at once uses the wait for the screen's next frame, which then has only to be painted.
  #changed({ atOnce } = {}) {
    if (atOnce && !document.hidden) this.#draw();
    else this.#drawing ??= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { board, data } = this;
    cancelAnimationFrame(this.#drawing);
    this.#drawing = null;
    if (!board.scene || this.#ended.signal.aborted) return;
    if (board.settled && !board.dragging) board.draggedPredicted = null;
    this.layout ??= buildLayout(this.root, board, {
      examples: data.examples,
      startLessons: () => this.#startLessons(),
    });
    this.layout.update();
    this.keeper.saveSoon();
  }
}
