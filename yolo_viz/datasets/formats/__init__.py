"""One reader a format. To add one, write a module like these and list it here."""

from typing import Protocol

from yolo_viz.datasets.document import Document
from yolo_viz.datasets.formats import (
    coco,
    create_ml,
    csv_table,
    cvat,
    dota,
    hugging_face,
    kitti,
    label_studio,
    labelme,
    list_file,
    named_corners,
    visdrone,
    voc,
    wider_face,
    yolo,
)
from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.written import LabelFile


class FileFormat(Protocol):
    NAME: str
    SUFFIXES: tuple[str, ...]

    def read(self, document: Document) -> LabelFile | None:
        """The labels as written, or None if the document is not in this format."""


# The first that recognises a file reads it.
FILE_FORMATS: tuple[FileFormat, ...] = (
    voc,
    coco,
    labelme,
    cvat,
    label_studio,
    create_ml,
    hugging_face,
    wider_face,
    list_file,
    csv_table,
)


def row_formats(keypoint_values: int = 0) -> tuple[RowFormat, ...]:
    """The formats with one text file an image. The first wins between those that fit equally well."""
    return kitti.ROWS, yolo.with_keypoints(keypoint_values), visdrone.ROWS, dota.ROWS, named_corners.ROWS


# The earlier wins between equal copies of the labels.
FORMAT_NAMES = tuple(
    dict.fromkeys(
        [
            voc.NAME,
            yolo.BOXES.name,
            *(rows.name for rows in row_formats()),
            *(reader.NAME for reader in FILE_FORMATS),
        ]
    )
)
