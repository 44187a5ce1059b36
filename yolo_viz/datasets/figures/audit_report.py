"""An audit as HTML: its summary for the page, and a whole report in one file that needs no network."""

import itertools
from collections.abc import Iterable
from html import escape

from yolo_viz.datasets import Audit
from yolo_viz.datasets.audit import COLUMNS, table_row
from yolo_viz.datasets.figures import dataset_pictures
from yolo_viz.datasets.figures.dataset_plots import dataset_plots
from yolo_viz.datasets.findings import CODES
from yolo_viz.datasets.targets import Target

_MOST_ROWS = 500  # of each code
_MOST_PICTURES = 48

STYLE = (
    dataset_pictures.STYLE
    + """
.yvs-table { border-collapse: collapse; width: 100%; font-size: 14px; line-height: 1.35 }
.yvs-table td, .yvs-table th { padding: 5px 12px 5px 0; text-align: left; vertical-align: top;
  border-bottom: 1px solid rgba(128, 128, 128, .25) }
.yvs-summary th { white-space: nowrap; font-weight: 600 }
.yvs-summary td:nth-child(2) { text-align: right; font-variant-numeric: tabular-nums }
"""
)
_PAGE_STYLE = """
body { max-width: 1300px; margin: 24px auto; padding: 0 16px; font-family: system-ui, sans-serif }
.pictures, .plots { display: grid; gap: 16px; grid-template-columns: repeat(auto-fill, minmax(280px, 1fr)) }
.plots { grid-template-columns: repeat(auto-fill, minmax(400px, 1fr)) }
"""


def summary_table(audit: Audit) -> str:
    """Each code that was found, worst first, with its count and what to do."""
    rows = (
        f'<tr><th scope="row">{dataset_pictures.code_mark(code)}{code}</th><td>{count:,}</td>'
        f"<td>{escape(CODES[code].advice)}</td></tr>"
        for code, count in audit.counts.items()
    )
    return f'<table class="yvs-table yvs-summary">{"".join(rows)}</table>'


def audit_report(audit: Audit) -> str:
    dataset = audit.dataset
    faulty = audit.images_with(audit.counts)
    shown = faulty[:_MOST_PICTURES]
    title = f"Labels of {escape(dataset.source.name)}"
    parts = [
        f"<h1>{title}</h1>",
        f"<p><b>{escape(audit.headline)}.</b><br>{escape(dataset.description)}</p>",
        summary_table(audit),
    ]
    if len(dataset.boxes):
        parts.append(f'<h2>Plots</h2><div class="plots">{"".join(_plots(audit))}</div>')
    if shown:
        cards = "".join(dataset_pictures.marked_image(audit, index) for index in shown)
        parts.append(f"<h2>Images with findings{_part(len(shown), len(faulty))}</h2>")
        parts.append(f'<div class="pictures">{cards}</div>')
    for code, count in audit.counts.items():
        rows = [table_row(finding)[1:-1] for finding in itertools.islice(audit.select([code]), _MOST_ROWS)]
        table = _row("th", COLUMNS[1:-1]) + "".join(_row("td", row) for row in rows)
        parts.append(f'<h2>{code}{_part(len(rows), count)}</h2><table class="yvs-table">{table}</table>')
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}'
        f"</title><style>{STYLE}{_PAGE_STYLE}</style></head><body>{''.join(parts)}</body></html>\n"
    )


def _plots(audit: Audit) -> Iterable[str]:
    from plotly.io import to_html

    for number, plot in enumerate(dataset_plots(audit.dataset, Target(min(audit.grid, 64)))):
        config = {"displaylogo": False}
        yield to_html(plot, config, full_html=False, include_plotlyjs=number == 0, validate=False)


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _part(shown: int, total: int) -> str:
    return f": the first {shown:,} of {total:,}" if shown < total else ""
