// The picture and the maps are drawn with a pen, so the screen, PNG and SVG share one drawing code.
// A style has any of: fill, stroke, width, dash, alpha; and for text size, align, bold, font, upwards.

const SCREEN_FONT = '"Source Sans", system-ui, sans-serif';
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

// XML cannot hold these, and a canvas would draw each as a box.
const printable = (text) => String(text).replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ");

class Pen {
  constructor(font = SCREEN_FONT) {
    this.font = font;
  }

  fontOf({ size, bold, font = this.font }) {
    return `${bold ? 600 : 400} ${size}px ${font}`;
  }

  widthOf(text, style) {
    ruler.font = this.fontOf(style);
    return ruler.measureText(printable(text)).width;
  }
}

const outline = (x, y, w, h) => `M${x} ${y}h${w}v${h}h${-w}z`;

export class CanvasPen extends Pen {
  #font;

  constructor(canvas, width, height, { density = window.devicePixelRatio, font } = {}) {
    super(font);
    const [across, down] = [Math.max(1, Math.floor(width * density)), Math.max(1, Math.floor(height * density))];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    this.context = canvas.getContext("2d", { alpha: false });
    this.context.reset();
    this.context.scale(density, density);
  }

  rect(x, y, w, h, style) {
    if (style.stroke) return this.path(outline(x, y, w, h), style);
    this.#use(style).fillRect(x, y, w, h);
  }

  path(d, style) {
    const [context, path] = [this.#use(style), new Path2D(d)];
    if (style.fill) context.fill(path);
    if (!style.stroke) return;
    Object.assign(context, { strokeStyle: style.stroke, lineWidth: style.width ?? 1 });
    context.setLineDash(style.dash ?? []);
    context.stroke(path);
  }

  // `y` is the middle of the line.
  text(text, x, y, style) {
    const [context, font] = [this.#use(style), this.fontOf(style)];
    if (font !== this.#font) context.font = this.#font = font;
    context.textAlign = style.align ?? "left";
    if (!style.upwards) return context.fillText(printable(text), x, y + 0.35 * style.size);
    context.save();
    context.transform(0, -1, 1, 0, x, y);
    context.fillText(printable(text), 0, 0.35 * style.size);
    context.restore();
  }

  image(image, w, h) {
    this.#use({}).drawImage(image, 0, 0, w, h);
  }

  within(x, y, w, h, draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.clip(new Path2D(outline(0, 0, w, h)));
    draw();
    this.context.restore();
    this.#font = null;
  }

  #use({ fill, alpha }) {
    if (fill) this.context.fillStyle = fill;
    this.context.globalAlpha = alpha ?? 1;
    return this.context;
  }
}

export class SvgPen extends Pen {
  constructor(width, height, { font } = {}) {
    super(font);
    const viewBox = `0 0 ${width} ${height}`;
    this.root = this.parent = this.#node("svg", { width, height, viewBox, "font-family": this.font });
  }

  rect(x, y, w, h, style) {
    this.path(outline(x, y, w, h), style);
  }

  path(d, { fill = "none", stroke, width, dash, alpha }) {
    this.#node("path", { d, fill, stroke, "stroke-width": width, "stroke-dasharray": dash?.join(" "), opacity: alpha });
  }

  text(text, x, y, style) {
    this.#node("text", {
      x,
      y: y + 0.35 * style.size,
      fill: style.fill,
      opacity: style.alpha,
      "font-size": style.size,
      "font-family": style.font,
      "font-weight": style.bold ? 600 : undefined,
      "text-anchor": { center: "middle", right: "end" }[style.align],
      transform: style.upwards ? `rotate(-90 ${x} ${y})` : undefined,
      // Whoever opens the file may lack the font that the text was measured in.
      textLength: this.widthOf(text, style).toFixed(1),
      lengthAdjust: "spacingAndGlyphs",
    }).textContent = printable(text);
  }

  image(image, width, height) {
    this.#node("image", { href: image.src, width, height, preserveAspectRatio: "none" });
  }

  within(x, y, width, height, draw) {
    const outer = this.parent;
    this.parent = this.#node("svg", { x, y, width, height });
    draw();
    this.parent = outer;
  }

  #node(name, attributes) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes))
      if (value !== undefined && value !== null) node.setAttribute(key, value);
    this.parent?.append(node);
    return node;
  }
}

// Draws on a canvas of the page, and leaves the drawing there for a slide to repeat with its own pen.
// It is drawn off the page first: on the page, each change of font makes the browser lay everything out again.
export function paint(canvas, width, height, drawing) {
  const sheet = (canvas.sheet ??= new OffscreenCanvas(1, 1));
  canvas.drawing = drawing;
  drawing(new CanvasPen(sheet, width, height));
  if (canvas.width !== sheet.width || canvas.height !== sheet.height)
    Object.assign(canvas, { width: sheet.width, height: sheet.height });
  canvas.getContext("bitmaprenderer", { alpha: false }).transferFromImageBitmap(sheet.transferToImageBitmap());
}
