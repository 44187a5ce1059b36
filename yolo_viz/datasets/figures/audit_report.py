"""An audit as HTML: for the page, for a notebook, and as a report in one file that needs no network."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from yolo_viz import limits
from yolo_viz.datasets import Audit, Dataset, Finding
from yolo_viz.datasets.audit import COLUMNS, table_row
from yolo_viz.datasets.figures import dataset_pictures
from yolo_viz.datasets.figures.dataset_pictures import code_mark, marked_image, singled_out
from yolo_viz.datasets.figures.dataset_plots import dataset_plots
from yolo_viz.datasets.findings import NO_FAULTS
from yolo_viz.plots import boxed_picture, charts

_MOST_ROWS = 500  # of each code
_MOST_PICTURES, _PICTURES_IN_A_NOTEBOOK = 48, 8
_LISTED = ("image", "file", "place", "object", "class", "box", "cause")

REPORT_MARK = b".yvs-card {"  # every report has this near its start
STYLE = f"""{boxed_picture.STYLE}{dataset_pictures.STYLE}{charts.STYLE}
.yvs-table {{ border-collapse: collapse; width: 100%; font-size: 14px; line-height: 1.35 }}
.yvs-table td, .yvs-table th {{ padding: 5px 12px 5px 0; text-align: left; vertical-align: top;
  border-bottom: 1px solid rgba(128, 128, 128, .25) }}
.yvs-summary th {{ white-space: nowrap; font-weight: 600 }}
.yvs-summary td:nth-child(2) {{ text-align: right; font-variant-numeric: tabular-nums }}
"""
PAGE_STYLE = (
    "body { max-width: 1300px; margin: 24px auto; padding: 0 16px; font-family: system-ui, sans-serif }"
)


def summary_table(audit: Audit) -> str:
    """Each code that was found, worst first, with its count and what to do."""
    rows = (
        f'<tr><th scope="row">{code_mark(audit.is_fault(code))}{code}</th><td>{count:,}</td>'
        f"<td>{escape(audit.advice(code))}</td></tr>"
        for code, count in audit.counts.items()
    )
    return f'<table class="yvs-table yvs-summary">{"".join(rows)}</table>'


def telling_images(audit: Audit, count: int) -> str:
    """One image for each kind of finding, first the kinds with a box to point at; then any others."""
    dataset = audit.dataset
    firsts = sorted((next(audit.select([code])) for code in audit.counts), key=lambda one: one.xyxy is None)
    shown = audit.images_with([audit.lost_code])[:1]
    shown += [dataset.index_of[one.image] for one in firsts if one.image in dataset.index_of]
    if len(set(shown)) < count:
        shown += [*audit.images_with(audit.counts)[:count], *range(min(len(dataset.keys), count))]
    return _cards(audit, list(dict.fromkeys(shown))[:count])


def audit_html(audit: Audit) -> str:
    return f"<style>{STYLE}</style>{_overview(audit)}<br>{telling_images(audit, _PICTURES_IN_A_NOTEBOOK)}"


def finding_html(dataset: Dataset, finding: Finding) -> str:
    words = escape(f"{finding.where}: {finding.cause}. {finding.advice}")
    return (
        f'<style>{STYLE}</style><div style="max-width:560px"><p>{code_mark(finding.is_fault)}'
        f"<b>{escape(finding.code)}</b> {words}</p>{singled_out(dataset, finding)}</div>"
    )


def audit_report(audit: Audit) -> str:
    dataset, setup = audit.dataset, audit.setup
    faulty = audit.images_with(audit.counts)
    shown = faulty[:_MOST_PICTURES]
    title = f"Labels of {escape(dataset.source.name)}"
    parts = [f"<h1>{title}</h1>", _overview(audit)]
    if len(dataset.boxes):
        plotted = replace(setup, grid=setup.grid and min(setup.grid, limits.GRID))
        parts.append(f"<h2>Plots</h2>{dataset_plots(dataset, plotted)}")
    if shown:
        parts.append(f"<h2>Images with findings{_part(len(shown), len(faulty))}</h2>{_cards(audit, shown)}")
    for code, count in audit.counts.items():
        rows = [table_row(finding) for finding in itertools.islice(audit.select([code]), _MOST_ROWS)]
        cells = "".join(_row("td", (row[COLUMNS.index(name)] for name in _LISTED)) for row in rows)
        parts.append(f"<h2>{code}{_part(len(rows), count)}</h2>")
        parts.append(f'<table class="yvs-table">{_row("th", _LISTED)}{cells}</table>')
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><style>{STYLE}{PAGE_STYLE}</style>'
        f"<title>{title}</title></head><body>{''.join(parts)}</body></html>\n"
    )


def _overview(audit: Audit) -> str:
    lines = [f"<b>{escape(audit.headline)}.</b>", escape(audit.dataset.description)]
    return f"<p>{'<br>'.join(lines + [NO_FAULTS] * (not audit.faults))}</p>{summary_table(audit)}"


def _cards(audit: Audit, indices: Iterable[int]) -> str:
    return f'<div class="yvs-cards">{"".join(marked_image(audit, index) for index in indices)}</div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _part(shown: int, total: int) -> str:
    return f": the first {shown:,} of {total:,}" if shown < total else ""
