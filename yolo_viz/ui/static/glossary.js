// Terms of art, explained where they stand: a click or a touch opens the meaning.

import { button, el, popUp, prose } from "./dom.js";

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

const patterns = new WeakMap(); // by family

// Finds `code`, and each term that stands as a word. A single letter is a term only as code.
function patternOf(board) {
  if (!patterns.has(board.family)) {
    const words = Object.keys(glossaryOf(board))
      .filter((word) => /[^a-z]|../i.test(word))
      .sort((a, b) => b.length - a.length)
      .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    patterns.set(board.family, new RegExp(`(\`[^\`]+\`|(?<![\\p{L}_])(?:${words.join("|")})(?![\\p{L}_]))`, "u"));
  }
  return patterns.get(board.family);
}

// `text` with the first use of each term made an explainer.
export function explained(board, text) {
  const [glossary, seen] = [glossaryOf(board), new Set()];
  return text.split(patternOf(board)).map((part, index) => {
    if (index % 2 === 0) return part;
    const word = part.replaceAll("`", "");
    const shown = word === part ? word : el("code", {}, word);
    const isNew = Object.hasOwn(glossary, word) && !seen.has(word);
    seen.add(word);
    return isNew ? explainer(shown, () => prose(glossary[word])) : shown;
  });
}
