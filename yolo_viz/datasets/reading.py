"""From a path to a Dataset: list the files, read the labels, pick a copy, and check it against the images."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from yolo_viz.datasets import archives, names, roots
from yolo_viz.datasets.assembly import Chosen, assemble
from yolo_viz.datasets.class_lists import ClassList, rank_as_class_list
from yolo_viz.datasets.copies import Copy, as_one_copy, find_copies
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.definition import find_definitions
from yolo_viz.datasets.findings import counted, quoted
from yolo_viz.datasets.formats import FORMAT_NAMES
from yolo_viz.datasets.matching import ImageIndex, match_images
from yolo_viz.datasets.picture_checks import PictureChecks
from yolo_viz.datasets.sources import list_files
from yolo_viz.datasets.survey import Survey
from yolo_viz.errors import InputError

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and of how many

_VOC_MASKS = re.compile(r"(^|/)segmentation(class|object)\w*/", re.IGNORECASE)


def _no_progress(stage: str, done: int, total: int) -> None:
    pass


def read_dataset(
    path: str | Path,
    copy: str | None = None,
    progress: Progress = _no_progress,
    *,
    encoding: str | None = None,
    images: str | Path | None = None,
) -> Dataset:
    """Read a folder, an archive or a label file.

    Where the set holds its labels several times, `copy` picks one of `Dataset.copies`, by its name or a part
    of it. `encoding` is for text and names that are not Unicode, and `images` is the pictures' folder or
    archive when it lies apart. A faulty file becomes a finding; InputError is raised only when nothing can
    be read.
    """
    source, encoding = roots.absolute(path), _known_encoding(encoding)
    root, only, declared = roots.root_of(path, encoding)
    files, listed, findings = list_files(root, encoding)
    pictures = listed
    if images:
        folder = roots.existing(images)
        if folder.is_dir() or archives.is_archive(folder.name):
            files.pictures, pictures, skipped = list_files(folder, encoding)
            findings += skipped
        if not files.pictures or not any(map(names.is_image, pictures)):
            raise InputError(f"{images}: not a folder or an archive with pictures in it")
    index = ImageIndex([name for name in pictures if names.is_image(name) and not _VOC_MASKS.search(name)])
    indexed = set(index.keys)
    others = [name for name in listed if name not in indexed and not names.is_image(name)]
    reading, chosen = partial(progress, "Reading labels"), None
    with PictureChecks(files) as checks:
        if not only:
            chosen = _as_defined(Survey(files, index), others, declared, copy, reading, checks)
        if chosen is None:
            checks.start([] if only else index.keys)
            survey = Survey(files, index, class_lists=[declared] if declared else [])
            others = [name for name in others if not declared or name != declared.file]
            chosen = _as_found(survey, others, only, copy, reading)
        chosen.survey.findings[:0] = findings
        if not chosen.copies:
            raise InputError(_why_nothing_was_read(source.name, chosen.survey))
        checked = checks.results(chosen.keys, partial(progress, "Checking pictures"))
    return assemble(source, roots.absolute(images) if images else None, chosen, checked)


def _known_encoding(name: str | None) -> str | None:
    if not name:
        return None
    try:
        "a".encode(name)  # refuses codecs that are not for text, such as base64
        return codecs.lookup(name).name
    except LookupError, ValueError:
        raise InputError(f"{quoted(name)} is not an encoding. Some are gbk, shift_jis and cp1251") from None


def _as_defined(
    everything: Survey,
    listed: list[str],
    declared: ClassList | None,
    copy: str | None,
    progress: Callable[[int, int], None],
    checks: PictureChecks,
) -> Chosen | None:
    """The set that a data.yaml defines, unless none does or other labels were asked for."""
    if not declared:
        everything.read([name for name in listed if names.suffix(name) in (".yaml", ".yml")])
    class_lists = [declared] if declared else everything.class_lists
    root_name = everything.files.root.name
    definitions = find_definitions(class_lists, everything.index, listed, everything.lines, root_name)
    if not definitions:
        return None
    keys = sorted(set().union(*(definition.keys for definition in definitions)))
    checks.start(keys)
    owners = {name: key for definition in definitions for name, key in definition.labels.items()}
    index = everything.index if len(keys) == len(everything.index.keys) else ImageIndex(keys)
    survey = Survey(everything.files, index, class_lists=[definition.declared for definition in definitions])
    survey.guessed_encodings = everything.guessed_encodings
    survey.read([name for name, key in owners.items() if key or rank_as_class_list(name) is None], progress)
    survey.label_files = [file for file in survey.label_files if file.per_image]
    for file in survey.label_files:
        file.entries[0].key = owners[file.name]
    copies = as_one_copy(survey.label_files)
    if copy and not _fitting(copies, copy):
        return None
    return Chosen(survey, copies, keys, definitions)


def _as_found(
    survey: Survey,
    listed: list[str],
    only: str | None,
    copy: str | None,
    progress: Callable[[int, int], None],
) -> Chosen:
    wanted = (
        [name for name in listed if name == only or rank_as_class_list(name) is not None] if only else listed
    )
    survey.read(wanted, progress)
    is_side_file = only not in survey.unrecognised and (survey.class_lists or survey.split_lists)
    if only and not survey.label_files and not survey.findings and is_side_file:
        # A class list or a split list stands for its set.
        return _as_found(Survey(survey.files, survey.index), listed, None, copy, progress)
    match_images(survey.label_files, survey.index)
    copies = find_copies(survey.label_files)
    keys = _images_of_one_file(survey, listed) if only else survey.index.keys
    if not copy or not copies:
        return Chosen(survey, copies, keys)
    if len(fitting := _fitting(copies, copy)) != 1:
        choices = "; ".join(one.name for one in copies)
        raise InputError(f"{quoted(copy)} does not pick one copy of the labels. The copies are: {choices}")
    return Chosen(survey, copies, keys, picked=copies.index(fitting[0]))


def _fitting(copies: list[Copy], wanted: str) -> list[Copy]:
    return [copy for copy in copies if copy.name == wanted] or [
        copy for copy in copies if wanted.lower() in " ".join([copy.name, *copy.formats]).lower()
    ]


def _images_of_one_file(survey: Survey, listed: list[str]) -> list[str]:
    """The images that the file names, and those beside them that no label file of the set names."""
    named = {entry.key for file in survey.label_files for entry in file.entries if entry.key}
    folders = set(map(names.folder, named))
    beside = {key for key in survey.index.keys if names.folder(key) in folders} - named
    if beside:
        rest = Survey(survey.files, survey.index)
        rest.read(listed)
        match_images(rest.label_files, survey.index)
        beside -= {entry.key for file in rest.label_files for entry in file.entries}
    return sorted(named | beside)


def _why_nothing_was_read(name: str, survey: Survey) -> str:
    first = max(survey.findings, key=lambda finding: finding.is_fault, default=None)
    if first and (first.is_fault or not survey.unrecognised):
        return f"{name}: no labels could be read. {first.where}: {first.cause}"
    seen = f"{name}: no labels found ({counted(len(survey.index.keys), 'image')})."
    if survey.index.keys and not names.words_but_splits(name):  # such as `images` or `train`
        seen += " Give the folder that holds both the pictures and the labels."
    if survey.unrecognised:
        # The format that the most files seem to have: a set's labels outnumber its notes.
        suffixes = list(map(names.suffix, survey.unrecognised))
        usual = max(dict.fromkeys(suffixes), key=suffixes.count)
        file, seeming = list(survey.unrecognised.items())[suffixes.index(usual)]
        seen += f" {file} is in a format that is not read: {seeming}."
    elif texts := [text for text in survey.split_lists if not names.is_split(text.name)]:
        longest = max(texts, key=lambda text: len(text.text))
        seen += f" If {longest.name} holds the labels, it is in a format that is not read."
    return f"{seen} The formats are {', '.join(FORMAT_NAMES)}"
