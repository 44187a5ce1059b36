"""A set's images with their boxes, as HTML: the browser has a font for any class name, and Pillow has not."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from yolo_viz.datasets import Audit, Dataset, Finding, LabelledImage
from yolo_viz.datasets.audit import counted
from yolo_viz.datasets.findings import CODES
from yolo_viz.datasets.remembering import remembered
from yolo_viz.datasets.targets import LETTERBOX, Target, image_round_trip
from yolo_viz.errors import InputError
from yolo_viz.io import pictures
from yolo_viz.plots.palette import FAULT, class_colour

THUMBNAIL, LARGE = 400, 800
_MOST_DRAWN = 500
_MOST_NAMED = 8  # with more boxes than this, a name shows only under the pointer
_CODES_LISTED = 3

# Not the board's `yv-` prefix: its style sheet stays in the page after a page switch.
STYLE = f"""
.yvs-card {{ margin: 0; font-size: 13px; line-height: 1.35; overflow-wrap: anywhere }}
.yvs-card figcaption {{ margin-top: 4px }}
.yvs-card b {{ font-weight: 600 }}
.yvs-stage {{ display: flex; align-items: center; justify-content: center; aspect-ratio: 4 / 3;
  container-type: size; background: rgba(128, 128, 128, .1); border-radius: 6px; overflow: hidden }}
.yvs-pair {{ display: grid; grid-template-columns: 1fr 1fr; gap: 16px;
  max-width: max(600px, 2.67 * (100vh - 420px)) }}
.yvs-frame {{ position: relative; flex: none; background: {LETTERBOX} }}
.yvs-frame > * {{ position: absolute; box-sizing: border-box }}
.yvs-frame > img {{ max-width: none; margin: 0 }}
.yvs-grid {{ inset: 0; background-image: linear-gradient(90deg, #0005 1px, transparent 1px),
  linear-gradient(#0005 1px, transparent 1px) }}
.yvs-box {{ border: 2px solid var(--c); min-width: 5px; min-height: 5px }}
.yvs-box > span {{ position: absolute; left: -2px; bottom: 100%; padding: 0 3px; font-size: 11px;
  line-height: 14px; white-space: nowrap; color: #fff; background: color-mix(in srgb, var(--c) 78%, #000) }}
.yvs-box.yvs-top > span {{ bottom: auto; top: 0; left: 0 }}
.yvs-box.yvs-right > span {{ left: auto; right: -2px }}
.yvs-box.yvs-quiet:not(:hover) > span {{ display: none }}
.yvs-box.yvs-fault {{ border-width: 3px; min-width: 9px; min-height: 9px; box-shadow: 0 0 0 1px #fff }}
.yvs-box.yvs-lost {{ border-style: dashed }}
.yvs-dot {{ width: 6px; height: 6px; margin: -3px; border-radius: 50%; background: var(--c);
  box-shadow: 0 0 0 1px #fff }}
.yvs-mark {{ display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 50%;
  border: 2px solid {FAULT}; box-sizing: border-box }}
.yvs-mark.yvs-fault {{ background: {FAULT} }}
"""


def marked_image(audit: Audit, index: int, side: int = THUMBNAIL) -> str:
    """The image with its usable boxes in their classes' colours, and its findings in red."""
    dataset = audit.dataset
    image, findings = dataset.image(index), audit.of_image(index)
    size = (image.width, image.height)
    codes = [code for code in CODES if any(finding.code == code for finding in findings)]
    layers = [_photo(dataset, index, side, (0, 0, *size), size)]
    if "cell-collision" in codes:
        layers.append(_grid(audit.grid))
    lost = audit.lost[dataset.starts[index] : dataset.starts[index + 1]] & ("cell-collision" in codes)
    layers += _labels(dataset, image.boxes[~lost], image.classes[~lost], size, named=not findings)
    layers += _marks(findings, size)
    notes = " ".join(f"{code_mark(code)}{code}" for code in codes[:_CODES_LISTED])
    caption = f"<b>{escape(image.key)}</b><br>{notes or counted(len(image.boxes), 'box', 'es')}"
    return _card(layers, size, caption)


def round_trip_pair(dataset: Dataset, index: int, target: Target) -> str:
    """The labels, beside the network's input with the boxes decoded back from the target tensor."""
    image = dataset.image(index)
    size, square = (image.width, image.height), (target.side, target.side)
    decoded, kept = image_round_trip(image, target)
    resize = target.fitted(size)
    left = [
        _photo(dataset, index, LARGE, (0, 0, *size), size),
        *_labels(dataset, image.boxes[kept], image.classes[kept], size),
        *_lost(dataset, image, image.boxes, ~kept, size),
    ]
    back, resized = resize.apply(decoded[:, :4]), resize.apply(image.boxes)
    classes = decoded[:, 4].astype(int)
    right = [
        _photo(dataset, index, LARGE, resize.apply((0, 0, *size))[0].tolist(), square),
        _grid(target.cells),
        *_labels(dataset, back, classes, square, named=False),
        *_lost(dataset, image, resized, ~kept, square, named=False),
        *_dots(back, map(class_colour, classes), square),
        *_dots(resized[~kept], [FAULT] * len(kept), square),
    ]
    written = f"<b>Labels:</b> {counted(len(kept), 'box', 'es')}, {image.width}x{image.height} px"
    read = f"<b>Decoded from the target:</b> {counted(len(decoded), 'box', 'es')}, {(~kept).sum():,} lost"
    return f'<div class="yvs-pair">{_card(left, size, written)}{_card(right, square, read)}</div>'


def code_mark(code: str) -> str:
    """A full dot for a fault, and a ring for a notice."""
    return f'<span class="yvs-mark{" yvs-fault" * CODES[code].is_fault}"></span>'


@remembered(300)
def _photo_url(dataset: Dataset, index: int, side: int) -> str:
    return pictures.to_data_url(dataset.open_image(dataset.image(index), side))


def _photo(dataset: Dataset, index: int, side: int, xyxy: Sequence[float], size: tuple[int, int]) -> str:
    try:
        url = _photo_url(dataset, index, side)
    except InputError as error:  # only its header was read before
        return f'<div style="inset:8px;color:#fff">{escape(str(error))}</div>'
    return f'<img src="{url}" alt="{escape(dataset.keys[index])}" style="{_place(xyxy, size)}">'


def _card(layers: list[str], size: tuple[int, int], caption: str) -> str:
    ratio = size[0] / size[1]
    shape = f"width:min(100cqw,{100 * ratio:.2f}cqh);height:min(100cqh,{100 / ratio:.2f}cqw)"
    frame = f'<div class="yvs-stage"><div class="yvs-frame" style="{shape}">{"".join(layers)}</div></div>'
    return f'<figure class="yvs-card">{frame}<figcaption>{caption}</figcaption></figure>'


def _grid(cells: int) -> str:
    return f'<div class="yvs-grid" style="background-size:{100 / cells:.4f}% {100 / cells:.4f}%"></div>'


def _labels(
    dataset: Dataset, boxes: np.ndarray, classes: np.ndarray, size: tuple[int, int], named: bool = True
) -> list[str]:
    kind = "" if named and len(boxes) <= _MOST_NAMED else "yvs-quiet"
    rows = zip(boxes[:_MOST_DRAWN].tolist(), classes.tolist(), strict=False)
    return [_box(xyxy, size, class_colour(index), dataset.classes[index], kind) for xyxy, index in rows]


def _lost(
    dataset: Dataset,
    image: LabelledImage,
    boxes: np.ndarray,
    lost: np.ndarray,
    size: tuple[int, int],
    named: bool = True,
) -> list[str]:
    kind = "yvs-fault yvs-lost" + " yvs-quiet" * int(not named or lost.sum() > _MOST_NAMED)
    rows = zip(boxes[lost][:_MOST_DRAWN].tolist(), image.classes[lost].tolist(), strict=False)
    return [_box(xyxy, size, FAULT, f"lost: {dataset.classes[index]}", kind) for xyxy, index in rows]


def _marks(findings: list[Finding], size: tuple[int, int]) -> list[str]:
    marks = []
    for finding in findings[:_MOST_DRAWN]:
        if finding.xyxy:
            is_lost = finding.code == "cell-collision"
            kind = "yvs-fault" + " yvs-lost" * is_lost + " yvs-quiet" * (len(findings) > _MOST_NAMED)
            text = f"{'lost' if is_lost else finding.code}: {finding.label}"
            corners = np.sort(np.reshape(finding.xyxy, (2, 2)), axis=0).clip(0, size)
            marks.append(_box(corners.ravel().tolist(), size, FAULT, text, kind))
    return marks


def _dots(boxes: np.ndarray, colours: Iterable[str], size: tuple[int, int]) -> list[str]:
    centres = 50 * (boxes[:_MOST_DRAWN, :2] + boxes[:_MOST_DRAWN, 2:]) / size
    return [
        f'<div class="yvs-dot" style="--c:{colour};left:{x:.2f}%;top:{y:.2f}%"></div>'
        for (x, y), colour in zip(centres.tolist(), colours, strict=False)
    ]


def _box(xyxy: Sequence[float], size: tuple[int, int], colour: str, text: str, kind: str) -> str:
    kind += " yvs-top" * (xyxy[1] < 0.08 * size[1]) + " yvs-right" * (xyxy[0] + xyxy[2] > 1.2 * size[0])
    style = f"--c:{colour};{_place(xyxy, size)}"
    return f'<div class="yvs-box {kind}" style="{style}"><span>{escape(text[:60])}</span></div>'


def _place(xyxy: Sequence[float], size: tuple[int, int]) -> str:
    x0, y0, x1, y1 = (100 * value / side for value, side in zip(xyxy, size * 2, strict=True))
    return f"left:{x0:.2f}%;top:{y0:.2f}%;width:{x1 - x0:.2f}%;height:{y1 - y0:.2f}%"
