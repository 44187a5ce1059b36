"""A set as it was read: its images, their usable boxes, and the findings."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from yolo_viz import limits
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.datasets.written import CROWD, DIFFICULT
from yolo_viz.errors import InputError

if TYPE_CHECKING:
    from PIL import Image

# Why a picture is not fit to train on or to score, by the finding that shows it.
_UNFIT = {
    "unreadable-image": "undecodable",
    "size-mismatch": "size-mismatched",
    "unreadable-labels": "unlabelled",
    "not-normalised": "unlabelled",
    "missing-labels": "unlabelled",
    "not-annotated": "unlabelled",
}


@dataclass(frozen=True, eq=False, slots=True)
class LabelledImage:
    key: str  # its path within the set
    width: int  # as displayed, after EXIF rotation
    height: int
    boxes: np.ndarray  # [box, 4] x0, y0, x1, y1 in displayed pixels
    classes: np.ndarray  # [box] indices into Dataset.classes
    split: str | None  # "train", "val" or "test"
    crowd: np.ndarray  # [box] see Dataset.box_crowd
    difficult: np.ndarray
    regions: np.ndarray  # [region, 4] parts of the picture that were not labelled, for scores to pass over


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Kept as columns, so that a figure over a million boxes is a few array operations."""

    # `read_dataset(source, copy, encoding=encoding, images=images_folder)` reads the same set again
    source: Path
    encoding: str | None
    images_folder: Path | None
    copy: str  # the label files that were read
    copies: tuple[str, ...]  # every copy of the labels, the default first
    format: str
    classes: tuple[str, ...]  # in the declared order; names that no list declares are sorted
    class_numbers: tuple[int, ...] | None  # the set's own index or id for each; None if it has only names
    findings: list[Finding]  # all but cell collisions, which depend on the grid: see `audit`
    unrecognised: dict[str, str]  # files in no format that is read, and what each seems to be
    defined_by: tuple[str, ...]  # the data.yaml that says which files are the set, if one does
    files: Files
    # One item an image
    keys: list[str]
    sizes: np.ndarray  # [image, 2] width, height
    splits: list[str | None]
    digests: np.ndarray  # [image] 64 bits of a hash of the file
    starts: np.ndarray  # [image + 1] where each image's boxes start
    # One item a box
    boxes: np.ndarray  # [box, 4]
    box_classes: np.ndarray
    box_kinds: np.ndarray  # PLAIN, DIFFICULT or CROWD
    box_files: list[str]
    box_places: list[str]
    # One item a region
    regions: np.ndarray
    region_images: np.ndarray

    def __repr__(self) -> str:
        return f"<Dataset {self.source.name}: {len(self.keys):,} images, {len(self.boxes):,} boxes>"

    @cached_property
    def images(self) -> list[LabelledImage]:
        """Every image that opens, labelled or not, in order of key."""
        return [self.image(index) for index in range(len(self.keys))]

    @cached_property
    def box_images(self) -> np.ndarray:
        """[box] the index of each box's image."""
        return np.repeat(np.arange(len(self.keys)), np.diff(self.starts))

    @cached_property
    def box_image_sizes(self) -> np.ndarray:
        """[box, 2] the width and height of each box's image."""
        return self.sizes[self.box_images]

    @cached_property
    def box_crowd(self) -> np.ndarray:
        """[box] regions to pass over, not objects: COCO crowds, Open Images groups, ignored regions."""
        return self.box_kinds == CROWD

    @cached_property
    def box_difficult(self) -> np.ndarray:
        """[box] real objects that scores neither ask for nor punish, as VOC's `difficult`."""
        return self.box_kinds == DIFFICULT

    @cached_property
    def unfit(self) -> dict[str, str]:
        """The pictures not to train on or score, by key: "unlabelled", "undecodable" or "size-mismatched".

        One whose labels could be read only in part is unlabelled. Undecodable ones are not in `keys`.
        """
        # A data.yaml set marks background by having no label file. Most of a split is never background.
        bare = Counter(
            self.splits[self.index_of[finding.image]] for finding in self.findings if finding.excused
        )
        unlabelled = {split for split, count in Counter(self.splits).items() if 2 * bare[split] > count}
        return {
            finding.image: _UNFIT[finding.code]
            for finding in self.findings
            if finding.code in _UNFIT
            and (not finding.excused or self.splits[self.index_of[finding.image]] in unlabelled)
            and (finding.image in self.index_of or finding.code == "unreadable-image")
        }

    @cached_property
    def fit(self) -> np.ndarray:
        """[image] which pictures are not in `unfit`."""
        return np.array([key not in self.unfit for key in self.keys], bool)

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.keys)}

    @cached_property
    def description(self) -> str:
        """What was read: the format, the label files and the splits."""
        counts = Counter(self.splits)
        splits = [f"{split} {counts[split]:,}" for split in ("train", "val", "test") if counts[split]]
        if splits and counts[None]:
            splits.append(f"{counts[None]:,} in none")
        read = f"{self.source.name}: {self.format or 'labels'} from {self.copy}"
        read += f", as {' and '.join(self.defined_by[:3])} defines it" * bool(self.defined_by)
        return f"{read}; splits: {', '.join(splits)}" if splits else read

    @property
    def unrecognised_note(self) -> str:
        more = f" and {len(self.unrecognised) - 5:,} more" if len(self.unrecognised) > 5 else ""
        named = [f"{name} ({seeming})" for name, seeming in list(self.unrecognised.items())[:5]]
        return f"Not read as labels: {', '.join(named)}{more}"

    def image(self, index: int) -> LabelledImage:
        own = slice(self.starts[index], self.starts[index + 1])
        width, height = self.sizes[index].tolist()
        return LabelledImage(
            key=self.keys[index],
            width=width,
            height=height,
            boxes=self.boxes[own],
            classes=self.box_classes[own],
            split=self.splits[index],
            crowd=self.box_crowd[own],
            difficult=self.box_difficult[own],
            regions=self.regions[slice(*self.region_images.searchsorted([index, index + 1]))],
        )

    def finding(self, code: str, box: int, cause: str) -> Finding:
        """A finding about one of `boxes`."""
        image = self.box_images[box]
        name, xyxy = self.classes[self.box_classes[box]], tuple(self.boxes[box].tolist())
        where = self.keys[image], self.box_files[box], self.box_places[box]
        return Finding(code, *where, cause, name, xyxy, box - int(self.starts[image]))

    def box_named(self, box: int) -> str:
        """As the boards number it, and where it is written."""
        number = box - self.starts[self.box_images[box]]
        return f"#{number} {quoted(self.classes[self.box_classes[box]])} ({self.box_places[box]})"

    def images_holding(self, chosen: np.ndarray) -> list[int]:
        """The images with any of the boxes in a [box] mask, those with the most first."""
        counts = np.bincount(self.box_images[chosen])
        return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()

    def open_image(self, image: LabelledImage, side: int = limits.PHOTO_SIDE_KEPT) -> Image.Image:
        """The picture, upright, in RGB and at most `side` pixels a side."""
        from yolo_viz.io import pictures  # an audit of plain JPEG files never needs Pillow

        try:
            return pictures.open_photo(self.files.read(image.key, limits.PHOTO_BYTES), image.key, side)[0]
        except UnreadableError as error:
            raise InputError(f"{image.key}: {error}") from None
