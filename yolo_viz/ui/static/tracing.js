// Repeats laid-out elements with a pen: their fills, borders, text and drawings, each where the browser put it.

const SIDES = ["Top", "Right", "Bottom", "Left"];
const DASHES = { dashed: [6, 4], dotted: [2, 3] };
const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

// Any CSS colour as #rrggbb, which every SVG reader knows. Null if it is transparent.
function plainColour(colour) {
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = colour;
  probe.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = probe.getImageData(0, 0, 1, 1).data;
  return alpha ? `#${[red, green, blue].map((value) => value.toString(16).padStart(2, "0")).join("")}` : null;
}

export function trace(pen, root) {
  const origin = root.getBoundingClientRect();
  const placed = ({ left, top, width, height }) => [left - origin.left, top - origin.top, width, height];

  function traceBox(element, style) {
    const [x, y, w, h] = placed(element.getBoundingClientRect());
    const fill = plainColour(style.backgroundColor);
    if (fill) pen.rect(x, y, w, h, { fill });
    const edges = [`M${x} ${y}h${w}`, `M${x + w} ${y}v${h}`, `M${x} ${y + h}h${w}`, `M${x} ${y}v${h}`];
    SIDES.forEach((side, index) => {
      const width = parseFloat(style[`border${side}Width`]);
      const stroke = width && plainColour(style[`border${side}Color`]);
      if (stroke) pen.path(edges[index], { stroke, width, dash: DASHES[style[`border${side}Style`]] });
    });
    if (element.drawing) pen.within(x, y, w, h, () => element.drawing(pen));
  }

  function traceText(node, style) {
    const upwards = style.writingMode !== "horizontal-tb";
    const [fill, size, bold] = [plainColour(style.color), parseFloat(style.fontSize), style.fontWeight >= 600];
    const font = style.fontFamily === getComputedStyle(root).fontFamily ? undefined : style.fontFamily;
    for (const { text, area } of linesOf(node, upwards)) {
      const [x, y, w, h] = placed(area);
      pen.text(text, ...(upwards ? [x + w / 2, y + h] : [x, y + h / 2]), { fill, size, bold, font, upwards });
    }
  }

  function visit(element) {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    const visible = style.visibility === "visible";
    if (visible) traceBox(element, style);
    for (const node of element.childNodes) {
      if (node instanceof Element) visit(node);
      else if (visible) traceText(node, style);
    }
  }

  visit(root);
}

// A text node's words, joined again into the lines that the browser broke it into.
function linesOf(node, upwards) {
  const range = document.createRange();
  const areaOf = (start, end) => {
    range.setStart(node, start);
    range.setEnd(node, end);
    return range.getBoundingClientRect();
  };
  const lines = [];
  for (const { 0: word, index } of node.data.matchAll(/[^\s-]*-+|[^\s-]+/g)) {
    const level = areaOf(index, index + word.length)[upwards ? "left" : "top"];
    if (Math.abs(lines.at(-1)?.level - level) < 2) lines.at(-1).end = index + word.length;
    else lines.push({ level, start: index, end: index + word.length });
  }
  return lines.map(({ start, end }) => ({ text: node.data.slice(start, end), area: areaOf(start, end) }));
}
