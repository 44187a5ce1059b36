// Terms of art, explained where they stand: a click or a touch opens the meaning.

import { button, el, popUp } from "./dom.js";

export const glossaryOf = (board) => ({ ...board.catalogue.glossary, ...board.family.glossary });

// A button that looks like `text`. `meaning` gives what it opens.
export function explainer(text, meaning, properties = {}) {
  const opener = button(text, null, { className: "yv-explained", ...properties });
  opener.onclick = () => {
    const note = el(".yv-popover.yv-meaning", { popover: "auto", role: "note" }, meaning());
    note.ontoggle = ({ newState }) => newState === "closed" && note.remove();
    opener.closest("dialog, .yv").append(note);
    popUp(note, opener);
  };
  return opener;
}

export const hint = (label, meaning) =>
  explainer("?", meaning, { className: "yv-hint", "aria-label": `About ${label}` });

// `text` with the first use of each term made an explainer. A single letter is a term only in `backticks`.
export function explained(board, text) {
  const glossary = glossaryOf(board);
  const words = Object.keys(glossary)
    .filter((word) => word.length > 1)
    .sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[^\p{L}\p{N}_ -]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`));
  const seen = new Set();
  return text
    .split(new RegExp(`(\`[^\`]+\`|(?<![\\p{L}_])(?:${words.join("|")})(?![\\p{L}_]))`, "u"))
    .map((part, index) => {
      if (index % 2 === 0) return part;
      const word = part.replaceAll("`", "");
      const shown = word === part ? word : el("code", {}, word);
      return Object.hasOwn(glossary, word) && !seen.has(word) && seen.add(word)
        ? explainer(shown, () => glossary[word])
        : shown;
    });
}
