"""The folders and zips that a visitor may pick: those under the folders given at launch."""

import contextlib
import itertools
import os
from pathlib import Path

from yolo_viz.datasets import archives

_PARTS = {"images", "labels", "annotations", "jpegimages", "imagesets"}
_DEPTH = 4
_MOST_OFFERED = 500
_ENTRIES_LOOKED_AT = 2000  # in one folder: a longer one holds images, not sets


def offered_sets(roots: list[Path], with_parts: bool = False) -> dict[str, Path]:
    """Paths by a name that shows nothing above its root. Links are not offered, so none leads outside.

    `with_parts` adds the folders that are only a part of a set, such as `images`.
    """
    offered: dict[str, Path] = {}
    for number, root in enumerate(roots, 1):
        offered[f"{root.name} ({number})" if root.name in offered else root.name or "/"] = root
    level = dict(offered)
    for _ in range(_DEPTH):
        below = ((f"{name}/{child.name}", child) for name, path in level.items() for child in _sets_in(path))
        below = (item for item in below if with_parts or item[1].name.lower() not in _PARTS)
        level = dict(itertools.islice(below, max(_MOST_OFFERED - len(offered), 0)))
        offered |= level
    return dict(sorted(offered.items(), key=lambda item: item[0].lower().split("/")))


def _sets_in(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return [
            Path(entry)
            for entry in itertools.islice(entries, _ENTRIES_LOOKED_AT)
            if not entry.is_symlink() and entry.name.isprintable() and _may_be_a_set(entry)
        ]
    return []


def _may_be_a_set(entry: os.DirEntry[str]) -> bool:
    return not entry.name.startswith((".", "__")) and (entry.is_dir() or archives.is_archive(entry.name))
