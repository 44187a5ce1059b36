// The picture and the maps are drawn with a pen, so the screen, PNG and SVG share one drawing code.
// A style has any of: fill, stroke, width, dash, alpha; and for text size, align, bold.

const FONT = '"Source Sans", system-ui, sans-serif';
const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text, size) {
  ruler.font = `600 ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

export class CanvasPen {
  constructor(canvas, width, height, density = window.devicePixelRatio) {
    const [across, down] = [Math.max(1, Math.floor(width * density)), Math.max(1, Math.floor(height * density))];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    this.context = canvas.getContext("2d", { alpha: false });
    this.context.reset();
    this.context.scale(density, density);
    this.context.textBaseline = "middle";
  }

  rect(x, y, w, h, style) {
    if (style.stroke) return this.path(`M${x} ${y}h${w}v${h}h${-w}z`, style);
    this.#use(style).fillRect(x, y, w, h);
  }

  path(outline, style) {
    const [context, path] = [this.#use(style), new Path2D(outline)];
    if (style.fill) context.fill(path);
    if (!style.stroke) return;
    Object.assign(context, { strokeStyle: style.stroke, lineWidth: style.width ?? 1 });
    context.setLineDash(style.dash ?? []);
    context.stroke(path);
  }

  text(text, x, y, style) {
    const font = `${style.bold ? 600 : 400} ${style.size}px ${FONT}`;
    if (font !== this.font) this.context.font = this.font = font;
    this.context.textAlign = style.align ?? "left";
    this.#use(style).fillText(text, x, y);
  }

  image(image, w, h) {
    this.#use({}).drawImage(image, 0, 0, w, h);
  }

  within(x, y, w, h, draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.clip(new Path2D(`M0 0h${w}v${h}H0z`));
    draw();
    this.context.restore();
    this.font = null;
  }

  #use({ fill, alpha = 1 }) {
    if (fill) this.context.fillStyle = fill;
    this.context.globalAlpha = alpha;
    return this.context;
  }
}

export class SvgPen {
  constructor(width, height) {
    this.root = this.parent = this.#node("svg", {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": FONT,
    });
  }

  rect(x, y, w, h, style) {
    this.path(`M${x} ${y}h${w}v${h}h${-w}z`, style);
  }

  path(d, { fill = "none", stroke, width, dash, alpha }) {
    this.#node("path", { d, fill, stroke, "stroke-width": width, "stroke-dasharray": dash?.join(" "), opacity: alpha });
  }

  text(text, x, y, { fill, size, align, bold, length }) {
    const anchor = { center: "middle", right: "end" }[align];
    const attributes = {
      x,
      y,
      dy: "0.35em",
      fill,
      "font-size": size,
      "font-weight": bold ? 600 : undefined,
      "text-anchor": anchor,
    };
    // Whoever opens the file may lack the font that the text was measured in.
    if (length) Object.assign(attributes, { textLength: length, lengthAdjust: "spacingAndGlyphs" });
    this.#node("text", attributes).textContent = text;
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
    for (const [key, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(key, value);
    this.parent?.append(node);
    return node;
  }
}
