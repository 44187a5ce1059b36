"""What the columns of a table of boxes mean."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from yolo_viz.datasets import names
from yolo_viz.datasets.findings import Corners
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.datasets.written import corners, from_centre, from_corner

ToCorners = Callable[[Sequence[Any]], Corners]

# Column names in lower case without punctuation, best first.
_ROLES = {
    "image": "filename imagepath filepath imagename imagefile path image file imgpath img imageid frame",
    "label": "class classname labelname label category categoryname classlabel classid categoryid "
    "classes labels cls objectname name",
    "width": "width imagewidth imgwidth",
    "height": "height imageheight imgheight",
    "split": "split subset set",
    "crowd": "isgroupof iscrowd",
    "difficult": "difficult",
}
_SIZES = ("bboxwidth bboxheight", "w h", "width height")
_BOXES: dict[str, ToCorners] = {
    "xmin ymin xmax ymax": corners,
    "x0 y0 x1 y1": corners,
    "x1 y1 x2 y2": corners,
    "minx miny maxx maxy": corners,
    "left top right bottom": corners,
    "xtl ytl xbr ybr": corners,
}
_SIZED_BOXES: dict[str, ToCorners] = {
    **dict.fromkeys(("bboxx bboxy", "xmin ymin", "x0 y0", "x1 y1", "left top"), from_corner),
    **dict.fromkeys(("xcenter ycenter", "xcentre ycentre", "centerx centery", "cx cy"), from_centre),
}
_NOT_A_CLASS = ("score", "conf", "confidence", "id", "")


class Columns(NamedTuple):
    image: int
    box: tuple[int, ...]
    to_corners: ToCorners = corners
    header: tuple[str, ...] = ()
    label: int | None = None
    width: int | None = None
    height: int | None = None
    split: int | None = None
    crowd: int | None = None
    difficult: int | None = None


RETINANET = Columns(image=0, box=(1, 2, 3, 4), label=5)
TENSORFLOW = Columns(image=0, box=(4, 5, 6, 7), label=3, width=1, height=2)


def plain_names(cells: list[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"\(.*?\)|[^a-z0-9]", "", cell[:100].lower()) for cell in cells)


def named_columns(cells: list[str], pictured: list[str], line: int) -> Columns | None:
    """The columns, if `cells` are their names. `pictured` is a row that names an image file, if any does."""
    header = plain_names(cells)
    box, to_corners = _box_columns(header)
    if not box:
        if pictured and any(f" x y {size} " in f" {' '.join(header)} " for size in _SIZES):
            raise UnreadableError(
                "x and y may be a box's corner or its centre; call them xmin and ymin, or cx and cy",
                f"line {line}",
            )
        return None
    free = {name: index for index, name in reversed(list(enumerate(header))) if index not in box}
    found = {
        role: next((free[name] for name in choices.split() if name in free), None)
        for role, choices in _ROLES.items()
    }
    image = found.pop("image")
    if image is None:
        image = next((index for index, cell in enumerate(pictured) if names.is_image(cell)), free.get("name"))
    if image is None:
        return None
    if found["label"] in (None, image):
        # Whatever it is called, the class is where these two formats have it.
        spare = {free[name] for name in free if name not in _NOT_A_CLASS} - {image, *found.values()}
        usual = {known.box: known.label for known in (RETINANET, TENSORFLOW)}.get(box)
        found["label"] = usual if usual in spare else None
    return Columns(image, box, to_corners, header, **found)


def _box_columns(header: tuple[str, ...]) -> tuple[tuple[int, ...], ToCorners]:
    for choice, to_corners in _BOXES.items():
        if set(choice.split()) <= set(header):
            return tuple(map(header.index, choice.split())), to_corners
    for point, to_corners in _SIZED_BOXES.items():
        for size in _SIZES:
            box = tuple(header.index(name) for name in f"{point} {size}".split() if name in header)
            # A width ahead of the point is the image's, as in TensorFlow's columns.
            if len(box) == 4 and (header[box[2]] != "width" or box[2] > box[0]):
                return box, to_corners
    return (), corners
