// What a lecturer opens over the lesson: who is where, one student's board, and everyone's boxes.

import { button, el, region } from "./dom.js";

const STATES = {
  right: ["✓", "right"],
  wrong: ["✗", "wrong"],
  done: ["✓", "done"],
  answered: ["●", "answered"],
  started: ["○", "begun"],
};
const COLOURS = ["#8a8a8a", "#1f62c9"]; // of boxes: not yet done, and done

const nameOf = (lecturer, student) =>
  lecturer.showsNames ? student.name : `#${lecturer.overview.students.findIndex(({ id }) => id === student.id) + 1}`;

export function openStudents(lecturer) {
  const { course, board } = lecturer;
  const grid = region(
    "",
    {},
    () => [lecturer.overview.students, lecturer.showsNames],
    () => {
      const { students } = lecturer.overview;
      const [lesson] = course.place;
      const key = Object.values(STATES)
        .filter(([, word]) => word !== "done")
        .map(([sign, word]) => `${sign} ${word}`);
      return [
        el(
          ".yv-bar.yv-wrap",
          {},
          el(
            "span.yv-quiet",
            {},
            `The steps of “${course.lessons[lesson].title}”: ${key.join(", ")}; outlined, where they are. Choose a student to see their board.`,
          ),
          board.presenting &&
            button("Show names", () => lecturer.set({ namesWanted: !lecturer.namesWanted }), {
              "aria-pressed": lecturer.namesWanted,
            }),
        ),
        students.length === 0 && el("p", {}, "Nobody has joined yet."),
        el(
          ".yv-class-grid",
          {},
          students.toSorted((a, b) => b.stuck - a.stuck).map((student) => rowOf(lecturer, student, lesson)),
        ),
      ];
    },
  );
  lecturer.room.openDialog("Students", grid);
}

function rowOf(lecturer, student, lesson) {
  const cell = (state, step) => {
    const [sign, word] = STATES[state] ?? ["", "nothing yet"];
    const here = student.lesson === lesson && student.step === step;
    return el(
      `i.yv-class-${state || "none"}${here ? ".yv-class-here" : ""}`,
      { title: `Step ${step + 1}: ${word}` },
      sign,
    );
  };
  const number = Object.keys(lecturer.course.lessons).indexOf(student.lesson) + 1;
  const elsewhere =
    number > 0 && student.lesson !== lesson && el("span.yv-quiet", {}, `at ${number}.${student.step + 1}`);
  return button(
    [
      el("bdi", {}, nameOf(lecturer, student)),
      student.stuck > 0 && el("b.yv-class-stuck", {}, "stuck"),
      elsewhere,
      student.states.map(cell),
    ],
    () => openBoard(lecturer, student),
  );
}

function openBoard(lecturer, student) {
  const { room } = lecturer;
  const place = el(".yv-class-board");
  const fields = { student: student.id };
  const then = (action, question) => async () =>
    confirm(question) && (await lecturer.act(action, fields)) && openStudents(lecturer);
  async function show() {
    const opening = await (await lecturer.act("board", fields))?.json();
    if (!opening || !place.isConnected) return;
    const handed = { scene: opening.scene, view: { ...opening.view, lesson: null }, id: Math.random() };
    room.mountBoard(place, { kind: "embedded", handed });
  }
  const bar = el(
    ".yv-bar.yv-wrap",
    {},
    button("← Students", () => openStudents(lecturer)),
    button("Refresh", show),
    el(".yv-gap"),
    button("Let rejoin", then("rejoin", "Let this student carry on from another device, by typing the same name?")),
    button("Remove", then("remove", "Remove this student and their answers?")),
  );
  room.openDialog(`The board of ${nameOf(lecturer, student)}`, { element: el("", {}, bar, place) });
  show();
}

export function openBoxes(lecturer) {
  const { room, board } = lecturer;
  const place = el(".yv-class-board");
  const scene = { ...board.step.scene, boxes: [] };
  const sides = [scene.width, scene.height, scene.width, scene.height];
  let shown;
  function update() {
    const { boxes = [] } = lecturer.current ?? {};
    if (shown === (shown = JSON.stringify(boxes))) return;
    const mark = (box) => ({
      kind: "box",
      xyxy: sides.map((side, edge) => side * box[edge]),
      colour: COLOURS[box[4]],
      dashed: !box[4],
      alpha: Math.max(0.4, 1 - boxes.length / 100), // a few must show from the back row, and many not clot
      width: boxes.length < 40 ? 2.5 : 1.2,
      label: "",
    });
    room.mountBoard(place, { kind: "still", handed: { scene }, frame: { rows: [], marks: boxes.map(mark) } });
  }
  const key = el(
    "p.yv-quiet",
    {},
    "Solid blue: of students who have done the task. Dashed grey: of those who are still trying.",
  );
  room.openDialog("Everyone's boxes", { element: el("", {}, key, place), update });
}
