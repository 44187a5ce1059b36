"""Sort a set's files into labels, class lists, split lists and the rest."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from yolo_viz.datasets import limits, names
from yolo_viz.datasets.class_lists import ClassList, nearest, rank_as_class_list, read_class_list
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import Finding
from yolo_viz.datasets.formats import FILE_FORMATS, foreign, row_formats, rows, yolo
from yolo_viz.datasets.formats.rows import RowFormat
from yolo_viz.datasets.matching import ImageIndex
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.datasets.written import Entry, LabelFile, Problem

LABEL_SUFFIXES = {suffix for reader in FILE_FORMATS for suffix in reader.SUFFIXES}
_PROSE = re.compile(
    r"(read.?me|licen[cs]e|copying|requirements|changelog|changes\.csv|citation)(?![a-z])", re.IGNORECASE
)
_FILES_SAMPLED = 40  # of a folder, to tell its row format


@dataclass
class Survey:
    files: Files
    index: ImageIndex
    label_files: list[LabelFile] = field(default_factory=list)
    class_lists: list[ClassList] = field(default_factory=list)
    split_lists: list[Document] = field(default_factory=list)
    unrecognised: dict[str, str] = field(default_factory=dict)  # each file, and what it seems to be
    findings: list[Finding] = field(default_factory=list)
    guessed_encodings: dict[str, Finding] = field(default_factory=dict)  # by file
    _row_formats: dict[str, RowFormat | None] = field(default_factory=dict)  # by folder

    def read(self, listed: list[str], progress: Callable[[int, int], None] = lambda *_: None) -> None:
        """Class lists come first: they say how to read the rows."""
        lists = dict.fromkeys(name for name in listed if rank_as_class_list(name) is not None)
        rest = [name for name in listed if name not in lists]
        ahead = {name: None for name in lists if not self._has_image(name)}
        for name in ahead:
            self._read(name, rank_as_class_list(name))
        self._choose_row_formats([name for name in rest if names.suffix(name) == ".txt"])
        for done, name in enumerate(name for name in listed if name not in ahead):
            progress(done, len(listed))
            self._read(name, rank_as_class_list(name) if name in lists else None)
        sure = {(file.format, names.folder(file.name)) for file in self.label_files if not file.doubtful}
        self.label_files = [
            file
            for file in self.label_files
            if not file.doubtful or (file.format, names.folder(file.name)) in sure
        ]

    def lines(self, name: str) -> list[str]:
        try:
            return self._open(name, limits.SIDE_FILE_BYTES).lines
        except UnreadableError:
            return []

    def _has_image(self, name: str) -> bool:
        return bool(self.index.named(names.stem(name)))

    def _open(self, name: str, limit: int, has_image: bool = False) -> Document:
        document = Document(name, self.files.read(name, limit), has_image, self.files.encoding, self.index)
        if document.assumed_encoding:
            cause = f"the text is not Unicode, and was read as {document.assumed_encoding}"
            self.guessed_encodings[name] = Finding("assumed-encoding", names.base(name), name, "", cause)
        return document

    def _choose_row_formats(self, texts: list[str]) -> None:
        """By whole folders, so that one bad file is a fault, and a folder in a strange format is not."""
        folders, has_poses = defaultdict(list), any(declared.keypoints for declared in self.class_lists)
        for name in texts:
            folders[names.folder(name)].append(name)
        for folder, inside in folders.items():
            sample = self._sample([name for name in inside if self._has_image(name)]) or self._sample(inside)
            declared = nearest(self.class_lists, folder, indexed=True) if has_poses else None
            self._row_formats[folder] = rows.likeliest(
                row_formats(declared.keypoints if declared else 0), sample
            )
        kin = {_kind(folder): found for folder, found in self._row_formats.items() if found}
        for folder, found in self._row_formats.items():
            self._row_formats[folder] = found or kin.get(_kind(folder))

    def _sample(self, texts: list[str]) -> list[list[str]]:
        """The lines of some files from all over the folder. A set may be nearly all blank ones."""
        step = max(len(texts) // _FILES_SAMPLED, 1)
        files = (self.lines(name) for first in range(step) for name in texts[first::step])
        return list(
            itertools.islice((lines for lines in files if any(map(str.strip, lines))), _FILES_SAMPLED)
        )

    def _read(self, name: str, rank: int | None) -> None:
        has_image, suffix = self._has_image(name), names.suffix(name)
        is_label_kind = suffix in LABEL_SUFFIXES
        if rank is None and not is_label_kind:
            if seeming := foreign.by_suffix(suffix):
                self.unrecognised[name] = seeming
            return
        if not has_image and _PROSE.match(names.base(name)):
            return
        try:
            limit = limits.LABEL_FILE_BYTES if is_label_kind else limits.SIDE_FILE_BYTES
            # A photo called labels.jpg, as Ultralytics saves among its plots, does not own labels.csv.
            document = self._open(name, limit, has_image and rank is None)
            if rank is not None and not has_image and not document.text.strip():
                return  # an empty class list, not a background image's labels
            label_file = None if "imagesets/" in name.lower() else self._recognise(document, suffix)
            if label_file is None and rank is not None:
                self.class_lists += filter(None, [read_class_list(document, rank)])
                return
        except UnreadableError as error:
            self._unreadable(name, Problem(error.place, str(error)), has_image and is_label_kind)
            return
        if label_file is not None:
            self.label_files.append(label_file)
        if label_file is None and (seeming := foreign.by_content(document)):
            self.unrecognised[name] = seeming
        elif suffix == ".txt" and (label_file is None or label_file.doubtful):
            self.split_lists.append(document)

    def _recognise(self, document: Document, suffix: str) -> LabelFile | None:
        doubtful = None
        if suffix == ".txt":
            row_format = self._row_formats.get(names.folder(document.name))
            if row_format or not document.text.strip():
                doubtful = rows.read(document, row_format or yolo.BOXES)
                if doubtful and not doubtful.doubtful:
                    return doubtful
        for reader in FILE_FORMATS:
            if suffix in reader.SUFFIXES and (label_file := reader.read(document)):
                label_file.name, label_file.format = document.name, reader.NAME
                if not label_file.doubtful:
                    return label_file
                doubtful = doubtful or label_file
        return doubtful

    def _unreadable(self, name: str, problem: Problem, has_image: bool) -> None:
        if has_image:
            self.label_files.append(LabelFile([Entry(problems=[problem])], per_image=True, name=name))
        else:
            self.findings.append(Finding(problem.code, names.base(name), name, problem.place, problem.cause))


def _kind(folder: str) -> tuple[str, ...]:
    """The same for labels/train and labels/val."""
    return tuple(part for part in folder.split("/") if not names.split_named_by(part))
