"""What there is to draw, as plain data. The board and Plotly only draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from yolo_viz.plots import palette


@dataclass
class Mark:
    """Something drawn over the picture."""

    kind: Literal["box", "area", "line", "arrow", "dot", "cell", "cross"]
    xyxy: list[float]  # in the scene's pixels: corners, or from and to. A dot is at their middle
    colour: str = palette.FAULT
    label: str = ""
    dashed: bool = True
    width: float = 0  # of its line. 0: the usual
    alpha: float | None = None


@dataclass
class Panel:
    """One heatmap. Zeros are left blank; values below zero take `palette.NEGATIVE`."""

    name: str  # in the code, and unique in a frame
    title: str  # in plain words
    values: np.ndarray  # [row, column, strip]: a cell is split into one strip for each box
    colour: str
    note: str = ""  # one sentence on what it shows
    high: float = 0.0  # the value at full colour. Raised to the largest magnitude if that is more
    total: float | None = None
    strip: str = "box"  # what a strip stands for
    classes: np.ndarray | None = None  # like `values`: if given, each strip takes its class's colour
    marks: list[Mark] | None = None  # given for a landscape over the picture, which has no cells
    scale: int | None = None  # whose grid it is on. None: the chosen one
    categories: dict[str, str] | None = (
        None  # if given, the values 1, 2, ... stand for these names and colours
    )
    kind: str = "heatmap"
    symbol: str = ""  # the paper's
    low: float = field(init=False)

    def __post_init__(self) -> None:
        self.values = np.ascontiguousarray(np.atleast_3d(self.values), np.float32)
        finite = self.values[np.isfinite(self.values)]
        smallest, largest = float(finite.min(initial=0)), float(finite.max(initial=0))
        self.high = max(float(self.high), largest, -smallest) or 1.0
        self.low = -self.high if smallest < 0 else 0.0
        if self.classes is not None:
            self.classes = np.ascontiguousarray(np.atleast_3d(self.classes), np.int32)


@dataclass
class Table:
    """Text beside the maps."""

    title: str
    header: list[str]
    rows: list[list[str]]
    span: int = 2  # how many maps wide
    note: str = ""
    highlighted: list[int] = field(default_factory=list)  # rows
    kind: str = "table"


@dataclass
class Bars:
    title: str
    labels: list[str]
    values: list[float]
    colour: str
    high: float = 1.0
    marker: float | None = None  # a line across the bars: 0 is the middle of the first
    marker_label: str = ""
    span: int = 1
    note: str = ""
    kind: str = "bars"


@dataclass
class Histograms:
    """Several small ones, in the room of a table."""

    title: str
    parts: list[Bars]
    span: int = 2
    note: str = ""
    kind: str = "histograms"


@dataclass
class Curve:
    title: str
    x: list[float]
    y: list[float]
    colour: str
    x_label: str = ""
    y_label: str = ""
    shade: list[list[float]] | None = None  # x and y of an outline, under which it is filled
    point: int | None = None  # the one that is singled out
    span: int = 2
    note: str = ""
    kind: str = "curve"


@dataclass
class Picture:
    """A small copy of the scene's picture, with marks of its own."""

    title: str
    marks: list[Mark]
    grid: tuple[int, int, float, float] | None = None  # rows, columns, and a cell's width and height
    span: int = 1
    note: str = ""
    kind: str = "picture"


Item = Panel | Table | Bars | Histograms | Curve | Picture


@dataclass
class Row:
    title: str
    items: Sequence[Item]


@dataclass
class Explanation:
    """One term in one cell: its formula, and the same with that cell's numbers."""

    name: str
    formula: str
    lines: list[str]
    value: float
    colour: str = palette.MASK


def panels_of(rows: list[Row]) -> list[Panel]:
    return [item for row in rows for item in row.items if isinstance(item, Panel)]


def number(value: float) -> str:
    """Three decimals, or three significant digits where that would hide the value."""
    text = f"{value:.3f}".rstrip("0").rstrip(".") if 0.01 <= abs(value) < 1e6 else f"{value + 0.0:.3g}"
    return text.replace("-", "−")
