// A lesson's bar and card: the step's text, its question or task, and the end of the course.

import { button, el, joined, region, select, slider } from "./dom.js";
import { built } from "./lesson_prose.js";
import { descentButtons, editChoice, lossChoice, presentButton, saveMenu, scaleChoice } from "./toolbars.js";

const TOOLS = { loss: lossChoice, predicted: editChoice, descend: descentButtons, scale: scaleChoice };
const KINDS = { text: "reading", question: "question", task: "task" };

export function lessonParts(board, course, files) {
  return [barPart(board, course, files), cardPart(board, course)];
}

const isComplete = (course, lesson) => course.progress.ticks(lesson).every(Boolean);

const titlesOf = (course) =>
  Object.entries(course.lessons).map(([name, { title }], index) => [
    name,
    `${index + 1}. ${title}${isComplete(course, name) ? " ✓" : ""}`,
  ]);

function barPart(board, course, files) {
  const signature = () => {
    course.notice();
    return [course.place, course.fixed, course.ended, titlesOf(course), course.progress.ticks(board.view.lesson)];
  };
  return region(".yv-bar.yv-wrap.yv-lesson-bar", { role: "toolbar", "aria-label": "Lesson" }, signature, () => {
    const [[lesson, step], { fixed, ended }] = [course.place, course];
    const [{ steps }, ticks] = [course.lessons[lesson], course.progress.ticks(lesson)];
    const dot = (ticked, index) =>
      button(ticked ? "✓" : index + 1, () => course.go(lesson, index), {
        className: ticked ? "yv-ticked" : "",
        disabled: fixed,
        "aria-label": `Step ${index + 1}, ${KINDS[steps[index].kind]}${ticked ? ", done" : ""}`,
        "aria-current": index === step && !ended ? "step" : null,
      });
    const onward = step + 1 < steps.length ? "Next" : course.neighbour(1) ? "Next lesson" : "Finish";
    const picker = select("Lesson", titlesOf(course), lesson, (name) => course.start(name));
    return [
      Object.assign(picker, { disabled: fixed }),
      el(".yv-steps", { role: "group", "aria-label": "Steps" }, ticks.map(dot)),
      el(
        ".yv-bar.yv-turn",
        {},
        button("Back", () => course.turn(-1), { disabled: fixed || !(ended || course.neighbour(-1)) }),
        el("span.yv-quiet", {}, ended ? "the end" : `step ${step + 1} of ${steps.length}${ticks[step] ? " ✓" : ""}`),
        button(onward, () => course.turn(1), {
          className: "yv-primary",
          disabled: fixed || ended,
          "data-testid": "next-step",
        }),
      ),
      el(".yv-gap"),
      board.classroom.doors,
      el(".yv-bar.yv-extras", {}, saveMenu(files), button("Copy link", files.copyLink), presentButton(board)),
    ];
  });
}

function cardPart(board, course) {
  // While a new step's answer is on its way, the old card stays, so that nothing jumps.
  const card = () => board.frame?.card;
  const text = region(
    ".yv-prose",
    {},
    () => (course.ended ? titlesOf(course) : (card()?.text ?? null)),
    () => (course.ended ? ending(course) : built(card()?.text)),
  );
  const asked = region(
    ".yv-asked",
    {},
    () => [
      card()?.prompt,
      card()?.choices,
      card()?.right,
      card()?.blanks,
      marked(board, course),
      board.framed?.view.entries,
    ],
    () => card()?.prompt.length > 0 && promptOf(board, course, card()),
  );
  const outcome = region(
    ".yv-outcome",
    { role: "status" },
    () => {
      const { done, right, why, after, warning, hint } = card() ?? {};
      return [done, right, why, after, warning, hint, course.hinted, course.shown, course.held, marked(board, course)];
    },
    () => card() && outcomeOf(board, course, card()),
  );
  const tools = toolsPart(board, course);
  const panel = el(".yv-class-panel");
  const prompt = el(".yv-prompt", {}, asked.element, outcome.element, tools.element, panel);
  const element = el(".yv-card", {}, text.element, prompt);
  let shownPage;
  return {
    element,
    update() {
      // A conclusion that appears during a drag must not push the picture from under the pointer.
      const height = board.dragging ? element.style.height || `${element.offsetHeight}px` : "";
      if (element.style.height !== height) element.style.height = height;
      const page = String([course.place, course.ended]);
      if (shownPage && page !== shownPage) {
        element.scrollIntoView({ block: "start" }); // on a phone, Next is far below the text
        element.scrollTop = 0;
      }
      shownPage = page;
      for (const part of [text, asked, outcome, tools]) part.update();
      if (panel.firstChild !== course.panel) panel.replaceChildren(course.panel ?? "");
      const framed = board.framed && course.stepAt(board.framed.view.lesson, board.framed.view.step);
      element.classList.toggle("yv-alone", course.ended || (framed ?? board.step)?.board === false);
      element.classList.toggle("yv-no-total", !(framed ?? board.step)?.total);
      prompt.classList.toggle("yv-asks", !course.ended && card()?.prompt.length > 0);
      prompt.classList.toggle("yv-done", Boolean(card()?.done && !card().choices.length && !course.held));
      asked.element.hidden = outcome.element.hidden = course.ended;
    },
  };
}

const marked = (board, course) => (course.held ? course.chosen : (board.framed?.view.choice ?? null));

function promptOf(board, course, { prompt, choices, right, blanks }) {
  const choice = marked(board, course);
  const verdict = (index) => (right[index] ? "✓ " : right.length && index === choice ? "✗ " : "");
  const option = (label, index) =>
    button([verdict(index), built(label)], () => course.pick(index), {
      className: right[index] ? "yv-correct" : index === choice ? "yv-picked" : "",
      "aria-disabled": choice !== null,
      "data-testid": "choice",
    });
  const blank = ({ label, right }, index) => {
    const input = el("input", { type: "text", inputMode: "decimal", value: board.view.entries[index] ?? "" });
    input.onchange = () => {
      const typed = Number(input.value.trim().replace(",", ".").replace("−", "-") || NaN);
      const entries = blanks.map((_, other) => board.view.entries[other] ?? null);
      input.setCustomValidity(input.value.trim() && !Number.isFinite(typed) ? "Type a number, such as 0.25" : "");
      if (input.reportValidity()) board.look({ entries: entries.with(index, Number.isFinite(typed) ? typed : null) });
    };
    const sign = right === null || course.held ? "" : right ? "✓" : "✗";
    return el("label.yv-blank", {}, el("span", {}, built(label)), input, el(right ? "b.yv-right-sign" : "b", {}, sign));
  };
  return [
    withLead(choices.length ? "Predict: " : "Try it: ", prompt),
    el(".yv-bar.yv-wrap", {}, choices.map(option), blanks.map(blank), blanks.length > 0 && button("Check", null)),
  ];
}

function outcomeOf(board, course, { choices, right, why, done, after, warning, hint }) {
  if (warning.length) return built(warning);
  if (course.held) return [];
  if (!done && choices.length && board.framed.view.choice !== null)
    return el("p", {}, "The class that you joined has yet to reveal this answer.");
  if (!done) return course.hinted && withLead("Hint: ", hint);
  if (!choices.length) return withLead(course.shown ? "Like this. " : "✓ Done. ", after);
  const { choice } = board.framed.view;
  const reason = why.length && after[0]?.tag === "p" ? runTogether(why, after) : [...why, ...after];
  return withLead(right[choice] ? "Right. " : choice < choices.length ? "Not quite. " : "", reason);
}

// Runs the last paragraph of one text into the first of another, which saves the card a line.
function runTogether(first, second) {
  const last = first.at(-1);
  if (last.tag !== "p") return [...first, ...second];
  return [
    ...first.slice(0, -1),
    { ...last, children: [...last.children, " ", ...second[0].children] },
    ...second.slice(1),
  ];
}

function withLead(lead, tree) {
  const blocks = built(tree);
  if (blocks[0]?.tagName !== "P") blocks.unshift(el("p"));
  blocks[0].prepend(el("b", {}, lead));
  return blocks;
}

function toolsPart(board, course) {
  const gamma = slider(
    "γ",
    5,
    0.1,
    () => board.view.gamma,
    (value) => board.look({ gamma: value }),
  );
  const helps = () => {
    const { hint = [], solution, done } = course.card ?? {};
    return done ? [] : [hint.length > 0 && !course.hinted, Boolean(solution) && !course.unaided];
  };
  const signature = () => {
    const { view, scene } = board;
    const state = [view.scale, scene.loss, board.editing, board.playing, board.locked];
    return [course.place, course.ended, course.shown, helps(), state];
  };
  const buttons = region(".yv-bar.yv-wrap", {}, signature, () => {
    const { step } = board;
    if (!step || course.ended || board.locked) return [];
    const [hint, solution] = helps();
    const tool = (name) => !(name === "predicted" && step.fixed) && TOOLS[name]?.(board); // no choice is left then
    return [
      step.tools.map(tool),
      hint && button("Hint", () => course.steer({ hinted: true })),
      solution && button("Show me", () => course.showMe()),
      (step.board || step.asks) && button("Reset", () => course.reset(), { title: "Start this step again" }),
      course.shown && el("span.yv-quiet", {}, "then do it yourself, for the tick"),
    ];
  });
  const update = () => (gamma.element.hidden = course.ended || board.locked || !board.step?.tools.includes("gamma"));
  return joined(el(".yv-bar.yv-wrap.yv-tools", {}, gamma.element, buttons.element), [gamma, buttons, { update }]);
}

function ending(course) {
  const names = Object.keys(course.lessons);
  const left = names.filter((name) => !isComplete(course, name));
  const line = ([name, title]) => {
    const ticks = course.progress.ticks(name);
    const open = () => course.go(name, Math.max(0, ticks.indexOf(false)));
    const count = `${ticks.filter(Boolean).length} of ${ticks.length}`;
    return button([el("span", {}, title), ticks.includes(false) && el("span.yv-quiet", {}, count)], open);
  };
  const again = () => confirm("Forget every answer and tick in this browser?") && course.startAgain();
  return [
    el("h2", {}, left.length ? "The end of the course" : "You have finished the course"),
    el(
      "p",
      {},
      `${names.length - left.length} of ${names.length} lessons are complete. `,
      left.length ? "Choose one to go to its first open step. " : "",
      "Next, draw a scene of your own on the Loss page, or watch a network learn on the Train page.",
    ),
    el(".yv-contents", {}, titlesOf(course).map(line)),
    button("Start again", again),
  ];
}
