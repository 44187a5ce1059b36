// One map, large, as a Plotly figure. Plotly is 5 MB, so it loads on first use.

import { themeOf } from "./colours.js";
import { button, el } from "./dom.js";
import { explained } from "./glossary.js";
import { PLOTLY } from "./transport.js";

let plotly;
const loadPlotly = () =>
  (plotly ??= new Promise((onload, fail) => {
    const onerror = () => fail((plotly = undefined));
    document.head.append(el("script", { src: PLOTLY, onload, onerror }));
  }));

export async function openLarge(board, panel, beside) {
  const theme = themeOf(beside);
  const chart = el(".yv-chart", {}, "Loading Plotly…");
  const heading = el(
    ".yv-bar",
    {},
    el("span", {}, explained(board, panel.note)),
    el(".yv-gap"),
    button("Close", () => dialog.close()),
  );
  const dialog = el("dialog.yv-dialog", { "aria-label": panel.title }, heading, chart);
  dialog.onclose = () => {
    window.Plotly?.purge(chart);
    dialog.remove();
  };
  beside.closest(".yv").append(dialog);
  dialog.showModal();
  const asked = board.perform("figure", { view: { ...board.view, map: panel.name }, ink: theme.ink });
  const [response] = await Promise.all([asked, loadPlotly()]).catch(() => []);
  if (!response) return dialog.close();
  const { data, layout } = await response.json();
  chart.replaceChildren();
  const fitted = {
    ...layout,
    height: chart.clientHeight,
    paper_bgcolor: theme.paper,
    font: { color: theme.ink, size: 15 },
  };
  if (dialog.open) window.Plotly.newPlot(chart, data, fitted, { responsive: true, displaylogo: false });
}
