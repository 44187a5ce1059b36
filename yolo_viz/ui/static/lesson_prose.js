// Builds a lesson's text from the server's tree of elements. No markup is ever parsed here.

const MATHML = "http://www.w3.org/1998/Math/MathML";
const PICTURES = new URL("../../lesson-pictures/", import.meta.url);
const pictures = new Map(); // a card is rebuilt at each move of a drag, and a new <img> would flicker

export const built = (tree = [], inMaths = false) =>
  tree.map((node) => (typeof node === "string" ? node : element(node, inMaths || node.tag === "math")));

function element({ tag, attributes, children }, inMaths) {
  if (tag === "img") return picture(attributes);
  const made = inMaths ? document.createElementNS(MATHML, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  if (tag === "a") Object.assign(made, { target: "_blank", rel: "noopener noreferrer" });
  made.append(...built(children, inMaths));
  return made;
}

function picture({ src, alt }) {
  if (!pictures.has(src)) pictures.set(src, Object.assign(new Image(), { src: PICTURES.href + src }));
  return Object.assign(pictures.get(src).cloneNode(), { alt });
}
