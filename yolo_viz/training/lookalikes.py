"""Which pictures of a set are one picture: copied, saved again, resized, or augmented by Roboflow."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from yolo_viz.datasets import Dataset, names

_SIDE, _BLOCK = 32, 8
# In grey levels. Saving again moves no pixel of a thumbnail this far, and moving an object does.
_PIXEL_SLACK, _BLOCK_SLACK, _MEAN_SLACK = 16, 4, 2
_NEIGHBOURS = 500  # in order of brightness


def lookalike_groups(dataset: Dataset, indices: Sequence[int]) -> list[list[int]]:
    """The pictures in groups, each of one picture and its copies."""
    leaders = list(range(len(indices)))

    def leader(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    for one, other in (*_of_one_origin(dataset, indices), *_alike(dataset, indices)):
        leaders[leader(one)] = leader(other)
    groups: dict[int, list[int]] = {}
    for place, index in enumerate(indices):
        groups.setdefault(leader(place), []).append(index)
    return list(groups.values())


def _of_one_origin(dataset: Dataset, indices: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Roboflow calls each augmented copy NAME.rf.HASH.jpg."""
    firsts: dict[object, int] = {}
    for place, index in enumerate(indices):
        yield place, firsts.setdefault(dataset.digests[index], place)
        original, is_copy, _ = names.base(dataset.keys[index]).partition(".rf.")
        if is_copy:
            yield place, firsts.setdefault(original, place)


def _alike(dataset: Dataset, indices: Sequence[int]) -> Iterator[tuple[int, int]]:
    thumbnails = np.stack([_thumbnail(dataset, index) for index in indices])
    across = _SIDE // _BLOCK
    blocks = thumbnails.reshape(-1, across, _BLOCK, across, _BLOCK).mean(axis=(2, 4)).reshape(-1, across**2)
    order = np.argsort(blocks.mean(axis=1), kind="stable")
    blocks, means = blocks[order], blocks[order].mean(axis=1)
    is_alone = np.ones(len(order), bool)  # one link a picture keeps a set of copies from taking square room
    for step in range(1, min(_NEIGHBOURS + 1, len(order))):
        near = np.flatnonzero(is_alone[:-step] & (means[step:] - means[:-step] <= _MEAN_SLACK))
        near = near[abs(blocks[near] - blocks[near + step]).max(axis=1) <= _BLOCK_SLACK]
        change = thumbnails[order[near]].astype(np.int16) - thumbnails[order[near + step]]
        near = near[abs(change).max(axis=(1, 2)) <= _PIXEL_SLACK]
        is_alone[near] = False
        yield from zip(order[near].tolist(), order[near + step].tolist(), strict=True)


def _thumbnail(dataset: Dataset, index: int) -> np.ndarray:
    picture = dataset.open_image(dataset.image(index), 8 * _SIDE).convert("L")
    return np.asarray(picture.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
