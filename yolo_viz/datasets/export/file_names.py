"""A name for each exported picture that no other has, and that any system and any loader can take."""

import re
from collections import Counter

from yolo_viz.datasets import names
from yolo_viz.datasets.class_lists import rank_as_class_list
from yolo_viz.datasets.export.formats import Format
from yolo_viz.datasets.export.records import CleanSet

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\ufffe\uffff\\:*?"<>|]|^\s|\s$')
# Windows keeps some of these for devices. The others would be paired with the export's own files.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d|changes|data|instances(_\w+)?", re.IGNORECASE)
_LONGEST_STEM_BYTES = 230


def give_names(clean: CleanSet, target: Format) -> None:
    """A label file goes by the stem, so a.jpg and a.png clash, as do A.jpg and a.jpg."""
    taken: set[tuple[str, str]] = set()
    tried: Counter[tuple[str, str]] = Counter()
    for picture in clean.pictures:
        folder, own = target.folder_of(picture.split), names.base(picture.key)
        wanted, suffix = _safe(names.stem(own), target), own[len(names.stem(own)) :]
        stem, key = wanted, (folder, names.folded(wanted))
        while not taken.isdisjoint(claims := {(folder, names.folded(stem + end)) for end in ("", suffix)}):
            tried[key] += 1
            stem = f"{wanted}_{tried[key] + 1}"
        taken |= claims
        picture.name = stem + suffix
        if picture.name != own:
            why = "another picture has its name" if stem != wanted else "its name would be misread"
            clean.note(picture, "picture renamed", own, picture.name, why)


def _safe(stem: str, target: Format) -> str:
    stem = _UNSAFE.sub("_", stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore"))
    stem = re.sub(r"\s", "_", stem) if target.lists_stems else stem
    is_list = rank_as_class_list(f"{stem}.txt") is not None or names.is_split(f"{stem}.txt")
    return f"{stem}_" if is_list or _RESERVED.fullmatch(stem) else stem
