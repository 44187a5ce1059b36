import js from "@eslint/js";
import globals from "globals";

// The board's files from the first release are not linted.
const FIRST_RELEASE =
  "colours,dom,editor,files,forms,heatmap,inspector,large,layout,lesson,main,maps,memory,pens,picture,slides,state,toolbars,transport";

export default [
  { ignores: [`yolo_viz/ui/static/{${FIRST_RELEASE}}.js`] },
  { ...js.configs.recommended, languageOptions: { globals: globals.browser } },
];
