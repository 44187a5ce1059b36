// What the board is, for someone who has just arrived, and its files.

import { button, el, menu, region } from "./dom.js";
import { explained } from "./glossary.js";
import { presentButton, saveMenu } from "./toolbars.js";

export function headerPart(board, files, startLessons) {
  const signature = () => [board.scene.loss, board.source, Boolean(board.scene.picture), board.mode.heading];
  return region("header.yv-bar.yv-header", {}, signature, () => [
    el("h1", {}, board.mode.heading ?? `The ${board.family.title} loss, live`),
    board.source
      ? el("p.yv-purpose", {}, "Showing ", el("b", {}, board.source))
      : el("p.yv-purpose.yv-quiet", {}, "Drag a box, and see what training would charge a detector for."),
    el("p.yv-whose", {}, explained(board, board.family.variants[board.scene.loss].about)),
    button("Start with lesson 1", startLessons, { className: "yv-primary" }),
    el(".yv-gap"),
    el(
      ".yv-bar.yv-files",
      { role: "toolbar", "aria-label": "Files" },
      menu("Open", [
        [files.openScene, "Scene file…"],
        [files.openPhoto, "Photo…"],
        [files.openPrediction, "Prediction (.npy, .npz)…"],
        board.scene.picture && [() => board.change({ picture: undefined }), "Remove the photo"],
      ]),
      saveMenu(files),
      button("Copy link", files.copyLink, { className: "yv-flat" }),
      presentButton(board),
    ),
  ]);
}

// Whose code this is, and how to read the maps.
export function aboutPart(board) {
  const build = () => {
    const { variants, slot } = board.family;
    const strips = board.grid.boxes > 1 ? ` A cell has one strip for each ${slot}.` : "";
    return [
      el(
        "p",
        {},
        explained(board, board.view.mode === "maps" ? variants[board.scene.loss].about : `${board.mode.about}.`),
      ),
      el(
        "p.yv-quiet",
        {},
        `Each map is the picture's grid.${strips} Blank is zero. Click a cell for its arithmetic, a title for its meaning.`,
      ),
    ];
  };
  return region(".yv-about", {}, () => [board.scene.loss, board.view.mode, board.grid.boxes], build);
}
