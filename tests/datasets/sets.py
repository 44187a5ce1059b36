"""Build small sets for tests."""

import io
import json
import zipfile
from pathlib import Path

from PIL import Image

from yolo_viz.datasets import read_dataset

CASES = Path(__file__).parent / "cases"


def picture(width=200, height=100, kind="JPEG", **options):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height), "grey").save(buffer, kind, **options)
    return buffer.getvalue()


PHOTO = picture()
ROW = "0 0.2 0.4 0.2 0.4\n"  # in PHOTO: 20, 20, 60, 60
BOX = [20, 20, 60, 60]


def photos(*names):
    """Like PHOTO, but no two are the same file."""
    return {name: picture(comment=name.encode()) for name in names}


def voc(name="cat", xyxy=BOX, filename=""):
    corners = "".join(
        f"<{tag}>{value}</{tag}>" for tag, value in zip(("xmin", "ymin", "xmax", "ymax"), xyxy, strict=True)
    )
    content = f"<filename>{filename}</filename><object><name>{name}</name><bndbox>{corners}</bndbox></object>"
    return f"<annotation>{content}</annotation>"


def coco(*images, name="cat", **fields):
    """Each image has one box."""
    return json.dumps(
        {
            "images": [{"id": index, "file_name": image} for index, image in enumerate(images)],
            "annotations": [
                {"image_id": index, "category_id": 1, "bbox": [20, 20, 40, 40]}
                for index in range(len(images))
            ],
            "categories": [{"id": 1, "name": name}],
        }
        | fields
    )


def table(*images, name="cat"):
    return "filename,class,xmin,ymin,xmax,ymax\n" + "".join(
        f"{image},{name},20,20,60,60\n" for image in images
    )


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(folder, files, **options):
    return read_dataset(write(folder, files), **options)


def boxes(dataset):
    """{key: [[class name, x0, y0, x1, y1], ...]}"""
    return {
        image.key: [
            [dataset.classes[index], *xyxy]
            for index, xyxy in zip(image.classes, image.boxes.round(2).tolist(), strict=True)
        ]
        for image in dataset.images
    }


def found(dataset, but=("assumed-encoding", "class-missing-from-split")):
    return sorted((finding.code, finding.image) for finding in dataset.findings if finding.code not in but)
