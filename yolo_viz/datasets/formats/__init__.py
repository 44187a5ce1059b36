"""One reader a format. To add one, write a module like these and list it in FORMATS."""

from typing import Protocol

from yolo_viz.datasets.document import Document
from yolo_viz.datasets.formats import coco, csv_table, cvat, labelme, list_file, voc, yolo
from yolo_viz.datasets.written import LabelFile


class Format(Protocol):
    NAME: str
    SUFFIXES: tuple[str, ...]

    def read(self, document: Document) -> LabelFile | None:
        """The labels as written, or None if the document is not in this format."""


# The first that recognises a file reads it, and the earlier wins between equal copies of the labels.
FORMATS: tuple[Format, ...] = (voc, yolo, coco, labelme, cvat, list_file, csv_table)
