"""Sort a set's files into labels, class lists, split lists and the rest."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from yolo_viz.datasets import limits, names
from yolo_viz.datasets.class_lists import ClassList, rank_as_class_list, read_class_list
from yolo_viz.datasets.document import Document
from yolo_viz.datasets.findings import Finding
from yolo_viz.datasets.formats import FORMATS
from yolo_viz.datasets.matching import ImageIndex
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.datasets.written import Entry, LabelFile, Problem

LABEL_SUFFIXES = {suffix for reader in FORMATS for suffix in reader.SUFFIXES}
_PROSE = re.compile(r"(read.?me|licen[cs]e|copying|requirements|changelog|citation)(?![a-z])", re.IGNORECASE)


@dataclass
class Survey:
    files: Files
    index: ImageIndex
    label_files: list[LabelFile] = field(default_factory=list)
    class_lists: list[ClassList] = field(default_factory=list)
    split_lists: list[Document] = field(default_factory=list)
    unrecognised: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def read(self, listed: list[str], progress: Callable[[int, int], None]) -> None:
        for done, name in enumerate(listed):
            progress(done, len(listed))
            self._read(name)
        sure = {(file.format, names.folder(file.name)) for file in self.label_files if not file.doubtful}
        self.label_files = [
            file for file in self.label_files if (file.format, names.folder(file.name)) in sure
        ]

    def _read(self, name: str) -> None:
        has_image = bool(self.index.named(names.stem(name)))
        rank = rank_as_class_list(name)
        is_label_kind = names.suffix(name) in LABEL_SUFFIXES
        if (rank is None and not is_label_kind) or (not has_image and _PROSE.match(names.base(name))):
            return
        try:
            limit = limits.LABEL_FILE_BYTES if is_label_kind else limits.SIDE_FILE_BYTES
            # A photo called labels.jpg, as Ultralytics saves among its plots, does not own labels.csv.
            document = Document(name, self.files.read(name, limit), has_image and rank is None)
            if rank is not None and not has_image and not document.text.strip():
                return  # an empty class list, not a background image's labels
            label_file = None if "imagesets/" in name.lower() else _recognise(document)
            if label_file is None and rank is not None:
                self.class_lists += filter(None, [read_class_list(document, rank)])
                return
        except UnreadableError as error:
            self._unreadable(name, Problem(error.place, str(error)), has_image and is_label_kind)
            return
        if label_file is not None:
            self.label_files.append(label_file)
        if names.suffix(name) == ".txt" and (label_file is None or label_file.doubtful):
            self.split_lists.append(document)
        elif label_file is None:
            self.unrecognised.append(name)

    def _unreadable(self, name: str, problem: Problem, has_image: bool) -> None:
        if has_image:
            self.label_files.append(LabelFile([Entry(problems=[problem])], per_image=True, name=name))
        else:
            self.findings.append(Finding(problem.code, names.base(name), name, problem.place, problem.cause))


def _recognise(document: Document) -> LabelFile | None:
    suffix, doubtful = names.suffix(document.name), None
    for reader in FORMATS:
        if suffix in reader.SUFFIXES and (label_file := reader.read(document)):
            label_file.name, label_file.format = document.name, reader.NAME
            if not label_file.doubtful:
                return label_file
            doubtful = doubtful or label_file
    return doubtful
