// The board's views. Python decides each one's rows and marks; an entry here adds what only the browser can.
//
//   title, about          its tab. With no title it has none
//   heading               the page's and a slide's, instead of the family's name
//   offered(board)        whether its tab is shown; by default it is
//   controls(board)       a part, {element, update}, that stands above the maps
//   advance(board, by)    takes a step forward or back, and says whether there was one to take
//   draw(pen, board, overlay)   draws over the picture
//   ownBoxes              it shows the predicted boxes in its own way
//   manyLosses            it shows other losses too, so the total says whose it is
//   legend                the picture's key, instead of the family's
//   bare                  its picture is two boxes with no grid

import { DETECT } from "./detect.js";
import { el, region, select } from "./dom.js";

const variantsOf = (board) => Object.entries(board.family.variants).map(([loss, { short }]) => [loss, short]);

function comparedChoice(board) {
  const pair = () => board.view.compared ?? Object.keys(board.family.variants).slice(0, 2);
  const side = (label, index) =>
    select(label, variantsOf(board), pair()[index], (loss) => board.look({ compared: pair().with(index, loss) }));
  const build = () => variantsOf(board).length > 2 && [side("First", 0), el("span", {}, "against"), side("Second", 1)];
  return region(".yv-bar", {}, () => [pair(), board.family.name], build);
}

export const MODES = {
  maps: { title: "Maps", about: "Which predictions learn each object, and what they cost" },
  gradients: { title: "Gradients", about: "The gradient: which way the loss pushes each predicted number" },
  compare: {
    title: "Compare",
    about: "Two versions of this loss, side by side",
    offered: (board) => variantsOf(board).length > 1,
    controls: comparedChoice,
    manyLosses: true,
  },
  detect: DETECT,
  families: {
    title: "Five YOLOs",
    heading: "One scene, five YOLOs",
    about: "Which slots each family of losses trains for these boxes, side by side",
    offered: (board) => board.kind === "main",
    ownBoxes: true,
    manyLosses: true,
    legend: {},
  },
  overlap: { heading: "From IoU to CIoU", bare: true },
};
