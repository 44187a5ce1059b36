// A live class on the Lessons page: which role this tab has in one, and where its parts stand.

import { Lecturer } from "./class_lecturer.js";
import { isFirstSight, keepRole, recalled, recalledRole, send } from "./class_requests.js";
import { Student } from "./class_student.js";
import { button, el, region, select } from "./dom.js";

const ON_THEIR_OWN = {
  fixed: false,
  held: false,
  unaided: false,
  choose: null,
  chosen: null,
  reveal: null,
  onStep: null,
};

// Takes a role out of the address at once: the address bar is projected, and "Copy link" copies it.
function roleInAddress() {
  const [, kind, value] = location.hash.match(/^#(teach|join)-?(\w*)$/) ?? [];
  if (!kind) return null;
  history.replaceState(null, "", location.pathname + location.search);
  const role = kind === "teach" ? { key: value } : { code: value };
  keepRole(role);
  return role;
}

export class Classroom {
  role = null; // a Lecturer or a Student
  #dialog = null;

  // `boards` mounts and unmounts further boards. `signal` says when the page is left.
  constructor(board, root, boards, signal) {
    Object.assign(this, { board, course: board.course, root, boards });
    let waiting = roleInAddress() ?? recalledRole(); // until the course has a step open
    const onAddress = () => {
      waiting = roleInAddress() ?? waiting;
      board.changed();
    };
    addEventListener("hashchange", onAddress, { signal });
    signal.addEventListener("abort", () => this.#end());

    const strip = region(
      ".yv-bar.yv-wrap.yv-class",
      {},
      () => this.role?.signature() ?? null,
      () => this.role?.strip(),
    );
    const panel = region(
      "",
      {},
      () => this.role?.panelSignature() ?? null,
      () => this.role?.panel(),
    );
    const votes = region(
      ".yv-class-votes",
      {},
      () => this.role?.panelSignature() ?? null,
      () => this.role?.votes?.(),
    );
    const doors = region(
      ".yv-bar.yv-class-doors",
      {},
      () => Boolean(this.role),
      () => !this.role && this.#doors(),
    );
    this.doors = doors.element;
    this.course.panel = panel.element;
    this.part = {
      element: strip.element,
      update: () => {
        if (waiting) this.take(waiting);
        waiting = null;
        if (!votes.element.isConnected) root.querySelector(".yv-card")?.append(votes.element);
        this.role?.notice();
        root.classList.toggle("yv-joining", Boolean(this.role?.joining));
        for (const part of [strip, panel, votes, doors, this.#dialog?.part]) part?.update?.();
      },
    };
  }

  take({ key, code }, isNew = false) {
    this.#end();
    if (key) this.role = new Lecturer(this, key, isNew);
    else if (code !== undefined) this.role = new Student(this, code);
    this.board.changed();
  }

  leave(why) {
    keepRole({});
    this.take({});
    if (why) this.board.tell(why);
  }

  // The lesson's file may be edited during a class. A reload loses nothing, and brings the new steps.
  catchUp({ lesson, editions }) {
    const own = this.course.lessons[lesson]?.steps.map((step) => step.edition);
    if (editions?.length && String(own) !== String(editions) && isFirstSight(editions)) location.reload();
  }

  #end() {
    this.role?.stopped.abort();
    this.role = null;
    this.closeDialog();
    this.course.steer(ON_THEIR_OWN);
  }

  openDialog(title, part) {
    this.closeDialog();
    const head = el(
      ".yv-bar",
      {},
      el("h2", {}, el("bdi", {}, title)),
      el(".yv-gap"),
      button("Close", () => this.closeDialog()),
    );
    const element = el(
      "dialog.yv-class-dialog",
      { "aria-label": title, oncancel: () => this.closeDialog() },
      head,
      part.element,
    );
    // Beside the lesson, whose styles would make a board in the dialog fill the screen in Present.
    const holder = el(this.board.presenting ? ".yv.yv-class-projected" : ".yv", {}, element);
    this.#dialog = { element, holder, part };
    this.root.after(holder);
    element.showModal();
    this.board.changed();
  }

  mountBoard(parentElement, data) {
    this.#dialog.board = parentElement;
    this.boards.mount({
      parentElement,
      data: JSON.stringify({ catalogue: this.board.catalogue, inDialog: true, ...data }),
    });
  }

  closeDialog() {
    const { board: parentElement, part } = this.#dialog ?? {};
    part?.closing?.(this.boards.mounted.get(parentElement)?.board);
    if (parentElement) this.boards.unmount({ parentElement });
    this.#dialog?.element.close();
    this.#dialog?.holder.remove();
    this.#dialog = null;
  }

  #doors() {
    const taught = Object.entries(recalled("taught") ?? {});
    return [
      button("Start class", ({ target }) => this.#start(target), {
        "data-testid": "start-class",
        title: "Teach this course live",
      }),
      button("Join class", () => this.take({ code: "" })),
      taught.length > 0 && select("Your classes", [["", "Your classes"], ...taught], "", (key) => this.#teach(key)),
    ];
  }

  async #start(pressed) {
    const [lesson, step] = this.course.place;
    pressed.disabled = true;
    try {
      this.#teach((await (await send("lecturer/start", { lesson, step })).json()).key, true);
    } catch (error) {
      this.board.tell(error.message, "error");
    }
    pressed.disabled = false;
  }

  #teach(key, isNew) {
    keepRole({ key });
    this.take({ key }, isNew);
  }
}
