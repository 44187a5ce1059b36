// Asks which layout a prediction file is in, since its shape does not tell the order of its channels.

import { button, el, labelled } from "./dom.js";
import { ask } from "./transport.js";

const AXES = { channels_first: "Channels first", columns_first: "Indexed [column, row]" };
const UNITS = { xy: "x and y", wh: "w and h" };

// The server's response to opening `file`, or null if it was not opened.
export async function openInChosenLayout(board, root, file) {
  const about = { file_name: file.name };
  const asked = await board.perform("prediction-layouts", about, file);
  if (!asked) return null;
  const { choices, images, units } = await asked.json();
  if (!choices) return board.perform("open-prediction", about, file);

  let response = null;
  const fault = el("p", { role: "alert", style: "color: #d6453d" });
  const image = el("input", { type: "number", min: 0, max: images - 1, value: 0, required: true });
  // `layout` is the text of a layout file.
  async function open(layout) {
    if (!image.reportValidity()) return;
    try {
      response = await ask(
        "open-prediction",
        { ...about, scene: board.scene, layout, image: image.valueAsNumber },
        file,
      );
      dialog.close();
    } catch (error) {
      fault.textContent = error instanceof TypeError ? "The server does not answer." : error.message;
    }
  }

  const row = ({ users, about: text, layout, total }) =>
    el(
      "tr",
      {},
      el(
        "td",
        {},
        button("Open", () => open(JSON.stringify(layout)), { "aria-label": `Open as ${users[0]}` }),
      ),
      el(
        "td",
        { style: "white-space: normal" },
        el("strong", {}, users.join(", ")),
        el("br"),
        el("span.yv-quiet", {}, text),
      ),
      el("td.yv-number", {}, total === null ? "not finite" : total.toFixed(3)),
    );
  const head = el(
    "tr",
    {},
    el("th"),
    el("th", {}, "Layout"),
    el("th.yv-number", {}, images > 1 ? "Loss of image 0" : "Loss"),
  );
  const dialog = el(
    "dialog.yv-dialog",
    { "aria-label": "Prediction layout", style: "width: min(52em, 94vw)" },
    el(
      "div",
      { style: "display: grid; gap: 0.7em" },
      el("strong", {}, `Which layout is ${file.name} in?`),
      el(
        "p",
        {},
        "Its shape fits all of these. If a network made it for this scene's boxes, the lowest loss is the likeliest.",
      ),
      images > 1 && labelled(`Which of its ${images} images, from 0`, image),
      el("table", { style: "width: 100%" }, el("thead", {}, head), el("tbody", {}, choices.map(row))),
      ownLayoutForm(choices[0].layout, units, open),
      fault,
      el(
        "div",
        {},
        button("Cancel", () => dialog.close()),
      ),
    ),
  );
  root.append(dialog);
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed));
  dialog.remove();
  return response;
}

function ownLayoutForm(start, units, open) {
  const channels = el("input", {
    type: "text",
    value: start.channels.join(" "),
    style: "width: 26em; max-width: 70vw",
  });
  const options = (name) => units[name].map((unit) => el("option", { selected: unit === start[name] }, unit));
  const selects = Object.keys(units).map((name) => [name, el("select", {}, options(name))]);
  const ticks = Object.keys(AXES).map((name) => [
    name,
    el("input", { type: "checkbox", checked: Boolean(start[name]) }),
  ]);
  const typed = () => ({
    xy: start.xy,
    wh: start.wh,
    channels: channels.value.split(/[\s,]+/).filter(Boolean),
    ...Object.fromEntries(selects.map(([name, select]) => [name, select.value])),
    ...Object.fromEntries(ticks.map(([name, tick]) => [name, tick.checked])),
  });
  const file = el("input", { type: "file", accept: ".json", hidden: true, "aria-label": "Layout file" });
  file.onchange = async () => {
    await open(await file.files[0].text());
    file.value = "";
  };
  return el(
    "details",
    {},
    el("summary", {}, "Another layout"),
    el(
      "div",
      { style: "display: flex; flex-wrap: wrap; gap: 0.6em 1em; margin-top: 0.6em" },
      labelled("Channels in order", channels),
      selects.map(([name, select]) => labelled(UNITS[name], select)),
      ticks.map(([name, tick]) => el("label.yv-field", {}, tick, AXES[name])),
      button("Open in this layout", () => open(JSON.stringify(typed()))),
      button("Use a layout file", () => file.click()),
      file,
    ),
  );
}
