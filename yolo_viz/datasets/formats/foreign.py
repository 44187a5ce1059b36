"""Name the formats that are not read, so that the user knows what to export instead."""

import re

from yolo_viz.datasets import names
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.formats.rows import starts_with_its_count

_BY_SUFFIX = {
    **dict.fromkeys((".tfrecord", ".tfrecords", ".record"), "TFRecord"),
    **dict.fromkeys((".parquet", ".arrow"), "a Parquet or Arrow table"),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a spreadsheet; save it as CSV"),
    **dict.fromkeys((".7z", ".rar"), "a 7z or RAR archive; unpack it"),
    ".mat": "a MATLAB file",
    ".odgt": "CrowdHuman ODGT",
    ".ndjson": "NDJSON, as of Labelbox or Ultralytics HUB",
    ".manifest": "a SageMaker manifest",
    ".geojson": "GeoJSON",
}
_BY_WORDS = {
    '"shape_attributes"': "VGG Image Annotator JSON",
    "region_shape_attributes": "VGG Image Annotator CSV",
    '"classTitle"': "Supervisely JSON",
    '"box2d"': "BDD100K JSON",
    '"segments_info"': "COCO panoptic JSON",
    '"caption"': "COCO captions",
    '"boundingBox"': "VoTT JSON",
    '"bounding-box"': "a SageMaker manifest",
    '"imageGcsUri"': "Vertex AI JSONL",
    '"imgHeight"': "Cityscapes polygons",
    '"dm_format_version"': "Datumaro JSON",
    '"score"': "a model's predictions",
    "<dataset>": "dlib XML",
    "<ignored_region": "UA-DETRAC XML",
}
_N = r"-?[\d.]+(?:e-?\d+)?"
_BY_ROW = {
    r".+\.\w{3,4}\s+\d+((\s+\d+){4})+": "OpenCV cascade text",
    r".+\.\w{3,4}\t\[.*": "PaddleOCR text",
    r"# (Compatible with )?PASCAL Annotation.*": "PASCAL 1.00 text",
    rf"\d+(\s+{_N}){{5}}": "YOLO rows with a sixth column, as predictions have",
    rf"\d+(\s+{_N}){{7,}}": "YOLO rows with keypoints, which need kpt_shape in a data.yaml",
    r"\S+(\s+[01]?\.\d+){4}": "YOLO rows with names for classes, where indices are needed",
    rf"\d+,\s*-?\d+(,\s*{_N}){{7,8}}": "MOT text",
    rf"({_N},\s*){{8}}.+": "ICDAR text",
}
_START = 200_000


def by_suffix(suffix: str) -> str | None:
    return _BY_SUFFIX.get(suffix)


def by_content(document: Document) -> str | None:
    """What a file that no reader took seems to be. None for text that does not look like labels."""
    start = document.text[:_START]
    if names.suffix(document.name) != ".txt":
        known = (name for words, name in _BY_WORDS.items() if words in start)
        return next(known, "no columns or fields of a known format")
    row = start.strip().partition("\n")[0].strip()[:2000]
    known = (name for pattern, name in _BY_ROW.items() if re.fullmatch(pattern, row))
    is_labels = document.has_image and not names.is_split(document.name)
    if is_labels and starts_with_its_count(document.lines):
        return "a count and then rows, as of WiderPerson or BBox-Label-Tool"
    return next(known, f"rows such as {quoted(row)}" if is_labels else None)
