"""Small charts as plain HTML, which a browser shows at once and a report holds with no script.

Marks are one SVG image, stretched over the plot. Text stays HTML, so it keeps its size and the page's ink.
"""

import base64
import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

STYLE = """
.yvs-charts { display: grid; gap: 20px 28px;
  grid-template-columns: repeat(auto-fit, minmax(max(min(340px, 100%), 30%), 1fr)) }
.yvs-chart { margin: 0; font-size: 12px; line-height: 16px; min-width: 0; font-variant-numeric: tabular-nums }
.yvs-chart h4 { margin: 0; padding: 0; font-size: 15px; line-height: 22px; font-weight: 600 }
.yvs-chart figcaption { display: flex; flex-wrap: wrap; gap: 2px 14px }
.yvs-chart figcaption i { display: inline-block; width: 9px; height: 9px; margin-right: 5px;
  border-radius: 50% }
.yvs-area { position: relative; height: clamp(190px, 13vw, 260px); margin: 28px 16px 42px 46px }
.yvs-tall .yvs-area { height: max(300px, 45vh) }
.yvs-area > * { position: absolute; white-space: nowrap }
.yvs-area > img { left: -1%; top: -1%; width: 102%; height: 102%; max-width: none; margin: 0 }
.yvs-x { top: 100%; padding-top: 4px; transform: translateX(-50%) }
.yvs-y { right: 100%; padding-right: 8px; transform: translateY(-50%) }
.yvs-at { transform: translate(-50%, -50%) }
.yvs-point { border-radius: 50%; border: 2px solid transparent; background-clip: padding-box !important }
.yvs-bars { display: grid; grid-template-columns: fit-content(40%) 1fr auto; gap: 4px 8px; margin: 12px 0 }
.yvs-bars > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.yvs-bars > div { display: flex }
"""
_RULES = "#80808040"


class Axis(NamedTuple):
    title: str
    low: float
    high: float  # below `low` for an axis that runs downwards
    ticks: Sequence[float]
    is_log: bool = False

    @classmethod
    def from_zero(cls, title: str, most: float) -> Axis:
        rough = max(most / 4, 1)
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
        ticks = [step * count for count in range(max(math.ceil(most / step), 1) + 1)]
        return cls(title, 0, ticks[-1], ticks)

    @classmethod
    def by_tens(cls, title: str, most: float) -> Axis:
        """For counts, where 1 against 0 matters as much as 1,000 against 100."""
        ticks = [0, *(10**power for power in range(math.ceil(math.log10(max(most, 10))) + 1))]
        return cls(title, 0, ticks[-1], ticks, is_log=True)

    def share(self, value: float) -> float:
        """How far along it a value lies, in per cent."""
        low, high, at = map(math.log1p if self.is_log else float, (self.low, self.high, value))
        return round(100 * (at - low) / (high - low), 2)


class Chart:
    def __init__(self, title: str, x: Axis, y: Axis, ruled: bool = True) -> None:
        self.title, self.x, self.y = title, x, y
        self._marks: list[str] = []
        self._texts: list[str] = []
        self._keys: list[str] = []
        if ruled:
            self._stroke("".join(f"M0 {100 - y.share(tick):g}H100" for tick in y.ticks), _RULES, 1)

    def line(self, xs: Iterable[float], ys: Iterable[float], colour: str, width: float = 1.5) -> None:
        self._stroke(
            "M" + "L".join("{:g} {:g}".format(*self._at(*at)) for at in zip(xs, ys, strict=True)),
            colour,
            width,
        )

    def cloud(self, points: Iterable[Sequence[float]], colour: str) -> None:
        self._stroke("".join("M{:g} {:g}h0".format(*self._at(*point)) for point in points), f"{colour}99", 5)

    def cell(self, x: float, y: float, colour: str) -> None:
        """A square of side 1 about the point."""
        (left, top), (right, bottom) = self._at(x - 0.48, y - 0.48), self._at(x + 0.48, y + 0.48)
        self._marks.append(f'<path d="M{left:g} {top:g}H{right:g}V{bottom:g}H{left:g}z" fill="{colour}"/>')

    def point(self, x: float, y: float, colour: str, tip: str, size: int = 10) -> None:
        style = f"{self._css(x, y)};width:{size}px;height:{size}px;box-sizing:border-box;background:{colour}"
        self._texts.append(f'<div class="yvs-at yvs-point" style="{style}" title="{escape(tip)}"></div>')

    def text(self, x: float, y: float, text: str) -> None:
        self._texts.append(f'<div class="yvs-at" style="{self._css(x, y)}">{escape(text)}</div>')

    def key(self, text: str, colour: str) -> None:
        self._keys.append(_key(text, colour))

    def html(self) -> str:
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 102 102" preserveAspectRatio="none" '
            f'fill="none" stroke-linecap="round" stroke-linejoin="round">{"".join(self._marks)}</svg>'
        )
        image = base64.b64encode(svg.encode()).decode()
        parts = [
            f'<img alt="{escape(self.title)}" src="data:image/svg+xml;base64,{image}">',
            *(
                f'<div class="yvs-x" style="left:{self.x.share(at)}%">{short(at)}</div>'
                for at in self.x.ticks
            ),
            *(
                f'<div class="yvs-y" style="top:{100 - self.y.share(at):g}%">{short(at)}</div>'
                for at in self.y.ticks
            ),
            f'<div class="yvs-x" style="left:50%;margin-top:16px">{escape(self.x.title)}</div>',
            f'<div style="left:-46px;top:-26px">{escape(self.y.title)}</div>',
            *self._texts,
        ]
        return _figure(self.title, f'<div class="yvs-area">{"".join(parts)}</div>', self._keys)

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return self.x.share(x), 100 - self.y.share(y)

    def _css(self, x: float, y: float) -> str:
        return "left:{:g}%;top:{:g}%".format(*self._at(x, y))

    def _stroke(self, path: str, colour: str, width: float) -> None:
        pen = f'stroke="{colour}" stroke-width="{width}" vector-effect="non-scaling-stroke"'
        self._marks.append(f'<path d="{path}" {pen}/>')


def bar_chart(
    title: str, rows: Sequence[tuple[str, Sequence[tuple[int, str]], str]], keys: dict[str, str]
) -> str:
    """Each row is a name, the lengths and colours of its bar's parts, and a note."""
    longest = max((sum(length for length, _ in parts) for _, parts, _ in rows), default=0) or 1
    cells = (
        f'<span title="{escape(name)}">{escape(name)}</span><div>'
        + "".join(
            f'<i style="width:{100 * length / longest:.2f}%;background:{fill}"></i>' for length, fill in parts
        )
        + f"</div><span>{escape(note)}</span>"
        for name, parts, note in rows
    )
    return _figure(
        title, f'<div class="yvs-bars">{"".join(cells)}</div>', [_key(*item) for item in keys.items()]
    )


def short(value: float) -> str:
    return f"{value / 1000:.3g}k" if value > 9999 else f"{value:g}"


def _key(text: str, colour: str) -> str:
    return f'<span><i style="background:{colour}"></i>{escape(text)}</span>'


def _figure(title: str, body: str, keys: list[str]) -> str:
    caption = f"<figcaption>{''.join(keys)}</figcaption>"
    return f'<figure class="yvs-chart"><h4>{escape(title)}</h4>{body}{caption}</figure>'
