"""Put an export's pictures, labels and list of changes in a folder or a zip."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import xxhash

from yolo_viz import limits
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.export.cleaning import clean_set
from yolo_viz.datasets.export.formats import FORMATS, File
from yolo_viz.datasets.export.records import Change, CleanPicture, CleanSet, Suggestion
from yolo_viz.datasets.names import is_image
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.errors import InputError
from yolo_viz.io.pictures import saved_upright
from yolo_viz.io.spreadsheets import csv_bytes
from yolo_viz.io.writing import new_folder

CHANGES_FILE = "changes.csv"


def export_dataset(
    dataset: Dataset,
    out: str | Path,
    format: str = "yolo",
    accepted: Iterable[Suggestion] = (),
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> CleanSet:
    """Write the usable boxes and the `accepted` suggestions to the new folder `out`, as yolo, coco or voc."""
    out = Path(out).expanduser()
    for files in filter(None, [dataset.files, dataset.files.pictures]):
        if out.resolve().is_relative_to(files.root.resolve()):
            beside = files.root.with_name(f"{files.root.stem}-clean") if files.root.name else "another disk"
            raise InputError(f"{out}: is inside the set, which is never changed. Export to {beside}, say")
    clean = clean_set(dataset, format, accepted)
    with new_folder(out) as folder:
        made = set()
        for name, data in _files(clean, progress):
            if (path := folder / name).parent not in made:
                path.parent.mkdir(parents=True, exist_ok=True)
                made.add(path.parent)
            path.write_bytes(data)
    return clean


def zipped_export(dataset: Dataset, format: str, accepted: Iterable[Suggestion]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in _files(clean_set(dataset, format, accepted), lambda *_: None):
            archive.writestr(name, data, zipfile.ZIP_STORED if is_image(name) else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _files(clean: CleanSet, progress: Callable[[str, int, int], None]) -> Iterator[File]:
    target = FORMATS[clean.format]
    yield from target.label_files(clean)
    for done, picture in enumerate(clean.pictures):
        progress("Writing pictures", done, len(clean.pictures))
        yield f"{target.folder_of(picture.split)}/{picture.name}", _picture_bytes(clean, picture)
    yield CHANGES_FILE, csv_bytes([Change._fields, *clean.changes])


def _picture_bytes(clean: CleanSet, picture: CleanPicture) -> bytes:
    """As they are, unless EXIF turns them: some loaders obey that and some do not."""
    try:
        data = clean.dataset.files.read(picture.key, limits.PHOTO_BYTES)
    except UnreadableError as error:
        raise InputError(f"{picture.key}: {error}") from None
    digest = xxhash.xxh3_64_intdigest(data)
    if digest != int(clean.dataset.digests[picture.index]):
        raise InputError(f"{picture.key}: has changed since the set was read; read it again")
    if upright := saved_upright(data, picture.key, f"turned upright from {digest:x}"):
        clean.note(picture, "picture turned upright", why="loaders disagree about its EXIF orientation")
    return upright or data
