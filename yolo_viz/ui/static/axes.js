// The numbers of the rows, left of a grid, and of the columns, below it.

import { el, range } from "./dom.js";

const STEPS = [1, 2, 5, 10, 20, 50];

export function axesPart() {
  const [down, across] = [
    el(".yv-axis.yv-down", { "aria-hidden": true }),
    el(".yv-axis.yv-across", { "aria-hidden": true }),
  ];
  let shown;

  function numbers(first, count, cell, needed, side) {
    const step = STEPS.find((one) => one * cell >= needed) ?? Infinity;
    return range(count)
      .filter((index) => (first + index) % step === 0)
      .map((index) => el("span", { style: `${side}: ${(index + 0.5) * cell}px` }, first + index));
  }

  return {
    elements: [down, across],
    // `part` is {top, left, rows, columns}, or null for no numbers.
    update(part, cellW, cellH, theme) {
      const now = JSON.stringify([part, cellW, cellH, theme.text]);
      if (now === shown) return;
      shown = now;
      down.replaceChildren(...(part ? numbers(part.top, part.rows, cellH, 1.1 * theme.text, "top") : []));
      across.replaceChildren(...(part ? numbers(part.left, part.columns, cellW, 1.2 * theme.text, "left") : []));
    },
  };
}

export const wholeOf = (rows, columns) => ({ top: 0, left: 0, rows, columns });
