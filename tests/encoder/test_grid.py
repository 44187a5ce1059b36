import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yolo_viz.geometry import RESIZES, Grid, Resize


def random_labels(rng, count, size):
    corners = np.sort(rng.integers(0, size, (count, 2, 2)), axis=1) + np.array([[0], [1]])
    return np.column_stack([corners.reshape(-1, 4), rng.integers(0, 3, count)]).astype(float)


@pytest.mark.parametrize(
    ("grid", "box", "cell"),
    [
        (Grid.stretched(7, (700, 350)), (500, 60, 560, 80), (1, 5)),
        (Grid.stretched(7, (700, 350)), (180, 40, 220, 60), (1, 2)),  # on a border: the later cell
        (Grid.stretched(7, (700, 350)), (690, -30, 750, 10), (0, 6)),  # outside: the nearest
        (Grid.strided(32, (200, 100)), (190, 94, 200, 100), (3, 6)),  # the overhanging cells
    ],
)
def test_centre_cell(grid, box, cell):
    assert tuple(np.ravel(grid.centre_cells([box]))) == cell


def test_first_box_of_each_image_keeps_its_cell():
    boxes = [(0, 0, 10, 10), (50, 0, 60, 10), (2, 2, 8, 8), (2, 2, 8, 8), (50, 0, 60, 10)]
    grid = Grid.stretched(7, [(70, 70)] * 3 + [(700, 700)] * 2)
    assert grid.keepers(boxes, [0, 0, 0, 1, 1]).tolist() == [0, 1, 0, 3, 3]
    assert grid.kept(boxes, [0, 0, 0, 1, 1]).tolist() == [True, True, False, True, False]


def test_letterbox_centres_the_image_between_bars():
    resize = Resize.letterbox([(800, 400), (100, 200)], (400, 400))
    assert resize.apply([(0, 0, 800, 400), (0, 0, 100, 200)]).tolist() == [
        [0, 100, 400, 300],
        [100, 0, 300, 400],
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    seed=st.integers(0, 2**32),
    count=st.integers(0, 30),
    resizing=st.sampled_from(list(RESIZES)),
    grid=st.sampled_from(
        [Grid.stretched(7, (416, 320)), Grid.strided(32, (416, 320)), Grid.strided(48, (416, 320))]
    ),
)
def test_round_trip_returns_exactly_the_kept_boxes(seed, count, resizing, grid):
    rng = np.random.default_rng(seed)
    size = rng.integers(50, 900, 2)
    labels = random_labels(rng, count, size)
    resize = RESIZES[resizing](size, (416, 320))
    resized = np.column_stack([resize.apply(labels[:, :4]), labels[:, 4]])
    decoded, kept = grid.decode(grid.encode(resized)), grid.kept(resized[:, :4])
    decoded[:, :4] = resize.undo(decoded[:, :4])
    assert sorted(decoded.round(2).tolist()) == sorted(labels[kept].tolist())
