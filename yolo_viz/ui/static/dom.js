// Small builders for the board's elements. Text always goes in as text, never as markup.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (key.includes("-") || key === "role" || key === "style") element.setAttribute(key, value);
    else element[key] = value;
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(3).filter((child) => child || child === 0);

// An element whose content is rebuilt only when `signature` changes. It keeps the keyboard's place, and it waits
// while someone is typing or pressing in it, so that no keystroke or click is lost.
export function region(tag, properties, signature, build) {
  const element = el(tag, properties);
  const controls = () => [...element.querySelectorAll("button, input, select, [tabindex]")];
  const isTyped = (control) => control?.matches("input[type=number], input[type=text]");
  let shown;
  let waiting = false;

  function update() {
    const now = JSON.stringify(signature());
    if (now === shown || waiting) return;
    shown = now;
    const focused = controls().indexOf(document.activeElement);
    element.replaceChildren(...present([build()]));
    const control = controls()[focused];
    control?.focus({ preventScroll: true });
    if (isTyped(control)) control.select();
  }

  const waitUntil = (target, ...ends) => {
    const waited = new AbortController();
    const mine = (waiting = Symbol());
    const end = () => {
      waited.abort();
      setTimeout(() => waiting === mine && ((waiting = false), update())); // after the click that a release causes
    };
    for (const name of ends) target.addEventListener(name, end, { signal: waited.signal, capture: true });
  };
  element.addEventListener("input", ({ target }) => isTyped(target) && waitUntil(target, "change", "blur"));
  element.addEventListener(
    "pointerdown",
    ({ target }) => target.closest("button") && waitUntil(window, "pointerup", "pointercancel"),
  );
  return { element, update };
}

// A part is {element, update}. This one holds others, and updates them in order.
export const joined = (element, parts) => ({
  element,
  update: (...given) => present(parts).forEach((part) => part.update(...given)),
});

// Controls wait while the picture is held: laying a new <select> out would delay the maps by a frame.
export const onceLetGo = (board, { element, update }) => ({
  element,
  update: (...given) => board.isHeld || update(...given),
});

// Opens a popover under `opener`, or above it where there is no room, and inside the window.
export function popUp(popover, opener) {
  popover.showPopover();
  const [area, { offsetWidth, offsetHeight }] = [opener.getBoundingClientRect(), popover];
  const top = area.bottom + offsetHeight + 8 < innerHeight ? area.bottom + 4 : Math.max(4, area.top - offsetHeight - 4);
  Object.assign(popover.style, { left: `${clamp(area.left, 4, innerWidth - offsetWidth - 4)}px`, top: `${top}px` });
}

// A button and the panel that it folds away.
export function folded(label, panel, text = label) {
  panel.classList.add("yv-popover");
  panel.popover = "auto";
  const opener = button([text, el("span.yv-caret", {}, "▾")], null, { className: "yv-flat", "aria-label": label });
  opener.popoverTargetElement = panel;
  opener.onclick = (event) => {
    if (panel.matches(":popover-open")) return;
    event.preventDefault();
    popUp(panel, opener);
  };
  return [opener, panel];
}

// `actions` are [function, text] pairs.
export function menu(label, actions) {
  const items = el(
    ".yv-menu",
    {},
    present(actions.map((action) => action && button(action[1], () => (items.hidePopover(), action[0]())))),
  );
  return folded(label, items);
}

export const checkbox = (text, checked, set) =>
  el("label.yv-field", {}, el("input", { type: "checkbox", checked, onchange: () => set(!checked) }), text);

export const button = (text, onclick, properties = {}) =>
  el("button", { type: "button", onclick, ...properties }, text);

export const labelled = (text, control) => el("label.yv-field", {}, el("span", {}, text), control);

// `options` are [value, text] pairs.
export function select(label, options, value, choose) {
  const element = el(
    "select",
    { "aria-label": label, title: label, onchange: () => choose(options[element.selectedIndex][0]) },
    options.map(([, text]) => el("option", {}, text)),
  );
  element.selectedIndex = Math.max(
    0,
    options.findIndex(([option]) => option === value),
  );
  return element;
}

export function segments(label, options, value, choose) {
  const segment = ([option, text, title]) =>
    button(text, () => choose(option), { "aria-pressed": option === value, title });
  return el(".yv-segments", { role: "group", "aria-label": label }, options.map(segment));
}

export function numberInput(label, value, set, properties = {}) {
  const shown = Number.isFinite(value) ? Number(value.toPrecision(Math.abs(value) < 1 ? 4 : 7)) : "";
  const input = el("input", { type: "number", step: "any", value: shown, "aria-label": label, ...properties });
  input.onchange = () => {
    if (input.value !== "" && input.reportValidity()) set(input.valueAsNumber);
    else if (input.placeholder && input.validity.valid)
      set(null); // a field that says what blank means may be blank
    else input.value = shown;
  };
  return input;
}

export function table(header, rows, label) {
  const cell = (content) => el(/^[−.·\d-][\d.e−+ -]*$/.test(content) ? "td.yv-number" : "td", {}, content);
  const numeric = (column) => rows.length && cell(String(rows[0][column])).className;
  return el(
    "table",
    { "aria-label": label },
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        header.map((text, column) => el(numeric(column) ? "th.yv-number" : "th", { scope: "col" }, text)),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map((row) => el("tr", {}, row.map(cell))),
    ),
  );
}

// Sets `code` and **bold**.
export function prose(text) {
  return text.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part[0] === "`" ? el("code", {}, part.slice(1, -1)) : el("strong", {}, part.slice(2, -2));
  });
}

// Changes no more of the page than it must, which counts during a drag.
export function setText(element, text) {
  const node = element.firstChild;
  if (!(node instanceof Text && node === element.lastChild && text)) element.textContent = text;
  else if (node.data !== text) node.data = text;
}

export const swatch = (colour) => el("i.yv-swatch", { style: `background: ${colour}` });

export const range = (count) => [...Array(count).keys()];
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

// A part whose handle stays one element, so that it can be dragged while all around it is rebuilt.
export function slider(label, max, step, read, write) {
  const input = el("input", { type: "range", min: 0, max, step, "aria-label": label });
  const value = el("span.yv-number");
  input.oninput = () => write(input.valueAsNumber);
  return {
    element: el("label.yv-field.yv-slider", {}, el("span", {}, label), input, value),
    update() {
      if (input.valueAsNumber !== read()) input.value = read();
      setText(value, read().toFixed(step < 0.1 ? 2 : 1));
    },
  };
}
