// Opening and saving: scene files, photos, predictions, tensors, reports, links and slides.

import { el } from "./dom.js";
import { linkOf, showInAddress } from "./memory.js";
import { openInChosenLayout } from "./prediction_layout.js";
import { slide } from "./slides.js";
import { pause } from "./transport.js";

const PATIENCE_MS = 3000;

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// One field a line, as Python writes it. It needs no server, so a scene can always be saved.
function sceneFile(scene) {
  const fields = Object.entries(scene).filter(([, value]) => value !== undefined);
  const lines = fields.map(([name, value]) => `  ${JSON.stringify(name)}: ${JSON.stringify(value)}`);
  return new Blob([`{\n${lines.join(",\n")}\n}\n`], { type: "application/json" });
}

export function fileActions(board, root) {
  // `send` gives the server's response to a file, or null. `opened` takes what it holds.
  function picker(
    action,
    label,
    accept,
    opened,
    send = (file) => board.perform(action, { file_name: file.name }, file),
  ) {
    const input = el("input", { type: "file", accept, hidden: true, "aria-label": label, "data-opens": action });
    input.onchange = async () => {
      const [[file], { fileBytes }] = [input.files, board.catalogue.limits];
      if (file.size > fileBytes)
        board.tell(`${file.name}: larger than the limit of ${fileBytes / 2 ** 20} MB`, "error");
      else {
        const response = await send(file);
        if (response) opened(await response.json(), file.name);
      }
      input.value = "";
    };
    root.append(input);
    return () => input.click();
  }

  function takePhoto({ scene, notices }, name) {
    board.take({ scene, notices });
    board.source = name;
    if (board.scene.boxes.length && !notices.length)
      board.tell("Your boxes are kept, stretched to this photo.", "note", ["Clear boxes", () => board.clearBoxes()]);
  }

  // What is saved or shared must be of the scene as it is now. `otherwise` says why it cannot be.
  async function caughtUp(otherwise) {
    board.play(false);
    const isAway = async () => {
      do await pause(PATIENCE_MS);
      while (board.frames.reachable && !board.settled);
    };
    await Promise.race([board.frames.finished, isAway()]);
    if (!board.settled)
      board.tell(`The maps have not caught up with the scene, so ${otherwise}.`, "error", ["Save scene", saveScene]);
    return board.settled;
  }

  // A large prediction travels packed. The server spells it out if it can be reached; packed, it opens as well.
  async function saveScene() {
    const isPacked = typeof board.scene.prediction === "string";
    const response = isPacked && board.frames.reachable && (await board.perform("save-scene"));
    download("scene.json", response ? await response.blob() : sceneFile(board.scene));
  }

  const save = (action, name) => async () => {
    const response = await board.perform(action);
    if (response) download(name, await response.blob());
  };
  const saveSlide = (format) => async () => {
    if (await caughtUp("a slide would be wrong"))
      download(`${board.scene.loss}.${format}`, await slide(board, root, format));
  };

  async function copyLink() {
    if (!(await caughtUp("there is no link yet"))) return;
    const link = linkOf(board);
    showInAddress(link ?? "");
    if (!link) {
      const why = board.scene.picture ? "A link cannot hold a photo." : "This scene is too large for a link.";
      return board.tell(`${why} Share the scene file instead.`, "note", ["Save scene", saveScene]);
    }
    try {
      await navigator.clipboard.writeText(location.href);
      board.tell("Link copied. It holds this whole scene and view.");
    } catch {
      board.tell("Copy the address from the browser's bar: it holds this whole scene and view."); // plain HTTP has no clipboard
    }
  }

  const takeScene = ({ scene }, source) => board.open({ scene, view: {}, source, follow: 0 });

  return {
    openScene: picker("open-scene", "Scene file", ".json", takeScene),
    openPhoto: picker("open-photo", "Photo", "image/*", takePhoto),
    openPrediction: picker(
      "open-prediction",
      "Prediction file",
      ".npy,.npz",
      (reply) => board.take(reply),
      (file) => openInChosenLayout(board, root, file),
    ),
    saveScene,
    saveTensors: save("tensors", "tensors.npz"),
    saveReport: save("report", "report.html"),
    saveSvg: saveSlide("svg"),
    savePng: saveSlide("png"),
    copyLink,
  };
}
