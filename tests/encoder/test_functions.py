"""Encoder functions, written in the ways that people write them."""

import functools

import numpy as np
import pytest
from ml_dtypes import bfloat16

from tests.encoder.reference import VARIANTS, encode
from yolo_viz import InputError, assert_encoder, check_encoder
from yolo_viz.layouts.layout import PRESETS


def looping(boxes, labels, img_w, img_h, S=7, C=20, shift=0, pick=int):
    target = np.zeros((S, S, 5 + C), np.float32)
    for (x0, y0, x1, y1), label in zip(boxes, labels, strict=True):
        u, v = (x0 + x1) / 2 / img_w, (y0 + y1) / 2 / img_h
        column, row = min(pick(u * S), S - 1), min(pick(v * S), S - 1)
        if target[row, column, 0] == 0:
            target[row, column, -4:] = u * S - column, v * S - row, (x1 - x0) / img_w, (y1 - y0) / img_h
            target[row, column, [0, 1 + label + shift]] = 1
    return target


def in_place_and_never_clearing(bboxes, classes, image_shape):
    height, width = image_shape
    bboxes /= [width, height, width, height]
    target = np.zeros((14, 14, 30))
    for centre, size, k in zip(
        (bboxes[:, :2] + bboxes[:, 2:]) / 2, bboxes[:, 2:] - bboxes[:, :2], classes, strict=True
    ):
        column, row = cell = (np.ceil(centre * 14) - 1).astype(int)
        target[row, column, :10] = [*(centre * 14 - cell), *size, 1] * 2
        target[row, column, 10 + k] = 1
    return target


class Tensor:
    """Like PyTorch's: it refuses to convert while it needs a gradient."""

    def __init__(self, array, needs_gradient=True):
        self.array, self.needs_gradient = array, needs_gradient

    def detach(self):
        return Tensor(self.array, False)

    def cpu(self):
        return self

    def numpy(self):
        assert not self.needs_gradient
        return self.array


class Dataset:
    def encode(self, gt_boxes, gt_labels, *, height, width):
        return looping(gt_boxes, gt_labels, width, height, S=13, C=2)


@pytest.mark.parametrize(
    "function",
    [
        looping,
        Dataset().encode,
        lambda b, c, w, h, classes=4: looping(b, c, w, h, C=classes),
        functools.partial(looping, S=4, C=1),
        lambda *arguments: looping(*arguments).ravel(),
        lambda image, boxes, labels: (image, Tensor(looping(boxes, labels, *image.shape[1::-1]))),
        lambda objects, W, H: looping(objects[:, :4], objects[:, 4].astype(int), W, H).tolist(),
        lambda boxes, labels, w, h, S, num_classes: looping(boxes, labels, w, h, S, num_classes)[None],
    ],
)
def test_correct_functions_pass(function):
    assert_encoder(function, "darknet")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_tensorflow_tensors(dtype):
    import tensorflow as tf

    assert_encoder(lambda *given: tf.cast(looping(*given), dtype), "darknet")


class BrainFloatTensor:
    """PyTorch's bfloat16, which must be widened before NumPy takes it."""

    dtype = "torch.bfloat16"

    def __init__(self, values):
        self.rounded = values.astype(bfloat16)

    def detach(self):
        return self

    cpu = detach

    def numpy(self):
        raise TypeError("Got unsupported ScalarType BFloat16")

    def float(self):
        return self.rounded.astype(np.float32)


def test_pytorch_bfloat16():
    assert_encoder(lambda *given: BrainFloatTensor(looping(*given)), "darknet")


@pytest.mark.parametrize("options", [{"grid": 0}, {"classes": 0}, {"classes": 10**9}, {"size": (0, 0)}])
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        check_encoder(looping, "darknet", **options)


def test_a_function_for_one_image_size():
    def fixed(boxes, labels):
        return looping(boxes, labels, 416, 416)

    assert check_encoder(fixed, "darknet", size=(416, 416))
    with pytest.raises(InputError, match="size="):
        check_encoder(fixed, "darknet")


def test_given_dimensions_reach_the_function():
    report = check_encoder(looping, "darknet", classes=["cat", "dog"], grid=5)
    assert report
    assert report.probes["wide image"].theirs.shape == (5, 5, 7)


def test_a_name_that_could_mean_two_things_is_not_guessed():
    with pytest.raises(InputError, match="`image_size`"):
        check_encoder(lambda boxes, labels, image_size: None, "darknet")


@pytest.mark.parametrize(
    ("function", "layout", "code"),
    [
        (in_place_and_never_clearing, "abeardear", "collision-mixed"),
        (functools.partial(looping, shift=1), "darknet", "class-off-by-one"),  # spills into x
        (functools.partial(looping, shift=-1, C=2), "darknet", "class-off-by-one"),
        (functools.partial(looping, pick=round), "darknet", "cell-rounded"),  # clamps at the last cell
        (lambda boxes, labels, w, h: looping(boxes, labels, h, w), "darknet", "width-height-divisor-swapped"),
        (lambda boxes, labels, w, h: looping(boxes, labels, 448, 448), "darknet", "boxes-not-resized"),
    ],
)
def test_real_mistakes(function, layout, code):
    report = check_encoder(function, layout)
    assert (report.mistakes, report.alternatives, report.failures) == ([code], [], [])


@pytest.mark.parametrize("code", VARIANTS)
def test_every_mistake_is_exposed_though_it_raises_off_the_grid(code):
    layout = PRESETS["thtrieu/darkflow"].to_fields()
    report = check_encoder(lambda scene: encode(scene, layout, {code: VARIANTS[code][-1]}), layout)
    assert (report.mistakes, report.alternatives) == ([code], [])


def test_an_exception_is_a_finding():
    def needs_a_box(boxes, labels, width, height):
        boxes.max()
        return looping(boxes, labels, width, height)

    report = check_encoder(needs_a_box, "darknet")
    assert report.mistakes == ["exception"]
    assert [failure.probe for failure in report.failures] == ["no objects"]
    with pytest.raises(AssertionError, match="On 'no objects': raised ValueError") as raised:
        assert_encoder(needs_a_box, "darknet")
    assert isinstance(raised.value.__cause__, ValueError)


@pytest.mark.parametrize(
    ("function", "code"),
    [
        (lambda scene: 1 / 0, "exception"),
        (lambda scene: None, "wrong-shape"),
        (lambda scene: np.zeros((3, 5)), "wrong-shape"),
    ],
)
def test_a_function_that_never_works_is_not_correct(function, code):
    report = check_encoder(function, "darknet")
    assert not report
    assert report.mistakes == [code]


def test_a_buffer_that_is_never_cleared_is_unexplained():
    buffer = np.zeros((7, 7, 25))
    report = check_encoder(lambda *given: np.maximum(buffer, looping(*given), out=buffer), "darknet")
    assert report.mistakes == ["unexplained"]
    assert "no objects" in repr(report)


def test_an_exception_inside_numpy_is_placed_in_the_users_file():
    report = check_encoder(lambda boxes, labels, width, height: np.stack([]), "darknet")
    assert "(test_functions.py, line" in str(report.failures[0])


def test_a_misread_shape_is_not_blamed_on_the_encoder():
    report = check_encoder(
        lambda boxes, labels, w, h: looping(boxes, labels, w, h).transpose(2, 0, 1), "darknet"
    )
    assert report.mistakes == ["wrong-shape"]
    assert "set channels_first" in repr(report)


def test_every_array_of_several_is_judged():
    def in_parts(boxes, labels, w, h):
        target = looping(boxes, labels, w, h, S=14)
        return target[..., -4:], target[..., 1:-4], target[..., 0] > 0

    assert check_encoder(in_parts, "cs444")
    with pytest.raises(InputError, match="no layout fits"):
        check_encoder(lambda boxes, labels, w, h: in_parts(boxes, labels * 0 + 7, w, h), "auto")
