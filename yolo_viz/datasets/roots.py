"""From the path that a user gives to the folder or archive that bounds the set."""

import os
from pathlib import Path

from yolo_viz.datasets import archives, limits, names
from yolo_viz.datasets.class_lists import ClassList, read_class_list
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.formats import foreign
from yolo_viz.datasets.sources import Files, UnreadableError, list_files
from yolo_viz.datasets.survey import LABEL_SUFFIXES
from yolo_viz.errors import InputError

_YAML = (".yaml", ".yml")


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (keeps a link's own name)


def existing(path: str | Path) -> Path:
    try:
        return absolute(path).resolve(strict=True)
    except OSError, RuntimeError, ValueError:
        raise InputError(f"{path}: no such file or folder") from None


def root_of(path: str | Path, encoding: str | None) -> tuple[Path, str | None, ClassList | None]:
    """The folder or archive; the one label file to read, if one was given; or the data.yaml that was."""
    source = existing(path)
    kind = source.suffix.lower()
    if source.is_dir() or archives.is_archive(source.name):
        return source, None, None
    if kind in _YAML:
        root, declared = _root_of_yaml(source, encoding)
        return root, None, declared
    if kind in (".data", ".names"):
        return source.parent, None, None
    if seeming := foreign.by_suffix(kind):
        raise InputError(f"{path}: its format is not one that is read ({seeming})")
    if kind not in LABEL_SUFFIXES:
        raise InputError(
            f"{path}: not a folder, an archive or a label file ({', '.join(sorted(LABEL_SUFFIXES))})"
        )
    # The images of annotations/train.json or labels/train/1.txt lie beside that folder, not in it.
    root = source.parent
    for folder in source.parents[:2]:
        is_split = folder == source.parent or names.split_named_by(source.parent.name)
        if is_split and folder.name.lower() in names.LABEL_WORDS and not _holds_images(root):
            root = folder.parent
            break
    return root, source.relative_to(root).as_posix(), None


def _root_of_yaml(source: Path, encoding: str | None) -> tuple[Path, ClassList | None]:
    """Its own folder, unless it plainly points at another."""
    here = source.parent
    try:
        data = Files(here).read(source.name, limits.SIDE_FILE_BYTES)
        declared = read_class_list(Document(source.name, data, encoding=encoding), 0)
    except UnreadableError as error:
        raise InputError(f"{', '.join(filter(None, [source.name, error.place]))}: {error}") from None
    if not declared:
        return here, None
    paths = (
        Path(os.path.realpath(here / declared.base / path))
        for _, path in declared.splits
        if "\0" not in path + declared.base
    )
    present = [path for path in paths if os.path.exists(path)]  # noqa: PTH110 (never raises)
    if all(path.is_relative_to(here) for path in present):
        return here, declared
    root = Path(os.path.commonpath([path.parent for path in present]))
    root = root.parent if root.name.lower() == "images" else root
    splits = tuple(
        (split, Path(os.path.relpath(os.path.realpath(here / declared.base / path), root)).as_posix())
        for split, path in declared.splits
    )
    return root, declared._replace(base="", splits=splits)


def _holds_images(folder: Path) -> bool:
    return any(map(names.is_image, list_files(folder)[1]))
