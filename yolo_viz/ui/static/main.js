// The board's entry: Streamlit calls `mount` at first, and again whenever its data or the theme changes.

import { el } from "./dom.js";
import { buildLayout, reveal } from "./layout.js";
import { Course } from "./lesson.js";
import {
  addressIsOwn,
  linkInAddress,
  linkOf,
  readLink,
  recall,
  recallPast,
  remember,
  rememberPast,
  showInAddress,
} from "./memory.js";
import { Board } from "./state.js";

const SAVE_AFTER_MS = 250;
const styleSheet = (name) =>
  new Promise((onload) =>
    document.head.append(el("link", { rel: "stylesheet", href: new URL(name, import.meta.url), onload, onerror: onload })),
  );
const styles = Promise.all(["board.css", "lesson.css"].map(styleSheet));
const mounted = new WeakMap();

export async function mount(component) {
  const data = JSON.parse(component.data);
  if (data.kind === "reader") return reportScene(component, data.family);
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

function reportScene(component, family) {
  if (mounted.has(component.parentElement)) return;
  mounted.set(component.parentElement, {});
  const { scene } = recall(family);
  component.setStateValue("scene", scene ? JSON.stringify(scene) : "");
}

class Mounted {
  #ended = new AbortController();
  #drawing = false;
  #saving;
  #started;

  constructor(component, data) {
    this.data = data;
    this.root = el(`.yv.yv-${data.kind}`);
    component.parentElement.append(this.root);
    this.board = new Board(data.kind, data.catalogue, () => this.#changed());
    this.course = data.kind === "lesson" ? new Course(this.board, data.lessons) : null;
    // Under what name the tab remembers this board, if it does.
    this.name = { main: data.family, lesson: "lessons" }[data.kind];
    this.path = location.pathname;
    this.board.course = this.course;
    this.board.adopt = (opening) => this.#adopt(opening);
    this.board.toOtherFamily = async () => {
      const response = await this.board.perform("other-family");
      if (response) this.#adopt({ scene: await response.json() });
    };
    const { signal } = this.#ended;
    document.addEventListener("keydown", (event) => this.#key(event), { signal });
    if (this.name) {
      addEventListener("hashchange", () => this.#followLink(), { signal });
      addEventListener("pagehide", () => this.#saveWithPast(), { signal });
    }
  }

  async receive(component, data) {
    [this.component, this.data] = [component, data];
    if (this.course) this.course.lessons = data.lessons;
    await (this.#started ??= this.#start());
    const { board } = this;
    const { handed, frame } = this.data;
    if (data.kind === "still") {
      board.open({ scene: handed.scene, view: { cell: board.view?.cell ?? null } });
      board.frame = frame;
    } else if (handed && (!board.scene || handed.id !== this.handedId)) {
      this.handedId = handed.id;
      board.open({ scene: handed.scene, view: handed.view ?? board.view });
    }
    this.layout?.themeChanged();
    this.#changed();
  }

  end() {
    this.#saveWithPast();
    this.#ended.abort();
    this.board.frames.stop();
    this.root.remove();
  }

  // What the tab remembers comes first, so that whatever replaces it is one Undo away.
  async #start() {
    if (!this.name) return;
    const { board, course, data } = this;
    const stored = recall(this.name);
    this.handedId = stored.handedId;
    if (course) course.resume();
    else if (stored.scene) {
      board.open(stored);
      board.past = recallPast(this.name);
    }
    if (stored.incoming) {
      board.open(stored.incoming);
      remember(this.name, { incoming: undefined });
    }
    const problem = await this.#openLink();
    if (!board.scene && !data.handed) board.open(Object.values(data.examples)[0]);
    if (problem) board.tell(problem, "error");
  }

  async #followLink() {
    const problem = await this.#openLink();
    if (addressIsOwn()) this.#save();
    if (problem) this.board.tell(problem, "error");
  }

  // Returns what is wrong with the link in the address, if anything.
  async #openLink() {
    const link = (this.opened = linkInAddress());
    if (!link || (addressIsOwn() && this.board.scene)) return null;
    try {
      const opening = await readLink(link);
      if (!this.course) this.#adopt({ scene: opening.scene, view: { ...opening.view, lesson: null } });
      else if (!this.course.follow(opening)) return "This link is to a lesson that this server does not have.";
      return null;
    } catch (error) {
      return error.message;
    }
  }

  // A scene of the other family belongs on the other page.
  #adopt(opening) {
    const family = opening.scene.loss.split("-")[0];
    if (this.course || family === this.name || !remember(family, { incoming: opening }))
      return this.board.open(opening);
    this.leaving = true;
    showInAddress("");
    this.component.setTriggerValue("leave", family);
  }

  #changed() {
    if (this.#drawing) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      const { board } = this;
      if (!board.scene || this.#ended.signal.aborted) return;
      if (board.settled && !board.dragging) board.draggedPredicted = null;
      this.layout ??= buildLayout(this.root, board, this.data, this.course);
      this.layout.update();
      if (this.name && !board.dragging && (this.saved?.scene !== board.scene || this.saved.frame !== board.frame)) {
        this.#saving ??= setTimeout(() => this.#save(), SAVE_AFTER_MS);
      }
    });
  }

  #save() {
    const { board, handedId } = this;
    this.#saving = null;
    if (!this.name || !board.scene || this.#ended.signal.aborted) return;
    const here = location.pathname === this.path && !this.leaving;
    // An address that someone else wrote stays until it has been opened.
    if (here && board.settled && (addressIsOwn() || linkInAddress() === this.opened))
      showInAddress(linkOf(board) ?? "");
    const fresh = this.saved?.scene !== board.scene;
    this.saved = { scene: board.scene, frame: board.frame };
    const kept = remember(this.name, { scene: board.scene, view: board.view, handedId });
    if (!kept && fresh)
      board.tell("This scene is too large for the browser to keep through a reload. Save the scene file.");
  }

  #saveWithPast() {
    this.#save();
    if (this.name && this.board.scene) rememberPast(this.name, this.board.past);
  }

  #key(event) {
    const { board, course } = this;
    if (
      !board.scene ||
      event.target.matches?.("input[type=text], input[type=number], textarea") ||
      this.root.querySelector("dialog")
    )
      return;
    const key = event.key.toLowerCase();
    const focused = document.activeElement.closest(".yv");
    const mine = focused ? focused === this.root : Boolean(this.name);
    const direction = { " ": 1, arrowright: 1, pagedown: 1, arrowleft: -1, pageup: -1 }[key];
    if (
      mine &&
      (event.ctrlKey || event.metaKey) &&
      (key === "z" || key === "y") &&
      board.kind !== "embedded" &&
      board.kind !== "still"
    ) {
      if (key === "y" || event.shiftKey) board.redo();
      else board.undo();
    } else if (board.view.revealed === null) return;
    else if (key === "escape") board.look({ revealed: null });
    else if (direction) reveal(board, course, direction);
    else return;
    event.preventDefault();
  }
}
