"""From a path to a Dataset: list the files, read the labels, pick a copy, and check it against the images."""

import bisect
import os
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from yolo_viz.datasets import names
from yolo_viz.datasets.checks import ClassNamer, UsableBox, check_image, similar_classes
from yolo_viz.datasets.class_lists import rank_as_class_list
from yolo_viz.datasets.class_names import ClassNames
from yolo_viz.datasets.copies import Copy, find_copies
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.formats import FORMATS
from yolo_viz.datasets.image_sizes import image_size
from yolo_viz.datasets.matching import ImageIndex, match_images, name_as_written
from yolo_viz.datasets.sources import UnreadableError, list_files
from yolo_viz.datasets.splits import find_splits
from yolo_viz.datasets.survey import LABEL_SUFFIXES, Survey
from yolo_viz.datasets.written import Entry, LabelFile
from yolo_viz.errors import InputError

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and of how many
Labels = dict[str, list[tuple[LabelFile, Entry, ClassNamer]]]

_VOC_MASKS = re.compile(r"(^|/)segmentation(class|object)\w*/", re.IGNORECASE)
_WHOLE_SET_SUFFIXES = (".yaml", ".yml", ".data", ".names")


def _no_progress(stage: str, done: int, total: int) -> None:
    pass


def read_dataset(path: str | Path, copy: str | None = None, progress: Progress = _no_progress) -> Dataset:
    """Read a folder, a zip or a label file.

    Where the set holds its labels several times, `copy` picks one of `Dataset.copies`, by its name or a part
    of it. A faulty file becomes a finding; InputError is raised only when nothing can be read.
    """
    source = Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (keeps a link's own name)
    root, only = _root_of(source, str(path))
    files, listed, findings = list_files(root)
    index = ImageIndex([name for name in listed if names.is_image(name) and not _VOC_MASKS.search(name)])
    candidates = [name for name in listed if not names.is_image(name)]
    wanted = [name for name in candidates if only in (None, name) or rank_as_class_list(name) is not None]
    survey = Survey(files, index, findings=findings)
    survey.read(wanted, partial(progress, "Reading labels"))
    if only and not survey.label_files and not findings and (survey.class_lists or survey.split_lists):
        only = None  # a class list or a split list stands for its set
        survey = Survey(files, index)
        survey.read(candidates, partial(progress, "Reading labels"))
    match_images(survey.label_files, index)
    copies = find_copies(survey.label_files)
    if not copies:
        raise InputError(_why_nothing_was_read(source.name, survey))
    chosen = _choose(copies, copy)
    keys = _images_of_one_file(survey, candidates) if only else index.keys
    return _check(source, survey, chosen, tuple(item.name for item in copies), keys, progress)


def _root_of(source: Path, shown: str) -> tuple[Path, str | None]:
    """The folder or zip that bounds the set; and the one label file to read, if one was given."""
    try:
        source = source.resolve(strict=True)
    except (OSError, RuntimeError):
        raise InputError(f"{shown}: no such file or folder") from None
    kind = source.suffix.lower()
    if source.is_dir() or kind == ".zip":
        return source, None
    if kind in _WHOLE_SET_SUFFIXES:
        return source.parent, None
    if kind not in LABEL_SUFFIXES:
        raise InputError(
            f"{shown}: not a folder, a zip or a label file ({', '.join(sorted(LABEL_SUFFIXES))})"
        )
    # The images of annotations/train.json or labels/train/1.txt lie beside that folder, not in it.
    root = source.parent
    for folder in source.parents[:2]:
        is_split = folder == source.parent or names.split_named_by(source.parent.name)
        if is_split and folder.name.lower() in names.LABEL_WORDS and not _holds_images(root):
            root = folder.parent
            break
    return root, source.relative_to(root).as_posix()


def _holds_images(folder: Path) -> bool:
    return any(map(names.is_image, list_files(folder)[1]))


def _images_of_one_file(survey: Survey, candidates: list[str]) -> list[str]:
    """The images that the file names, and those beside them that no label file of the set names."""
    named = {entry.key for file in survey.label_files for entry in file.entries if entry.key}
    folders = set(map(names.folder, named))
    beside = {key for key in survey.index.keys if names.folder(key) in folders} - named
    if beside:
        rest = Survey(survey.files, survey.index)
        rest.read(candidates, partial(_no_progress, ""))
        match_images(rest.label_files, survey.index)
        beside -= {entry.key for file in rest.label_files for entry in file.entries}
    return sorted(named | beside)


def _why_nothing_was_read(name: str, survey: Survey) -> str:
    if survey.findings:
        first = max(survey.findings, key=lambda finding: finding.is_fault)
        return f"{name}: no labels could be read. {first.where}: {first.cause}"
    seen = f"{len(survey.index.keys):,} images"
    if survey.unrecognised:
        seen += f"; {survey.unrecognised[0]} has no columns or fields of a known format"
    return f"{name}: no labels found ({seen}). The formats are {', '.join(reader.NAME for reader in FORMATS)}"


def _choose(copies: list[Copy], wanted: str | None) -> Copy:
    if not wanted:
        return copies[0]
    fitting = [copy for copy in copies if copy.name == wanted] or [
        copy for copy in copies if wanted.lower() in " ".join([copy.name, *copy.formats]).lower()
    ]
    if len(fitting) != 1:
        choices = "; ".join(copy.name for copy in copies)
        raise InputError(f"{quoted(wanted)} does not pick one copy of the labels. The copies are: {choices}")
    return fitting[0]


def _check(
    source: Path, survey: Survey, chosen: Copy, copies: tuple[str, ...], keys: list[str], progress: Progress
) -> Dataset:
    findings, class_names = survey.findings, ClassNames(survey.class_lists)
    labels = _labels_by_image(chosen.files, survey.index, class_names, findings)
    sizes: dict[str, tuple[int, int]] = {}
    boxes: list[UsableBox] = []
    starts = [0]
    for done, key in enumerate(keys):
        progress("Checking images", done, len(keys))
        try:
            sizes[key] = image_size(survey.files, key)
        except UnreadableError as error:
            findings.append(Finding("unreadable-image", key, key, "", str(error)))
            continue
        if key not in labels:
            findings.append(
                Finding("missing-labels", key, key, "", "no label file, row or entry mentions it")
            )
        boxes += check_image(key, sizes[key], labels.get(key, []), findings)
        starts.append(len(boxes))
    splits = find_splits(
        survey.index, chosen.files, survey.label_files, survey.split_lists, survey.class_lists
    )
    opened = list(sizes)
    findings += similar_classes(boxes, lambda box: opened[bisect.bisect(starts, box) - 1])
    classes = class_names.ordered({box.name for box in boxes})
    index_of = {name: index for index, name in enumerate(classes)}
    return Dataset(
        source=source,
        copy=chosen.name,
        copies=copies,
        format=" + ".join(chosen.formats),
        classes=classes,
        class_numbers=class_names.numbers(classes),
        findings=findings,
        unrecognised=survey.unrecognised,
        files=survey.files,
        keys=opened,
        sizes=np.array(list(sizes.values()), np.int64).reshape(-1, 2),
        splits=[splits.get(key) for key in sizes],
        starts=np.array(starts),
        boxes=np.array([box.xyxy for box in boxes], np.float64).reshape(-1, 4),
        box_classes=np.array([index_of[box.name] for box in boxes], np.int64),
        box_kinds=np.array([box.kind for box in boxes], np.int8),
        box_files=[box.file for box in boxes],
        box_places=[box.place for box in boxes],
    )


def _labels_by_image(
    label_files: list[LabelFile], index: ImageIndex, class_names: ClassNames, findings: list[Finding]
) -> Labels:
    labels: Labels = defaultdict(list)
    for file in label_files:
        name_of = class_names.namer(file)
        for place, cause, code in file.problems:
            findings.append(Finding(code, names.base(file.name), file.name, place, cause))
        for entry in file.entries:
            image = entry.key or name_as_written(file, entry)
            findings += [
                Finding(code, image, file.name, place, cause) for place, cause, code in entry.problems
            ]
            if entry.key:
                labels[entry.key].append((file, entry, name_of))
                continue
            cause = f"the set has no image called {quoted(image)}"
            if namesakes := index.named(image):
                cause = f"the path does not single out an image; {namesakes[0]} has the same name"
            findings.append(Finding("missing-image", image, file.name, entry.place, cause))
    return labels
