"""Each suspect beside what the model saw, as HTML: for the page, a notebook and a report."""

from collections.abc import Sequence
from html import escape

import numpy as np

from yolo_viz.datasets.figures import audit_report
from yolo_viz.datasets.figures.dataset_pictures import LARGE, label_outlines, photo_of
from yolo_viz.detection.overlaps import intersections
from yolo_viz.plots.boxed_picture import Outline, boxed_picture
from yolo_viz.plots.palette import FAULT, class_colour
from yolo_viz.review.predictions import SCORE
from yolo_viz.review.ranking import CAVEAT, Review, Suspect

REPORT_MARK = b".yvs-suspects {"
STYLE = """
.yvs-suspects { display: grid; gap: 16px 32px;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 480px), 1fr)) }
.yvs-suspect p { margin: 0 0 4px; font-size: 14px; line-height: 1.35; overflow-wrap: anywhere }
.yvs-suspect .yvs-pair { gap: 6px; max-width: none }
.yvs-suspect .yvs-frame { overflow: hidden }
"""
_MOST_REPORTED = 100
_CONTEXT = 5  # times the suspect's size: a small one is shown closer
_FAINTEST_SHOWN = 0.3  # of the picture's best score


def suspect_card(suspect: Suspect) -> str:
    """It needs this STYLE and the audit's."""
    review, finding, (_, was, now, _) = suspect.review, suspect.finding, suspect.suggestion
    dataset, index = review.dataset, review.dataset.index_of[finding.image]
    labels = label_outlines(dataset, index, named=False)
    if was and finding.box is not None:
        labels[finding.box] = Outline(was.xyxy, f"{finding.number} {was.label}", FAULT, "bold")
    found = review.predictions.of_image(index)
    seen = [
        Outline(xyxy, f"{dataset.classes[int(own)]} {score:.2f}", class_colour(int(own)), named=False)
        for *xyxy, score, own in found[found[:, SCORE] >= _FAINTEST_SHOWN * found[0, SCORE]].tolist()
    ]
    if now:
        seen.append(Outline(now.xyxy, now.label, class_colour(dataset.classes.index(now.label)), "dashed"))

    window = _window(np.array([box.xyxy for box in (was, now) if box]), dataset.sizes[index])
    corner, (width, height) = np.tile(window[:2], 2), (window[2:] - window[:2]).tolist()
    photo = photo_of(dataset, index, LARGE)._replace(xyxy=([0, 0, *dataset.sizes[index]] - corner).tolist())

    def half(outlines: list[Outline], caption: str) -> str:
        shown = (one for one in outlines if intersections(np.array([one.xyxy]), window[None]).any())
        moved = [one._replace(xyxy=(one.xyxy - corner).tolist()) for one in shown]
        return boxed_picture(photo, (width, height), moved, caption)

    title = f"<b>{suspect.rank}. {finding.code}</b> {suspect.score:.2f} · {escape(finding.image)}"
    right = f"<b>Model-labelled:</b> {escape(_proposal(suspect))}"
    pair = half(labels, f"<b>Labelled:</b> {escape(was.label) if was else 'no box'}") + half(seen, right)
    words = f'<p title="{escape(finding.cause)}">{title}</p>'
    return f'<div class="yvs-suspect">{words}<div class="yvs-pair">{pair}</div></div>'


def suspects_html(suspects: Sequence[Suspect]) -> str:
    cards = "".join(map(suspect_card, suspects))
    return f'<style>{STYLE}{audit_report.STYLE}</style><div class="yvs-suspects">{cards}</div>'


def review_html(review: Review, most: int) -> str:
    first = f" These are the first {most}." * (len(review.suspects) > most)
    words = f"<b>{escape(review.headline)}.</b>{first}<br>{escape(review.basis)}<br>{CAVEAT}"
    return f"<p>{words}</p>{suspects_html(review.suspects[:most])}"


def review_report(review: Review) -> str:
    title = f"Review of {escape(review.dataset.source.name)}"
    head = f'<meta charset="utf-8"><title>{title}</title><style>{audit_report.PAGE_STYLE}</style>'
    body = f"<h1>{title}</h1>{review_html(review, _MOST_REPORTED)}"
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>\n'


def _proposal(suspect: Suspect) -> str:
    _, was, now, _ = suspect.suggestion
    if not now:
        return "remove the box"
    if not was:
        return f"add {now.label}"
    edits = [f"change to {now.label}"] * (now.label != was.label) + ["move the edges"] * (
        now.xyxy != was.xyxy
    )
    return " and ".join(edits)


def _window(boxes: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The part of the picture to show, in whole pixels. Over four times closer, it would blur."""
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    reach = max(_CONTEXT * (high - low).max(), size.max() / 4)
    sides = np.ceil(np.minimum([reach, 0.75 * reach], size)).astype(int)
    corner = np.rint((low + high - sides) / 2).clip(0, size - sides).astype(int)
    return np.concatenate([corner, corner + sides])
