// A slide: the screen's own stage, laid out once more at a projector's width and traced as SVG or PNG.

import { themeOf } from "./colours.js";
import { el } from "./dom.js";
import { CanvasPen, SvgPen } from "./pens.js";
import { captionPart, stageParts } from "./stage.js";
import { trace } from "./tracing.js";

export async function slide(board, beside, format) {
  const still = board.stilled();
  const [caption, stage] = [captionPart(still), stageParts(still)];
  const sheet = el(".yv.yv-slide", { inert: true }, caption.element, stage.element);
  sheet.style.setProperty("--aspect", board.scene.width / board.scene.height);
  beside.after(sheet);
  const canvas = el("canvas");
  let pen;
  try {
    const theme = themeOf(sheet);
    caption.update();
    for (const size of [0, 1]) stage.update(theme, size); // first to fill it, then to fit the drawings to their places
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
