"""Check the chosen labels against the pictures, and put the Dataset together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from yolo_viz.datasets import names
from yolo_viz.datasets.checks import ClassNamer, Labels, check_boxes
from yolo_viz.datasets.class_names import ClassNames
from yolo_viz.datasets.copies import Copy
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.definition import Definition
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.matching import name_as_written
from yolo_viz.datasets.picture_checks import Checked, WholePicture
from yolo_viz.datasets.splits import defined_splits, find_splits
from yolo_viz.datasets.survey import Survey
from yolo_viz.datasets.suspicions import suspicions
from yolo_viz.datasets.written import Entry, LabelFile

_ByImage = dict[str, list[tuple[LabelFile, Entry, ClassNamer]]]


class Chosen(NamedTuple):
    """Which of the surveyed files are the set."""

    survey: Survey
    copies: list[Copy]
    keys: list[str]
    definitions: Sequence[Definition] = ()
    picked: int = 0  # of the copies


def assemble(source: Path, images_folder: Path | None, chosen: Chosen, checked: Checked) -> Dataset:
    survey, copy, definitions = chosen.survey, chosen.copies[chosen.picked], list(chosen.definitions)
    findings, label_files, class_names = survey.findings, copy.files, ClassNames(survey.class_lists)
    by_image = _labels_by_image(label_files, chosen, class_names, findings)
    pictures: dict[str, WholePicture] = {}
    for key, picture in checked.items():
        if isinstance(picture, str):
            findings.append(Finding("unreadable-image", key, key, "", picture))
        else:
            pictures[key] = picture
    keys = list(pictures)
    # With its pictures apart, a data.yaml's paths may lead nowhere, but the set is still its own.
    is_defined = bool(
        definitions or (images_folder and any(one.splits for one in class_names.applied.values()))
    )
    findings += _unlabelled([key for key in keys if key not in by_image], survey, is_defined)

    splits, of_splits = (
        defined_splits(definitions)
        if definitions
        else find_splits(
            survey.index, label_files, survey.label_files, survey.split_lists, survey.class_lists
        )
    )
    findings += _not_yet_said([*of_splits, *(one for item in definitions for one in item.findings)], findings)
    findings += (one for class_list in class_names.applied.values() for one in class_list.findings)
    if survey.guessed_encodings:
        read = {
            *(file.name for file in label_files),
            *class_names.applied,
            *(one.name for one in survey.split_lists if names.is_split(one.name)),
        }
        findings += (finding for name, finding in survey.guessed_encodings.items() if name in read)

    sizes = np.array([picture.size for picture in pictures.values()], np.int64).reshape(-1, 2)
    labels = [Labels(image, *item) for image, key in enumerate(keys) for item in by_image.get(key, ())]
    in_two_splits = {finding.image for finding in of_splits if finding.code == "duplicate-image"}
    boxes, of_boxes = check_boxes(labels, keys, sizes, in_two_splits)
    classes = class_names.ordered(set(boxes.names))
    index_of = {name: index for index, name in enumerate(classes)}
    dataset = Dataset(
        source=source,
        encoding=survey.files.encoding,
        images_folder=images_folder,
        copy=copy.name,
        copies=tuple(one.name for one in chosen.copies),
        format=" + ".join(copy.formats),
        classes=classes,
        class_numbers=class_names.numbers(classes),
        findings=findings + of_boxes,
        unrecognised=survey.unrecognised,
        defined_by=tuple(definition.declared.file for definition in definitions),
        files=survey.files,
        keys=keys,
        sizes=sizes,
        splits=[splits.get(key) for key in keys],
        digests=np.array([picture.digest for picture in pictures.values()], np.uint64),
        starts=boxes.images.searchsorted(np.arange(len(keys) + 1)),
        boxes=boxes.xyxy,
        box_classes=np.array([index_of[name] for name in boxes.names], np.int64),
        box_kinds=boxes.kinds,
        box_files=boxes.files,
        box_places=boxes.places,
        regions=boxes.regions,
        region_images=boxes.region_images,
    )
    dataset.findings.extend(suspicions(dataset))
    return dataset


def _labels_by_image(
    label_files: list[LabelFile], chosen: Chosen, class_names: ClassNames, findings: list[Finding]
) -> _ByImage:
    labels: _ByImage = defaultdict(list)
    declared = {name: definition.declared for definition in chosen.definitions for name in definition.labels}
    for file in label_files:
        name_of = class_names.namer(file, declared.get(file.name))
        for place, cause, code in file.problems:
            findings.append(Finding(code, names.base(file.name), file.name, place, cause))
        for entry in file.entries:
            image = entry.key or name_as_written(file, entry)
            for place, cause, code in entry.problems:
                findings.append(Finding(code, image, file.name, place, cause))
            if entry.key:
                labels[entry.key].append((file, entry, name_of))
                continue
            cause = f"the set has no image called {quoted(image)}"
            if namesakes := chosen.survey.index.named(image):
                cause = f"the path does not single out an image; {namesakes[0]} has the same name"
            findings.append(Finding("missing-image", image, file.name, entry.place, cause))
    return labels


def _unlabelled(keys: list[str], survey: Survey, is_defined: bool) -> Iterator[Finding]:
    unread = {
        names.stem(name): f"{name} is in a format that is not read: {seeming}"
        for name, seeming in survey.unrecognised.items()
    }
    cause = "no label file, row or entry mentions it"
    if is_defined:
        cause = "it has no label file, so Ultralytics takes it for background"
    for key in keys:
        own = unread.get(names.stem(key))
        yield Finding("missing-labels", key, key, "", own or cause, excused=is_defined and not own)


def _not_yet_said(new: list[Finding], findings: list[Finding]) -> list[Finding]:
    """An absent picture that both a list and its labels name is one fault."""
    absent = {finding.image for finding in findings if finding.code == "missing-image"}
    absent |= {names.stem(name) for name in absent}
    return [
        one for one in new if one.code != "missing-image" or not {one.image, names.stem(one.image)} & absent
    ]
