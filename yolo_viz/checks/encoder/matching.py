"""Compare a draft with someone's tensor."""

from enum import IntEnum

import numpy as np

from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.checks.encoder.placements import Placements
from yolo_viz.checks.encoder.setup import Setup
from yolo_viz.layouts.reading import GivenTensor


class Fit(IntEnum):
    """How well a draft accounts for a tensor."""

    NONE = 0
    VACUOUS = 1  # nothing against it, but no slot that it predicts in full
    LOOSE = 2  # it pushes objects off the grid or the class list, where encoders do all sorts of things
    EXACT = 3


class Matcher:
    """Compares drafts with one tensor, but for the channels in `unchecked`."""

    def __init__(self, target: GivenTensor, unchecked: np.ndarray | None = None) -> None:
        self.target = target
        self.by_slot = target.values.reshape(-1, target.values.shape[-1])
        is_set = ~(np.abs(self.by_slot) <= target.tolerance)
        if unchecked is not None:
            is_set[:, unchecked] = False
        self.filled = is_set.any(axis=1)
        self._filled_count = np.count_nonzero(self.filled)

    def fit(self, draft: Draft, mistaken: bool) -> Fit:
        """`mistaken`: whether the draft has a mistake. The right draft gets no benefit of the doubt."""
        if draft.scale_order.arrays_reversed == self.target.in_order:
            return Fit.NONE
        placements = Placements(draft)
        if not self._could_fill_every_slot(placements):
            return Fit.NONE
        vectors, winners, predicted = self.nearest(placements, mistaken)
        slots = placements.slots[winners]
        if self.filled[slots].sum() < self._filled_count:
            return Fit.NONE
        if not self.target.agree(self.by_slot[slots], vectors[winners]).all():
            return Fit.NONE
        if not predicted:
            return Fit.VACUOUS
        return Fit.LOOSE if (placements.off_grid | placements.off_list).any() else Fit.EXACT

    def marks_its_objects(self, setup: Setup) -> bool:
        """Whether every filled slot has a confidence of 1, which no mistake changes."""
        return bool(self.target.agree(self.by_slot[self.filled][:, setup.channels["conf"]], 1.0).all())

    def nearest_tensor(self, draft: Draft) -> np.ndarray:
        """Of the tensors that the draft allows, the one most like the user's."""
        placements = Placements(draft)
        tensor = placements.tensor(*self.nearest(placements, mistaken=False)[:2])
        unchecked = draft.setup.channels["any"]
        tensor[:, unchecked] = np.nan_to_num(self.by_slot[:, unchecked])
        return tensor.reshape(self.target.values.shape)

    def near(self, found: np.ndarray, placements: Placements, numbers: slice) -> np.ndarray:
        """Where [placement, k] values are those `numbers` of the placements, or a rounding of them."""
        expected, slack = placements.numbers[:, numbers], placements.slack[:, numbers]
        return self.target.agree(found, np.clip(found, expected - slack, expected + slack))

    def _could_fill_every_slot(self, placements: Placements) -> bool:
        """Two quick tests, of slots and of sizes, that rule out nearly all drafts."""
        slots = placements.slots
        if len(set(slots[self.filled[slots]].tolist())) < self._filled_count:
            return False
        sizes = self.by_slot[slots[:, None], placements.draft.setup.box_channels[0, 2:]]
        sized = self.near(sizes, placements, slice(2, 4)).all(axis=1)
        return len(set(slots[sized & self.filled[slots]].tolist())) == self._filled_count

    def nearest(self, placements: Placements, mistaken: bool) -> tuple[np.ndarray, list[int], bool]:
        """The placements' values, the winners, and whether some slot was predicted in full."""
        setup, found = placements.draft.setup, self.by_slot[placements.slots]
        if setup.layout.any_class_order:
            placements.classes = self._their_class_numbers(placements, found)
        vectors = placements.vectors(found)
        vectors = np.where(self._left_open(placements, found), found, vectors)
        predicted = self.target.agree(found, vectors).all(axis=1) & ~placements.off_list
        if mistaken:
            vectors = np.where(self._unpredictable(placements, found), found, vectors)
        cost = (~self.target.agree(found, vectors)).sum(axis=1)
        winners = placements.winners(cost, placements.optional & ~self.filled[placements.slots])
        return vectors, winners, bool(predicted.any())

    def _left_open(self, placements: Placements, found: np.ndarray) -> np.ndarray:
        """[placement, channel] values that are right though they are not the draft's own."""
        setup = placements.draft.setup
        is_open: np.ndarray = np.zeros(found.shape, bool)
        is_open[:, setup.channels["any"]] = True
        if setup.blur is not None:
            for box in setup.box_channels:
                is_open[:, box] = self.near(found[:, box], placements, slice(4))
            weights = setup.channels["box-weight"]
            is_open[:, weights] = self.near(found[:, weights], placements, slice(4, 5))
        if setup.layout.shared_slots:  # each later box may be any object of the same cell and class
            groups = np.unique([placements.slots, placements.classes], axis=1, return_inverse=True)[1].ravel()
            for box in setup.box_channels[1:]:
                holders = groups[self.near(found[:, box], placements, slice(4)).all(axis=1)]
                is_open[np.ix_(np.isin(groups, holders), box)] = True
        return is_open & np.isfinite(found)

    def _their_class_numbers(self, placements: Placements, found: np.ndarray) -> np.ndarray:
        """Each class gets the number that it has where its box is right, unless another class has that."""
        setup = placements.draft.setup
        is_held = self.near(found[:, setup.box_channels[0]], placements, slice(4)).all(axis=1)
        numbers: dict[int, int] = {}
        pairs = zip(
            placements.classes[is_held].tolist(), classes_in(found[is_held], setup).tolist(), strict=True
        )
        for ours, theirs in pairs:
            if theirs >= 0 and theirs not in numbers.values():
                numbers.setdefault(ours, theirs)
        spare = (number for number in range(len(setup.scene.classes)) if number not in numbers.values())
        for ours in sorted(set(placements.classes.tolist()) - set(numbers)):
            numbers[ours] = next(spare, ours)
        return np.array([numbers[ours] for ours in placements.classes.tolist()], np.int64)

    def _unpredictable(self, placements: Placements, found: np.ndarray) -> np.ndarray:
        """[placement, channel] values that depend on how an encoder clamps or wraps an index out of range."""
        setup = placements.draft.setup
        free = np.zeros(found.shape, bool)
        free[np.ix_(placements.off_grid, setup.box_channels[:, :2].ravel())] = True
        strays = np.flatnonzero(placements.off_list)
        if len(strays):
            landings = np.zeros_like(free)
            for block in setup.class_blocks:  # the bit stops at an end, wraps round, or spills next door
                landings[np.ix_(strays, block[[0, -1]])] = True
                landings[strays, (block[0] + placements.classes[strays]) % setup.depth] = True
            free |= placements.any_in_slot(landings) & (found == 1)
        return free & np.isfinite(found)


def classes_in(vectors: np.ndarray, setup: Setup) -> np.ndarray:
    """The class that each of [slot, channel] vectors names, or -1."""
    vectors = np.clip(np.nan_to_num(vectors), -1e6, 1e6)
    if len(setup.class_blocks):
        bits = vectors[:, setup.class_blocks[0]]
        return np.where(bits.any(axis=-1), bits.argmax(axis=-1), -1)
    return vectors[:, setup.channels["class-index"][:1]].sum(axis=-1).round().astype(np.int64)
