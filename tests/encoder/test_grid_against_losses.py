"""The centre-cell rule exists in NumPy and in TensorFlow. These tests keep the two the same."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from yolo_viz import LossSettings
from yolo_viz.families.tensors.objective import compute_loss
from yolo_viz.geometry import Grid

seeds, sizes = st.integers(0, 2**32), st.tuples(st.integers(64, 700), st.integers(64, 700))


def crowded_labels(seed, cell_size, size):
    """Centres on borders, a hair from them, between them and outside the image."""
    rng = np.random.default_rng(seed)
    on_lines = rng.integers(-1, 2 * np.divide(size, cell_size) + 2, (40, 2)) * np.divide(cell_size, 2)
    centres = on_lines + rng.choice([0, 0, 1e-5, -1e-5, 3], (40, 2))
    halves = rng.uniform(2, 60, (40, 2))
    return np.column_stack([centres - halves, centres + halves, rng.integers(0, 3, 40)]).astype(np.float32)


def record_of(loss, labels):
    return compute_loss(
        loss, labels[None], [np.zeros((1, *shape), np.float32) for shape in loss.prediction_shapes]
    )


@settings(max_examples=20)
@given(seeds, sizes, st.integers(1, 14))
def test_v1_target_fills_the_cells_of_the_response_mask(seed, size, cells):
    loss, grid = (
        LossSettings(loss="v1-paper", width=size[0], height=size[1], grid=cells),
        Grid.stretched(cells, size),
    )
    labels = crowded_labels(seed, loss.cell_sizes[0], size)
    response = record_of(loss, labels).response.numpy()[0, ..., 0]  # [object, row, column]
    kept, (row, column) = grid.kept(labels[:, :4]), grid.centre_cells(labels[:, :4])
    assert np.argwhere(response).tolist() == np.column_stack([range(40), row, column])[kept].tolist()
    assert np.array_equal(grid.encode(labels)[..., 0], response.sum(axis=0))


@settings(max_examples=20)
@given(seeds, sizes, st.sampled_from([(32, 16), (48, 20)]))
def test_v4_grids_keep_the_objects_that_the_loss_keeps(seed, size, strides):
    loss = LossSettings(loss="v4-luoyi", width=size[0], height=size[1], strides=strides)
    labels = crowded_labels(seed, (strides[0],) * 2, size)
    for stride, shape, scale in zip(strides, loss.grids, record_of(loss, labels).scales, strict=True):
        grid = Grid.strided(stride, size)
        assert (grid.rows, grid.columns) == shape
        assert np.array_equal(grid.kept(labels[:, :4]), scale.kept.numpy()[0, :, 0])
        assert np.array_equal(np.column_stack(grid.centre_cells(labels[:, :4])), scale.cell.numpy()[0, :, 1:])
