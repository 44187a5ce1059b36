"""A picture with boxes on it, as HTML: the browser has a font for any class name, and Pillow has not."""

from collections.abc import Sequence
from html import escape
from typing import Literal, NamedTuple

from yolo_viz.plots.palette import FAULT

BARS = "#727272"  # of a letterbox: a grey of 114
MOST_DRAWN = 500

# Not the board's `yv-` prefix: its style sheet stays in the page after a page switch.
STYLE = f"""
.yvs-card {{ margin: 0; font-size: 13px; line-height: 1.35; overflow-wrap: anywhere }}
.yvs-card figcaption {{ margin-top: 4px }}
.yvs-card b {{ font-weight: 600 }}
.yvs-cards {{ display: grid; gap: 12px; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)) }}
.yvs-stage {{ display: flex; align-items: center; justify-content: center; aspect-ratio: 4 / 3;
  container-type: size; background: rgba(128, 128, 128, .1); border-radius: 6px; overflow: hidden }}
.yvs-pair {{ display: grid; grid-template-columns: 1fr 1fr; gap: 16px;
  max-width: max(600px, 2.67 * (100vh - 420px)) }}
.yvs-frame {{ position: relative; flex: none; background: {BARS} }}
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
.yvs-box:is(.yvs-bold, .yvs-dashed) {{ border-width: 3px; min-width: 9px; min-height: 9px;
  box-shadow: 0 0 0 1px #fff }}
.yvs-box.yvs-dashed {{ border-style: dashed }}
.yvs-box.yvs-faint {{ border-width: 1px; opacity: .7 }}
.yvs-box.yvs-dot::after {{ content: ""; position: absolute; left: 50%; top: 50%; width: 6px; height: 6px;
  margin: -3px; border-radius: 50%; background: var(--c); box-shadow: 0 0 0 1px #fff }}
"""


class Outline(NamedTuple):
    xyxy: Sequence[float]
    text: str
    colour: str = FAULT
    line: Literal["plain", "faint", "bold", "dashed"] = "plain"
    named: bool = True  # otherwise its text shows only under the pointer


class Photo(NamedTuple):
    url: str  # "" if it could not be opened
    text: str  # its name, or why it could not
    xyxy: Sequence[float] | None = None  # where it lies, if it does not fill the frame


def boxed_picture(
    photo: Photo,
    size: tuple[int, int],
    outlines: Sequence[Outline],
    caption_html: str,
    cell: tuple[float, float] | None = None,
    centres: bool = False,
) -> str:
    """Later outlines lie on top. `cell` is the width and height of a grid's cells. It needs STYLE."""
    if photo.url:
        place = _place(photo.xyxy or (0, 0, *size), size)
        layers = [f'<img src="{photo.url}" alt="{escape(photo.text)}" style="{place}">']
    else:
        layers = [f'<div style="inset:8px;color:#fff">{escape(photo.text)}</div>']
    if cell:
        wide, high = 100 * cell[0] / size[0], 100 * cell[1] / size[1]
        layers.append(f'<div class="yvs-grid" style="background-size:{wide:.4f}% {high:.4f}%"></div>')
    layers += (_box(outline, size, centres) for outline in outlines[-MOST_DRAWN:])
    ratio = size[0] / size[1]
    shape = f"width:min(100cqw,{100 * ratio:.2f}cqh);height:min(100cqh,{100 / ratio:.2f}cqw)"
    frame = f'<div class="yvs-stage"><div class="yvs-frame" style="{shape}">{"".join(layers)}</div></div>'
    return f'<figure class="yvs-card">{frame}<figcaption>{caption_html}</figcaption></figure>'


def _box(outline: Outline, size: tuple[int, int], has_centre: bool) -> str:
    x0, x1 = sorted(min(max(x, 0), size[0]) for x in outline.xyxy[::2])
    y0, y1 = sorted(min(max(y, 0), size[1]) for y in outline.xyxy[1::2])
    marks = {"quiet": not outline.named, "dot": has_centre, "top": y0 < 0.08 * size[1]}
    marks |= {"right": x0 + x1 > 1.2 * size[0], outline.line: True}
    classes = "".join(f" yvs-{name}" for name, holds in marks.items() if holds)
    style = f"--c:{outline.colour};{_place((x0, y0, x1, y1), size)}"
    return f'<div class="yvs-box{classes}" style="{style}"><span>{escape(outline.text[:60])}</span></div>'


def _place(xyxy: Sequence[float], size: tuple[int, int]) -> str:
    x0, y0, x1, y1 = (100 * value / side for value, side in zip(xyxy, size * 2, strict=True))
    return f"left:{x0:.2f}%;top:{y0:.2f}%;width:{x1 - x0:.2f}%;height:{y1 - y0:.2f}%"
