// Opening and saving: scene files, photos, predictions, tensors, reports, links and slides.

import { themeOf } from "./colours.js";
import { el } from "./dom.js";
import { linkOf, showInAddress } from "./memory.js";
import { slide } from "./slides.js";

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function fileActions(board, root) {
  function picker(action, label, accept) {
    const input = el("input", { type: "file", accept, hidden: true, "aria-label": label, "data-opens": action });
    input.onchange = async () => {
      const [file] = input.files;
      const megabytes = board.catalogue.limits.fileBytes / 2 ** 20;
      if (file.size > board.catalogue.limits.fileBytes)
        board.tell(`${file.name}: larger than the limit of ${megabytes} MB`, "error");
      else {
        const response = await board.perform(action, { file_name: file.name }, file);
        if (response) board.adopt({ scene: await response.json(), view: action === "open-scene" ? {} : board.view });
      }
      input.value = "";
    };
    root.append(input);
    return () => input.click();
  }

  const save = (action, name) => async () => {
    const response = await board.perform(action);
    if (response) download(name, await response.blob());
  };
  const saveSlide = (format) => async () =>
    board.frame && download(`${board.scene.loss}.${format}`, await slide(board, themeOf(root), format));

  async function copyLink() {
    board.play(false);
    await board.frames.finished;
    const link = linkOf(board);
    showInAddress(link ?? "");
    if (!link) {
      const why = board.scene.picture ? "A link cannot hold a photo." : "This scene is too large for a link.";
      return board.tell(`${why} Share the scene file instead.`, "note", ["Save scene", actions.saveScene]);
    }
    try {
      await navigator.clipboard.writeText(location.href);
      board.tell("Link copied. It holds this whole scene and view.");
    } catch {
      board.tell("Copy the address from the browser's bar: it holds this whole scene and view."); // plain HTTP has no clipboard
    }
  }

  const actions = {
    openScene: picker("open-scene", "Scene file", ".json"),
    openPhoto: picker("open-photo", "Photo", "image/*"),
    openPrediction: picker("open-prediction", "Prediction file", ".npy,.npz"),
    saveScene: save("save-scene", "scene.json"),
    saveTensors: save("tensors", "tensors.npz"),
    saveReport: save("report", "report.html"),
    saveSvg: saveSlide("svg"),
    savePng: saveSlide("png"),
    copyLink,
  };
  return actions;
}
