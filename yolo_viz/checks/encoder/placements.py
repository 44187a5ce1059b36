"""The tensors that a draft allows: several, as any object may win a shared slot, and either cell a border."""

from functools import cached_property

import numpy as np

from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.errors import InputError

MOST_VALUES = 20_000_000


class Placements:
    """Each slot that each object of a draft may go to, and its x, y, w and h there."""

    def __init__(self, draft: Draft) -> None:
        self.draft, setup = draft, draft.setup
        self._sides = setup.slots.sides[draft.scale]
        rank = draft.anchor - setup.first_anchors[setup.anchor_scales[draft.anchor]]
        # A mistake can name a cell or an anchor that this scale lacks.
        rank = np.minimum(rank, setup.slots.anchor_counts[draft.scale] - 1)
        slots = setup.slots.number(draft.scale, np.minimum(draft.place, self._sides - 1), rank)
        self._is_new = slots != slots[0, 0]
        self._is_new[0, 0] = True
        self.objects = np.nonzero(self._is_new)[-1]
        self.slots = slots[self._is_new]
        self.classes = draft.class_index[self.objects]

    def _each(self, pairs: np.ndarray) -> np.ndarray:
        """[placement, 2] of a step's result."""
        spread = np.empty((*self._is_new.shape, 2))
        spread[:] = pairs
        return spread[self._is_new]

    def _numbers_of(self, draft: Draft) -> np.ndarray:
        weight = 2 - draft.extent[:, :1] * draft.extent[:, 1:]
        return np.concatenate([self._each(draft.xy), self._each(draft.wh), weight[self.objects]], axis=1)

    @cached_property
    def numbers(self) -> np.ndarray:
        """[placement, 5] x, y, w, h and the box's weight."""
        return self._numbers_of(self.draft)

    @cached_property
    def slack(self) -> np.ndarray:
        """How far rounding to whole pixels may have moved each of `numbers`."""
        blur = self.draft.setup.blur
        if blur is None:
            return np.zeros_like(self.numbers)
        return np.abs(self._numbers_of(self.draft.blurred(blur)) - self.numbers)

    @cached_property
    def off_grid(self) -> np.ndarray:
        draft = self.draft
        beyond = (draft.position >= self._sides) | (draft.position < -1e-3) | (draft.place >= self._sides)
        return np.logical_or.reduce(self._each(beyond), axis=1)

    @property
    def off_list(self) -> np.ndarray:
        blocks = self.draft.setup.class_blocks
        return ((self.classes < 0) | (self.classes >= blocks.shape[1])) & (len(blocks) > 0)

    @property
    def optional(self) -> np.ndarray:
        """Those that an encoder may well leave out."""
        setup, extent = self.draft.setup, np.abs(self.draft.extent)
        tiny = ((extent < setup.layout.skips_below) | (extent * setup.pixels < 1)).any(axis=1)
        return self.off_grid | self.off_list | tiny[self.objects]

    def vectors(self, found: np.ndarray | None = None) -> np.ndarray:
        """[placement, channel] values. `found`, the same from a tensor, settles what is left open."""
        setup = self.draft.setup
        vectors = np.zeros((len(self.slots), setup.depth))
        vectors[:, setup.channels["conf"]] = 1
        vectors[:, setup.channels["class-index"]] = self.classes[:, None]
        vectors[:, setup.channels["box-weight"]] = self.numbers[:, 4:]
        vectors[:, setup.box_channels] = self.numbers[:, None, :4]
        bits = self.classes[:, None] == np.arange(setup.class_blocks.shape[1])
        if self.draft.keeps_class_bits and len(setup.class_blocks):
            # With anchors, Darknet keeps the losers' bits and others clear them. Neither is a mistake.
            unsure = (
                self.optional | (np.bincount(self.objects)[self.objects] > 1) | bool(setup.layout.anchors)
            )
            left = bits.copy()
            if found is not None:
                left[unsure] &= found[unsure][:, setup.class_blocks[0]] > 0.5
            bits |= self.any_in_slot(left)
        vectors[:, setup.class_blocks] = bits[:, None]
        return vectors

    def any_in_slot(self, flags: np.ndarray) -> np.ndarray:
        """[placement, k] flags, each raised for all the placements of a slot if it is for one."""
        groups = np.unique(self.slots, return_inverse=True)[1]
        by_slot = np.zeros(flags.shape, np.bool_)
        placements, columns = np.nonzero(flags)
        by_slot[groups[placements], columns] = True
        return by_slot[groups]

    def winners(self, cost: np.ndarray, skipped: np.ndarray) -> list[int]:
        """One placement a slot and at most one an object, the cheapest first."""
        slots, objects = self.slots.tolist(), self.objects.tolist()
        winner_of_slot: dict[int, int] = {}
        placed = set()
        order = np.argsort(cost, kind="stable")
        for flawless in (True, False):
            for index in order[((cost == 0) == flawless)[order] & ~skipped[order]].tolist():
                if slots[index] not in winner_of_slot and objects[index] not in placed:
                    winner_of_slot[slots[index]] = index
                    placed.add(objects[index])
            # An object on a border may have lost in one cell; it then owes the other cell nothing.
            placed |= {item for item, slot in zip(objects, slots, strict=True) if slot in winner_of_slot}
        return list(winner_of_slot.values())

    def tensor(self, vectors: np.ndarray, winners: list[int]) -> np.ndarray:
        """[slot, channel]"""
        tensor = np.zeros((self.draft.setup.slots.count, vectors.shape[1]))
        tensor[self.slots[winners]] = vectors[winners]
        return tensor


def write(draft: Draft) -> np.ndarray:
    """The draft's [slot, channel] tensor. The first object wins a shared cell, and the last an anchor."""
    if draft.setup.slots.count * draft.setup.depth > MOST_VALUES:
        raise InputError(
            f"the target would hold over {MOST_VALUES:,} values; give the layout a smaller input size"
        )
    placements = Placements(draft)
    nudged = np.arange(len(placements.slots)) >= len(draft.corners)
    cost = -1 - placements.objects if draft.setup.layout.anchors else np.zeros(len(nudged))
    return placements.tensor(placements.vectors(), placements.winners(cost, nudged))
