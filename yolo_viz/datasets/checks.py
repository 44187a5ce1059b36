"""Turn the boxes as written into usable ones, with a finding for each fault."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.written import REGION, Entry, LabelFile

_SLACK = 1 + 1e-6  # pixels that an edge may lie outside, for rounding and for tools that count from 1
_EDGES = ("left", "top", "right", "bottom")

ClassNamer = Callable[[str], str | None]


class Labels(NamedTuple):
    """What one file says of one picture."""

    image: int
    file: LabelFile
    entry: Entry
    name_of: ClassNamer


class UsableBoxes(NamedTuple):
    images: np.ndarray
    xyxy: np.ndarray
    names: list[str]
    kinds: np.ndarray
    files: list[str]
    places: list[str]
    region_images: np.ndarray
    regions: np.ndarray


@dataclass
class _Written:
    """Every box of the set, as columns."""

    images: np.ndarray
    xyxy: np.ndarray  # in pixels
    labels: list[str]
    names: list[str | None]
    kinds: np.ndarray
    files: list[str]
    places: list[str]


def check_boxes(
    labels: list[Labels], keys: list[str], sizes: np.ndarray, in_two_splits: set[str]
) -> tuple[UsableBoxes, list[Finding]]:
    """`labels` come in the order of their pictures."""
    written = _columns(labels, sizes)
    xyxy, size = written.xyxy, sizes[written.images]
    extent = xyxy[:, 2:] - xyxy[:, :2]
    low, high = np.minimum(xyxy[:, :2], xyxy[:, 2:]), np.maximum(xyxy[:, :2], xyxy[:, 2:])
    reach = np.hstack([-low, high - size])  # past each edge
    mended = np.hstack([low.clip(0), np.minimum(high, size)])
    numbers = {name: number for number, name in enumerate({None: 0} | dict.fromkeys(written.names))}
    classes = np.fromiter(map(numbers.__getitem__, written.names), np.int64, len(xyxy))

    is_object = written.kinds != REGION
    known = is_object & (classes > 0)
    drawn = known & (extent != 0).all(axis=1)
    inside = (mended[:, 0] < mended[:, 2]) & (mended[:, 1] < mended[:, 3])
    firsts = _firsts(np.column_stack([written.images, classes * (drawn & inside), mended]))
    repeated = drawn & inside & (firsts != np.arange(len(firsts)))
    usable = drawn & inside & ~repeated
    kept_before = np.cumsum(usable) - usable
    within_image = kept_before - kept_before[np.searchsorted(written.images, written.images)]

    def found(code: str, chosen: np.ndarray, cause: Callable[[int], str]) -> Iterator[Finding]:
        for box in np.flatnonzero(chosen).tolist():
            yield Finding(
                code,
                keys[written.images[box]],
                written.files[box],
                written.places[box],
                cause(box),
                written.names[box] or written.labels[box],
                tuple(xyxy[box].tolist()),
                int(within_image[firsts[box]]) if usable[firsts[box]] else None,
            )

    def measures(box: int) -> str:
        return "the box is {:.4g} wide and {:.4g} high".format(*extent[box])

    def overhang(box: int) -> str:
        image = "the {}x{} image".format(*size[box])
        if not inside[box]:
            return f"the box lies wholly outside {image}"
        return f"{reach[box].max():.1f} px past the {_EDGES[reach[box].argmax()]} edge of {image}"

    def repeat(box: int) -> str:
        file, place = written.files[firsts[box]], written.places[firsts[box]]
        return f"it repeats {place if file == written.files[box] else f'{file}, {place}'}"

    def undeclared(box: int) -> str:
        return f"the set declares no class {quoted(written.labels[box])}"

    for box in np.flatnonzero(repeated).tolist():  # where two splits hold one picture, that is the fault
        if keys[written.images[box]] in in_two_splits and written.files[box] != written.files[firsts[box]]:
            repeated[box] = False
    findings = [
        *_size_mismatches(labels, keys, sizes),
        *found("unknown-class", is_object & ~known, undeclared),
        *found("empty-box", known & ~drawn, measures),
        *found("inverted-box", drawn & (extent < 0).any(axis=1), measures),
        *found("out-of-bounds", drawn & (~inside | (reach.max(axis=1) > _SLACK)), overhang),
        *found("duplicate-box", repeated, repeat),
        *found("sub-pixel-box", usable & (abs(extent) < 0.99).any(axis=1), measures),
    ]
    regions, chosen = ~is_object & inside, usable.tolist()
    boxes = UsableBoxes(
        images=written.images[usable],
        xyxy=mended[usable],
        names=list(filter(None, itertools.compress(written.names, chosen))),
        kinds=written.kinds[usable],
        files=list(itertools.compress(written.files, chosen)),
        places=list(itertools.compress(written.places, chosen)),
        region_images=written.images[regions],
        regions=mended[regions],
    )
    return boxes, findings


def _columns(labels: list[Labels], sizes: np.ndarray) -> _Written:
    boxes = [box for item in labels for box in item.entry.boxes]
    counts = np.array([len(item.entry.boxes) for item in labels], np.int64)
    images = np.repeat(np.array([item.image for item in labels], np.int64), counts)
    values = itertools.chain.from_iterable(box.xyxy for box in boxes)
    xyxy = np.fromiter(values, np.float64, 4 * len(boxes)).reshape(-1, 4)
    in_fractions = np.repeat(np.array([item.file.normalised for item in labels], bool), counts)
    return _Written(
        images=images,
        xyxy=xyxy * np.where(in_fractions[:, None], np.tile(sizes[images], 2), 1),
        labels=[box.label for box in boxes],
        names=[item.name_of(box.label) for item in labels for box in item.entry.boxes],
        kinds=np.array([box.kind for box in boxes], np.int8),
        files=[item.file.name for item in labels for _ in item.entry.boxes],
        places=[box.place for box in boxes],
    )


def _firsts(rows: np.ndarray) -> np.ndarray:
    """For each row, the index of the first that equals it."""
    as_bytes = np.ascontiguousarray(rows + 0.0).view(f"V{rows.shape[1] * 8}").ravel()  # + 0.0: -0.0 is 0.0
    _, first, group = np.unique(as_bytes, return_index=True, return_inverse=True)
    return first[group]


def _size_mismatches(labels: list[Labels], keys: list[str], sizes: np.ndarray) -> Iterator[Finding]:
    displayed = list(map(tuple, sizes.tolist()))
    for image, file, entry, _ in labels:
        if entry.size and entry.size != displayed[image]:
            cause = "the labels say {:g}x{:g}, but the image is {}x{}".format(*entry.size, *displayed[image])
            yield Finding("size-mismatch", keys[image], file.name, entry.place, cause)
