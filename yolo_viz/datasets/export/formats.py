"""The formats that an export writes: what each can hold, where its pictures go, and its label files."""

import json
import re
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple

from yolo_viz.datasets import names
from yolo_viz.datasets.export.records import Box, CleanPicture, CleanSet
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.written import CROWD, DIFFICULT, PLAIN
from yolo_viz.errors import InputError

File = tuple[str, bytes]  # its path in the export, and its content
_MOST_CLASS_GAPS = 100_000
_NOT_IN_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class Format(NamedTuple):
    title: str
    folder_of: Callable[[str | None], str]  # of a split's pictures
    label_files: Callable[[CleanSet], Iterator[File]]
    kinds: dict[int, int]  # what each kind of box is written as. One that is not here is left out
    decimals: int = 2  # of a pixel
    needs_splits: bool = False  # if any picture has one
    lists_stems: bool = False  # in lists that a space would break
    class_name: Callable[[str], str] = str


def _split_folder(split: str | None) -> str:
    return f"images/{split}" if split else "images"


def _own_numbers(clean: CleanSet, of_format: str, first: int) -> dict[str, int]:
    """A set that keeps its format keeps its class numbers, so that trained models still fit it."""
    dataset = clean.dataset
    numbers = dataset.class_numbers if dataset.format == of_format else None
    return dict(zip(dataset.classes, numbers or range(first, first + len(dataset.classes)), strict=True))


def _yolo_files(clean: CleanSet) -> Iterator[File]:
    import yaml

    numbers = _own_numbers(clean, "YOLO text", 0)
    if max(numbers.values(), default=0) > len(numbers) + _MOST_CLASS_GAPS:
        raise InputError(f"class {max(numbers.values()):,} is far past the others; correct it in the source")
    for picture in clean.pictures:
        rows = "".join(f"{numbers[box.label]} {_yolo_numbers(box, picture)}\n" for box in picture.boxes)
        folder = _split_folder(picture.split).replace("images", "labels", 1)
        yield f"{folder}/{names.stem(picture.name)}.txt", rows.encode()
    # Ultralytics wants a name for every index up to the last.
    by_number = {number: str(number) for number in range(max(numbers.values(), default=-1) + 1)}
    by_number |= {number: name for name, number in numbers.items()}
    folders = {split: _split_folder(split) for split in clean.by_split if split}
    hint = "" if "val" in folders else "# To train, hold some pictures out and name them under `val`.\n"
    hint += "" if folders else "# train: images\n"
    text = yaml.safe_dump(folders | {"names": by_number}, sort_keys=False, allow_unicode=True)
    yield "data.yaml", (hint + text).encode()


def _yolo_numbers(box: Box, picture: CleanPicture) -> str:
    (x0, y0, x1, y1), (width, height) = box.xyxy, picture.size
    shares = (x0 + x1) / 2 / width, (y0 + y1) / 2 / height, (x1 - x0) / width, (y1 - y0) / height
    return " ".join(f"{share:.8f}" for share in shares)


def _coco_files(clean: CleanSet) -> Iterator[File]:
    ids = _own_numbers(clean, "COCO", 1)
    categories = [{"id": number, "name": name, "supercategory": ""} for name, number in ids.items()]
    image_id = box_id = 0  # from 1: COCOeval takes an annotation with id 0 for no match
    for split, pictures in clean.by_split.items():
        images, annotations = [], []
        for picture in pictures:
            image_id += 1
            width, height = picture.size
            images.append({"id": image_id, "file_name": picture.name, "width": width, "height": height})
            for box in picture.boxes:
                box_id += 1
                own = {"id": box_id, "image_id": image_id, "category_id": ids[box.label]}
                annotations.append(own | _coco_box(box))
        fields = {"info": {}, "licenses": [], "categories": categories, "images": images}
        # All ASCII, since pycocotools reads in the system's code page.
        text = json.dumps(fields | {"annotations": annotations}, separators=(",", ":"))
        yield f"annotations/instances{f'_{split}' if split else ''}.json", text.encode()


def _coco_box(box: Box) -> dict[str, object]:
    x0, y0, x1, y1 = box.xyxy
    width, height = round(x1 - x0, 2), round(y1 - y0, 2)
    fields = {"bbox": [x0, y0, width, height], "area": round(width * height, 4)}
    marks = {"model_labelled": True} if box.is_model_labelled else {}
    return fields | {"iscrowd": int(box.kind == CROWD), "segmentation": []} | marks


def _voc_files(clean: CleanSet) -> Iterator[File]:
    for picture in clean.pictures:
        size = "<width>{}</width><height>{}</height><depth>3</depth>".format(*picture.size)
        head = f"  <filename>{escape(picture.name)}</filename>\n  <size>{size}</size>\n"
        text = f"<annotation>\n{head}{''.join(map(_voc_object, picture.boxes))}</annotation>\n"
        yield f"Annotations/{names.stem(picture.name)}.xml", text.encode()
    for split, pictures in clean.by_split.items():
        if split:
            yield f"ImageSets/Main/{split}.txt", _lines([names.stem(picture.name) for picture in pictures])
    yield "classes.txt", _lines(list(map(_on_one_line, clean.dataset.classes)))


def _voc_object(box: Box) -> str:
    tags = ("xmin", "ymin", "xmax", "ymax")
    corners = "".join(f"<{tag}>{edge:.0f}</{tag}>" for tag, edge in zip(tags, box.xyxy, strict=True))
    marks = f"<pose>Unspecified</pose><truncated>0</truncated><difficult>{box.kind:d}</difficult>"
    marks += "<model_labelled>1</model_labelled>" * box.is_model_labelled
    name = escape(_on_one_line(box.label))
    return f"  <object>\n    <name>{name}</name>{marks}\n    <bndbox>{corners}</bndbox>\n  </object>\n"


def _on_one_line(name: str) -> str:
    return _NOT_IN_A_LINE.sub("_", name)


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


FORMATS = {
    "yolo": Format("YOLO", _split_folder, _yolo_files, {PLAIN: PLAIN, DIFFICULT: PLAIN}, needs_splits=True),
    "coco": Format("COCO", _split_folder, _coco_files, {PLAIN: PLAIN, DIFFICULT: PLAIN, CROWD: CROWD}),
    "voc": Format(
        "Pascal VOC",
        lambda _: "JPEGImages",
        _voc_files,
        {PLAIN: PLAIN, DIFFICULT: DIFFICULT, CROWD: DIFFICULT},
        decimals=0,  # its loaders call int()
        lists_stems=True,
        class_name=_on_one_line,
    ),
}


def known_format(typed: str) -> str:
    if (name := str(typed).strip().lower()) not in FORMATS:
        raise InputError(f"{quoted(typed)} is not a format to export to. They are {', '.join(FORMATS)}")
    return name
