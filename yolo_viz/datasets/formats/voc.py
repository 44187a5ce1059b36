"""Pascal VOC: one XML file an image. roLabelImg's turned boxes too."""

from xml.etree.ElementTree import Element

from yolo_viz.datasets.document import Document, number
from yolo_viz.datasets.findings import Corners
from yolo_viz.datasets.written import (
    DIFFICULT,
    Entry,
    LabelFile,
    WrittenBox,
    class_name,
    corners,
    declared_size,
    enclosing,
    is_set,
    turned,
)

NAME = "Pascal VOC"
SUFFIXES: tuple[str, ...] = (".xml",)


def read(document: Document) -> LabelFile | None:
    root = document.xml
    if root.tag != "annotation" and root.find("object/bndbox") is None:
        return None
    entry = Entry(root.findtext("filename") or root.findtext("path") or "")
    if (size := root.find("size")) is not None:
        entry.size = declared_size(size.findtext("width"), size.findtext("height"))
    for count, element in enumerate(root.iter("object"), 1):
        entry.add(f"object {count}", _box, element)
    return LabelFile([entry], per_image=True)


def _box(place: str, element: Element) -> WrittenBox:
    kind = DIFFICULT * is_set(element.findtext("difficult"))
    return WrittenBox(class_name(element.findtext("name")), _corners(element), place, kind)


def _corners(element: Element) -> Corners:
    # Direct children only: a <part> has a <bndbox> of its own.
    if (box := element.find("robndbox")) is not None:
        x, y, width, height = corners([box.findtext(tag) for tag in ("cx", "cy", "w", "h")])
        return turned(x, y, width, height, number(box.findtext("angle", "0")))
    if (box := element.find("bndbox")) is not None:
        return corners(list(map(box.findtext, ("xmin", "ymin", "xmax", "ymax"))))
    if (polygon := element.find("polygon")) is not None:
        xs, ys = ([number(tag.text) for tag in polygon.iter() if tag.tag[0] == axis] for axis in "xy")
        return enclosing([value for point in zip(xs, ys, strict=False) for value in point])
    raise ValueError("the object has no <bndbox>")
