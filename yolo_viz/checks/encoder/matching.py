"""The tensors that a draft allows: several, as any object may win a shared cell, and either cell a border."""

from enum import IntEnum

import numpy as np

from yolo_viz.checks.encoder.draft import Draft
from yolo_viz.layouts.reading import GivenTensor


class Fit(IntEnum):
    """How well a draft accounts for a tensor."""

    NONE = 0
    VACUOUS = 1  # nothing against it, but no cell that it predicts in full
    LOOSE = 2  # it pushes objects off the grid or the class list, where encoders do all sorts of things
    EXACT = 3


class Placements:
    """Each cell that each object of a draft may go to, and its x, y, w and h there."""

    def __init__(self, draft: Draft) -> None:
        self.draft, grid = draft, draft.setup.grid
        cells = draft.place[..., 1] * grid + draft.place[..., 0]  # [nudge, object]
        is_new = cells != cells[0]
        is_new[0] = True
        nudges, self.objects = np.nonzero(is_new)
        self.cells = cells[is_new]
        xy = draft.xy[is_new] if draft.xy.ndim == 3 else draft.xy[self.objects]
        self.boxes = np.concatenate([xy, draft.wh[self.objects]], axis=1)
        self.classes = draft.class_index[self.objects]
        position = draft.position[nudges, self.objects]
        self.off_grid = ((position >= grid) | (position < -1e-3)).any(axis=1)

    @property
    def off_list(self) -> np.ndarray:
        blocks = self.draft.setup.class_blocks
        return ((self.classes < 0) | (self.classes >= blocks.shape[1])) & (len(blocks) > 0)

    @property
    def optional(self) -> np.ndarray:
        """Those that an encoder may well leave out."""
        tiny = (np.abs(self.draft.extent) < self.draft.setup.layout.skips_below).any(axis=1)
        return self.off_grid | self.off_list | tiny[self.objects]

    def vectors(self, found: np.ndarray | None = None) -> np.ndarray:
        """[placement, channel] values. `found`, the same from a tensor, settles what is left open."""
        setup = self.draft.setup
        vectors = np.zeros((len(self.cells), setup.depth))
        vectors[:, setup.channels["conf"]] = 1
        vectors[:, setup.channels["class-index"]] = self.classes[:, None]
        vectors[:, setup.slots] = self.boxes[:, None]
        bits = self.classes[:, None] == np.arange(setup.class_blocks.shape[1])
        if self.draft.keeps_class_bits and len(setup.class_blocks):
            unsure = self.optional | (np.bincount(self.objects)[self.objects] > 1)
            left = bits.copy()
            if found is not None:
                left[unsure] &= found[unsure][:, setup.class_blocks[0]] > 0.5
            bits |= self.any_in_cell(left)
        vectors[:, setup.class_blocks] = bits[:, None]
        return vectors

    def any_in_cell(self, flags: np.ndarray) -> np.ndarray:
        """[placement, k] flags, each raised for all the placements of a cell if it is for one."""
        by_cell = np.zeros((self.draft.setup.grid**2, flags.shape[1]), np.bool_)
        placements, columns = np.nonzero(flags)
        by_cell[self.cells[placements], columns] = True
        return by_cell[self.cells]

    def winners(self, cost: np.ndarray, skipped: np.ndarray) -> list[int]:
        """One placement a cell and at most one an object, the cheapest first."""
        cells, objects = self.cells.tolist(), self.objects.tolist()
        winner_of_cell: dict[int, int] = {}
        placed = set()
        order = np.argsort(cost, kind="stable")
        for flawless in (True, False):
            for index in order[((cost == 0) == flawless)[order] & ~skipped[order]].tolist():
                if cells[index] not in winner_of_cell and objects[index] not in placed:
                    winner_of_cell[cells[index]] = index
                    placed.add(objects[index])
            # An object on a border may have lost in one cell; it then owes the other cell nothing.
            placed |= {item for item, cell in zip(objects, cells, strict=True) if cell in winner_of_cell}
        return list(winner_of_cell.values())

    def tensor(self, vectors: np.ndarray, winners: list[int]) -> np.ndarray:
        grid = self.draft.setup.grid
        tensor = np.zeros((grid * grid, vectors.shape[1]))
        tensor[self.cells[winners]] = vectors[winners]
        return tensor.reshape(grid, grid, -1)


def write(draft: Draft) -> np.ndarray:
    """The draft's [row, column, channel] tensor, with the first listed object in a shared cell."""
    placements = Placements(draft)
    nudged = np.arange(len(placements.cells)) >= len(draft.corners)
    return placements.tensor(placements.vectors(), placements.winners(np.zeros(len(nudged)), nudged))


class Matcher:
    """Compares drafts with one tensor."""

    def __init__(self, target: GivenTensor) -> None:
        self.target = target
        self.by_cell = target.values.reshape(-1, target.values.shape[-1])
        self.filled = np.logical_or.reduce(~target.agree(self.by_cell, 0.0), axis=1)

    def fit(self, draft: Draft, mistaken: bool) -> Fit:
        """`mistaken`: whether the draft has a mistake. The right draft gets no benefit of the doubt."""
        placements = Placements(draft)
        if not self._sizes_account_for_every_cell(placements):
            return Fit.NONE
        vectors, winners, predicted = self._nearest(placements, mistaken)
        cells = placements.cells[winners]
        if self.filled[cells].sum() < self.filled.sum():
            return Fit.NONE
        if not self.target.agree(self.by_cell[cells], vectors[winners]).all():
            return Fit.NONE
        if not predicted:
            return Fit.VACUOUS
        return Fit.LOOSE if (placements.off_grid | placements.off_list).any() else Fit.EXACT

    def nearest(self, draft: Draft) -> np.ndarray:
        """Of the tensors that the draft allows, the one most like the user's."""
        placements = Placements(draft)
        return placements.tensor(*self._nearest(placements, mistaken=False)[:2])

    def _sizes_account_for_every_cell(self, placements: Placements) -> bool:
        """A quick test that rules out nearly all drafts."""
        found = self.by_cell[placements.cells[:, None], placements.draft.setup.slots[0, 2:]]
        unaccounted = self.filled.copy()
        unaccounted[placements.cells[self.target.agree(found, placements.boxes[:, 2:]).all(axis=1)]] = False
        return not unaccounted.any()

    def _nearest(self, placements: Placements, mistaken: bool) -> tuple[np.ndarray, list[int], bool]:
        """The placements' values, the winners, and whether some cell was predicted in full."""
        found = self.by_cell[placements.cells]
        vectors = placements.vectors(found)
        if placements.draft.setup.layout.shared_slots:
            self._share_slots(placements, vectors, found)
        predicted = self.target.agree(found, vectors).all(axis=1) & ~placements.off_list
        if mistaken:
            vectors = np.where(self._unpredictable(placements, found), found, vectors)
        cost = (~self.target.agree(found, vectors)).sum(axis=1)
        winners = placements.winners(cost, placements.optional & ~self.filled[placements.cells])
        return vectors, winners, bool(predicted.any())

    def _share_slots(self, placements: Placements, vectors: np.ndarray, found: np.ndarray) -> None:
        """Let each later slot hold any object of the same cell and class."""
        _, groups = np.unique([placements.cells, placements.classes], axis=1, return_inverse=True)
        groups = groups.ravel()
        for slot in placements.draft.setup.slots[1:]:
            held = np.isin(groups, groups[self.target.agree(found[:, slot], placements.boxes).all(axis=1)])
            vectors[np.ix_(held, slot)] = found[np.ix_(held, slot)]

    def _unpredictable(self, placements: Placements, found: np.ndarray) -> np.ndarray:
        """[placement, channel] values that depend on how an encoder clamps or wraps an index out of range."""
        setup = placements.draft.setup
        free = np.zeros(found.shape, bool)
        free[np.ix_(placements.off_grid, setup.slots[:, :2].ravel())] = True
        strays = np.flatnonzero(placements.off_list)
        if len(strays):
            landings = np.zeros_like(free)
            for block in setup.class_blocks:  # the bit stops at an end, wraps round, or spills next door
                landings[np.ix_(strays, block[[0, -1]])] = True
                landings[strays, (block[0] + placements.classes[strays]) % setup.depth] = True
            free |= placements.any_in_cell(landings) & (found == 1)
        return free & np.isfinite(found)
