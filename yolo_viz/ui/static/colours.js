// Mixing fills, and choosing text that stays legible on them.

const probe = document.createElement("canvas").getContext("2d");
const SHADES = 48;
const PALEST = 0.12; // so that a small value is not mistaken for a blank zero
const ramps = new Map();

function channels(colour) {
  probe.fillStyle = colour; // the canvas normalises any opaque CSS colour to #rrggbb
  return [1, 3, 5].map((start) => parseInt(probe.fillStyle.slice(start, start + 2), 16));
}

export function mix(from, to, share) {
  const target = channels(to);
  const hex = (value, index) =>
    Math.round(value + share * (target[index] - value))
      .toString(16)
      .padStart(2, "0");
  return `#${channels(from).map(hex).join("")}`;
}

// Black or white, whichever has the more contrast: never less than 4.5 to 1.
export function inkOn(fill) {
  const [red, green, blue] = channels(fill).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000000" : "#ffffff";
}

// The fill and its ink for a `strength` from 0 to 1.
export function shade(paper, colour, strength) {
  const key = paper + colour;
  if (!ramps.has(key)) {
    const fills = Array.from({ length: SHADES + 1 }, (_, step) =>
      mix(paper, colour, PALEST + ((1 - PALEST) * step) / SHADES),
    );
    ramps.set(
      key,
      fills.map((fill) => ({ fill, ink: inkOn(fill) })),
    );
  }
  return ramps.get(key)[Math.round(Math.min(1, strength) * SHADES)];
}

// The colours and sizes of text that the style sheets give `element`, for drawing with a pen.
export function themeOf(element) {
  const style = getComputedStyle(element);
  const variable = (name, otherwise) => style.getPropertyValue(name).trim() || otherwise;
  const [paper, ink] = [variable("--st-background-color", "#ffffff"), variable("--st-text-color", "#31333f")];
  const text = Math.round(parseFloat(style.fontSize));
  const least = parseFloat(variable("--least-text", "10")); // a number that would be smaller is not drawn
  return {
    paper,
    ink: mix(ink, ink, 0),
    ground: mix(paper, ink, 0.04),
    grid: mix(paper, ink, 0.14),
    line: mix(paper, ink, 0.25),
    faint: mix(paper, ink, 0.75),
    text,
    least,
    small: Math.max(least, text - 2),
  };
}
