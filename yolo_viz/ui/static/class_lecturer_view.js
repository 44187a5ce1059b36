// What a lecturer sees of a class beside the lesson. All of it may be projected, so none of it has a name.

import { openBoxes, openStudents } from "./class_dialogs.js";
import { button, el, segments } from "./dom.js";
import { built } from "./lesson_prose.js";
import { recallBoard } from "./memory.js";

const PACES = [
  [true, "Follow me", "Students' screens go to your step"],
  [false, "Free pace", "Students turn their own pages"],
];

const spaced = (code) => `${code.slice(0, 3)} ${code.slice(3)}`;

const leaveButton = ({ room }) => button("Leave", () => room.leave(), { title: "The class stays, under Your classes" });

export function lecturerStrip(lecturer) {
  const { overview, invitation, inviting, problem, board } = lecturer;
  const trouble = problem && el("span.yv-class-problem", { role: "alert" }, `${problem} Trying again.`);
  if (!overview) return [trouble || el("span.yv-quiet", {}, "Opening the class…"), leaveButton(lecturer)];
  const { code, follow, ended, students } = overview;
  const stuck = students.filter((student) => student.stuck).length;
  const roll = [`Students (${students.length})`, stuck > 0 && el("b.yv-class-stuck", {}, ` ${stuck} stuck`)];
  const door = invitation.door.replace(/^http:\/\//, "");
  const live = [
    el("a", { href: invitation.link, target: "_blank", "data-testid": "join-link" }, door),
    el("b.yv-class-code", {}, spaced(code)),
    button("QR code", () => lecturer.set({ inviting: !inviting }), { "aria-pressed": inviting }),
    el(".yv-gap"),
    segments("Pace", PACES, Boolean(follow), (on) => lecturer.act("pace", { on })),
    board.step.board &&
      !board.step.asks &&
      button("Push this scene", () => lecturer.push(board), { title: "Put it on every student's board" }),
    recallBoard("board").scene &&
      button("Push my Loss board", () => lecturer.push(recallBoard("board")), {
        title: "Open your scene from the Loss page on every student's screen",
      }),
  ];
  return [
    ended ? [el("span", {}, `Class ${spaced(code)} has ended.`), el(".yv-gap")] : live,
    button(roll, () => openStudents(lecturer)),
    el(".yv-bar.yv-class-rare", {}, ...closing(lecturer)),
    trouble,
    inviting && !ended && invitationOf(lecturer, door),
  ];
}

function closing(lecturer) {
  const { ended, code } = lecturer.overview;
  const end = () =>
    confirm("End the class? Nobody can join or answer after that. The results stay.") && lecturer.act("end");
  async function remove() {
    if (
      !confirm("Delete this class, with every name and answer? This cannot be undone.") ||
      !(await lecturer.act("delete"))
    )
      return;
    lecturer.forget();
    lecturer.room.leave("The class is deleted.");
  }
  async function download() {
    const response = await lecturer.act("results");
    if (!response) return;
    const href = URL.createObjectURL(await response.blob());
    el("a", { href, download: `class-${code}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  return [
    button("Results (CSV)", download),
    ended ? button("Delete class", remove) : button("End class", end),
    leaveButton(lecturer),
  ];
}

function invitationOf(lecturer, door) {
  const { invitation, overview, board, key } = lecturer;
  // After the #, so that no proxy logs it. It is never written out, as this screen is projected.
  const href = `${new URL("lessons", invitation.door)}#teach-${key}`;
  async function copy(event) {
    event.preventDefault();
    try {
      await navigator.clipboard.writeText(href);
      board.tell("Your private address is copied. Keep it from your students.");
    } catch {
      prompt("Your private address. Keep it from your students.", href);
    }
  }
  return el(
    ".yv-class-invitation",
    {},
    el("img", { src: invitation.qr, alt: "The QR code of the link to join" }),
    el(
      "",
      {},
      el("p", {}, "Scan this, or go to"),
      el("p.yv-class-large", {}, door),
      el("p", {}, "and type"),
      el("p.yv-class-large", {}, spaced(overview.code)),
      !invitation.reachable &&
        el(
          "p.yv-class-problem",
          {},
          "Only this computer can open that address. For a room, start the app with ",
          el("code", {}, "--room"),
          ". This class will still be there.",
        ),
      el(
        "p.yv-quiet",
        {},
        el("a", { href, onclick: copy }, "Copy your private address"),
        ` to steer from another device. Results are kept until ${new Date(overview.kept_until * 1000).toLocaleDateString()}.`,
      ),
    ),
  );
}

export function answersPanel(lecturer) {
  const { board, course, current } = lecturer;
  if (!current || board.step.kind === "text" || course.ended) return [];
  const { answered, students, histogram, ended } = current;
  const { asks } = board.step;
  const count = `${answered} of ${students.length} ${asks ? "answered" : "done"}`;
  return el(
    ".yv-bar.yv-wrap",
    {},
    el("b", { "data-testid": "answered", role: "status" }, count),
    !asks && board.step.board && button("Everyone's boxes", () => openBoxes(lecturer)),
    !histogram &&
      !ended &&
      button("Reveal", () => lecturer.reveal(), {
        className: asks ? "yv-primary" : "",
        title: asks ? "Show everyone the right answer" : "Let students press Show me",
      }),
  );
}

export function votesChart({ board, course, current }) {
  const histogram = board.step.asks && !course.ended && current?.histogram;
  const bar = (votes, index) =>
    el(
      course.card?.right[index] ? "li.yv-class-right" : "li",
      {},
      el("span", {}, built(course.card?.choices[index])),
      el("i", { style: `width: ${(100 * votes) / Math.max(1, ...histogram)}%` }),
      el("b", {}, String(votes)),
    );
  return histogram && el("ul.yv-class-histogram", { "aria-label": "The class's answers" }, histogram.map(bar));
}
