// Decides what a board opens with, and keeps it through reloads, page switches, links and Back.

import {
  addressIsOwn,
  linkInAddress,
  linkOf,
  readLink,
  recall,
  recallBoard,
  recallPast,
  remember,
  rememberBoard,
  rememberPast,
  showInAddress,
} from "./memory.js";

const SAVE_AFTER_MS = 250;

export class Keeper {
  handedId; // of the last scene that a page handed over, so that it is not opened twice
  #path = location.pathname;
  #left = new Map(); // by address: the board as it was when a link took its place
  #saving;
  #saved;
  #opened;

  // A board with no `name` is not remembered. One that `hasAddress` stands in the page's address.
  constructor(board, name, hasAddress, signal) {
    Object.assign(this, { board, name, hasAddress, signal });
    if (hasAddress) addEventListener("hashchange", (event) => this.#addressChanged(event), { signal });
    addEventListener("pagehide", () => this.saveWithPast(), { signal });
  }

  // What is remembered comes first, so that whatever replaces it is one Undo away.
  async start({ opening, family }) {
    const { board, name } = this;
    if (!name) return;
    const stored = recallBoard(name);
    this.handedId = stored.handedId;
    if (board.course) this.#resume();
    else if (stored.scene && board.familyOf(stored.scene)) {
      board.open(stored);
      Object.assign(board, { past: recallPast(name), closeUp: Boolean(stored.closeUp) });
    }
    // An address that this tab wrote, and has met again through Back or a reload, is older than its memory.
    const returning = addressIsOwn() && board.scene;
    const linked = this.hasAddress && !returning && linkInAddress();
    const problem = linked && (await this.#openLink());
    const ofOtherFamily = family && !returning && !linked && board.scene && board.family.name !== family;
    if (opening && (!board.scene || ofOtherFamily)) board.open(opening);
    if (problem) board.tell(problem, "error");
  }

  #resume() {
    const { course } = this.board;
    course.resume();
    if (recall(this.name).fromTheStart) course.start(Object.keys(course.lessons)[0]);
    remember(this.name, { fromTheStart: undefined });
  }

  // A link was pasted, or Back or Forward has passed over one.
  async #addressChanged({ oldURL }) {
    const { board } = this;
    if (location.pathname !== this.#path || new URL(oldURL).pathname !== this.#path) return;
    const left = addressIsOwn() && !board.course && this.#left.get(location.href);
    this.#left.set(oldURL, { scene: board.scene, view: board.view, source: board.source });
    if (left) return board.open(left);
    const problem = linkInAddress() && (await this.#openLink());
    if (problem) board.tell(problem, "error");
  }

  // Returns what is wrong with the link in the address, if anything.
  async #openLink() {
    const { board } = this;
    const link = linkInAddress();
    try {
      this.#opened = null;
      const { scene, view } = await readLink(link);
      // Presenting is the reader's own choice, whatever the link's author was doing.
      const opening = { scene, view: { ...view, revealed: board.view?.revealed ?? null } };
      if (!board.course) board.open({ scene, view: { ...opening.view, lesson: null } });
      else if (!board.course.follow(opening)) return "This link is to a lesson that this server does not have.";
      return null;
    } catch (error) {
      return error.message;
    } finally {
      this.#opened = link;
    }
  }

  // Another page is about to open, and must not inherit this board's address.
  leave() {
    this.saveWithPast();
    this.hasAddress = false;
    showInAddress("");
  }

  saveSoon() {
    const { board } = this;
    const same =
      this.#saved?.scene === board.scene && this.#saved.frame === board.frame && this.#saved.closeUp === board.closeUp;
    if (this.name && !board.dragging && !same && !this.#saving)
      this.#saving = setTimeout(() => this.#save(), SAVE_AFTER_MS);
  }

  #save() {
    const { board, handedId } = this;
    this.#saving = null;
    if (!this.name || !board.scene || this.signal.aborted) return;
    const { scene, view, source, frame, closeUp } = board;
    // An address that someone else wrote stays until it has been opened.
    const mayWrite = this.hasAddress && location.pathname === this.#path && this.#opened !== null;
    if (mayWrite && board.settled && (addressIsOwn() || linkInAddress() === (this.#opened ?? "")))
      showInAddress(linkOf(board) ?? "");
    const fresh = this.#saved?.scene !== scene;
    this.#saved = { scene, frame, closeUp };
    if (!board.course && !rememberBoard(this.name, { scene, view, source, closeUp, handedId }) && fresh)
      board.tell("This scene is too large for the browser to keep through a reload. Save the scene file.");
  }

  saveWithPast() {
    this.#save();
    if (this.name && this.board.scene && !this.board.course) rememberPast(this.name, this.board.past);
  }
}
