// The picture and the maps on one sheet, as SVG or PNG.

import { mix } from "./colours.js";
import { range } from "./dom.js";
import { brief, drawHeatmap, scaleColours } from "./heatmap.js";
import { spanOf } from "./maps.js";
import { CanvasPen, SvgPen, textWidth } from "./pens.js";
import { drawPicture } from "./picture.js";

const [MAP, HEADING, GAP, TOP, PICTURE] = [266, 30, 18, 64, 720];

export async function slide(board, theme, format) {
  const { scene, frame } = board;
  const pictureW = Math.min(PICTURE, (PICTURE * scene.width) / scene.height);
  const pictureH = (pictureW * scene.height) / scene.width;
  const width = Math.ceil(pictureW + 2 * GAP + Math.max(...frame.rows.map(spanOf)) * (MAP + GAP));
  const height = Math.ceil(TOP + Math.max(pictureH + HEADING + GAP, frame.rows.length * (HEADING + MAP + GAP)));
  const canvas = document.createElement("canvas");
  const pen = format === "svg" ? new SvgPen(width, height) : new CanvasPen(canvas, width, height, 2);

  pen.rect(0, 0, width, height, { fill: theme.paper });
  const terms = Object.entries(frame.terms ?? {}).map(([name, value]) => `${name} ${value.toFixed(3)}`);
  if (terms.length)
    pen.text(
      `${scene.loss}: total ${frame.total.toFixed(3)} = ${terms.join(" + ")}${board.isV1 ? "" : `; maps at stride ${scene.strides[board.view.scale]}`}`,
      GAP,
      TOP / 2,
      { fill: theme.ink, size: 24, bold: true },
    );
  pen.within(GAP, TOP + HEADING, pictureW, pictureH, () =>
    drawPicture(pen, board, theme, pictureW, board.photo, { pointer: false, large: true }),
  );
  frame.rows.forEach((row, down) => {
    let x = pictureW + 2 * GAP;
    const y = TOP + down * (HEADING + MAP + GAP);
    for (const item of row.items) {
      const itemW = (item.span ?? 1) * (MAP + GAP) - GAP;
      const title =
        board.view.mode === "compare" && item.values ? `${row.title.split(" ")[0]} ${item.title}` : item.title;
      pen.within(x, y, itemW, HEADING + MAP, () =>
        item.values ? drawPanel(pen, board, item, title, theme) : drawTable(pen, item, theme),
      );
      x += itemW + GAP;
    }
  });
  if (format === "svg") return new Blob([new XMLSerializer().serializeToString(pen.root)], { type: "image/svg+xml" });
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

function drawPanel(pen, board, panel, title, theme) {
  const middle = HEADING / 2;
  pen.text(`${title} ${panel.total?.toFixed(3) ?? ""}`, 0, middle, { fill: theme.ink, size: 16, bold: true });
  const colours = scaleColours(board, panel, theme);
  const barLeft = MAP - 30 - textWidth(brief(panel.high), 12) - 4;
  for (const step of range(10)) {
    const along = (step / 10) * (colours.length - 1);
    pen.rect(barLeft + 3 * step, middle - 4, 3, 8, {
      fill: mix(colours[Math.floor(along)], colours[Math.floor(along) + 1], along % 1),
    });
  }
  pen.text(brief(panel.low), barLeft - 3, middle, { fill: theme.faint, size: 12, align: "right" });
  pen.text(brief(panel.high), MAP, middle, { fill: theme.faint, size: 12, align: "right" });
  pen.within(0, HEADING, MAP, MAP, () => drawHeatmap(pen, board, panel, theme, MAP, MAP));
}

function drawTable(pen, { header, rows }, theme) {
  let x = 0;
  header.forEach((_, column) => {
    const texts = [header, ...rows].map((row) => row[column]);
    texts.forEach((text, line) =>
      pen.text(text, x, HEADING / 2 + line * 32, { fill: theme.ink, size: 16, bold: line === 0 }),
    );
    x += Math.max(...texts.map((text) => textWidth(text, 16))) + GAP;
  });
}
