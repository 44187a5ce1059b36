// A slide: the screen's own stage, laid out once more at a projector's width and traced as SVG or PNG.

import { themeOf } from "./colours.js";
import { el, joined } from "./dom.js";
import { detailsPart } from "./inspector.js";
import { CanvasPen, SvgPen } from "./pens.js";
import { captionPart, stageParts } from "./stage.js";
import { trace } from "./tracing.js";

export async function slide(board, beside, format) {
  const still = board.stilled();
  const said = (board.step?.tools.includes("rounds") ?? true) && board.frame.detect?.caption;
  const controls = said && joined(el("p.yv-detect-caption", {}, said), []);
  const hasDetails = !board.course && !board.mode.ownBoxes; // those are of one cell, which such a view is not about
  const parts = [captionPart(still), stageParts(still, { controls }), hasDetails && detailsPart(still)];
  const sheet = el(
    ".yv.yv-slide",
    { inert: true },
    parts.map((part) => part.element),
  );
  sheet.style.setProperty("--aspect", board.scene.width / board.scene.height);
  beside.after(sheet);
  const canvas = el("canvas");
  let pen;
  try {
    const theme = themeOf(sheet);
    // First to fill it, then to fit the drawings to their places.
    for (const size of [0, 1]) joined(sheet, parts).update(theme, size);
    const [width, height, font] = [sheet.offsetWidth, sheet.offsetHeight, getComputedStyle(sheet).fontFamily];
    pen =
      format === "svg"
        ? new SvgPen(width, height, { font })
        : new CanvasPen(canvas, width, height, { font, density: 2 });
    trace(pen, sheet);
  } finally {
    sheet.remove();
  }
  if (format === "svg") return new Blob([new XMLSerializer().serializeToString(pen.root)], { type: "image/svg+xml" });
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}
