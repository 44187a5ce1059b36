"""The losses in someone's own model."""

import json
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

from yolo_viz import InputError, LossSettings, compute_loss, keras_loss
from yolo_viz.families import FAMILIES

LABELS = np.array(
    [[[8, 4, 40, 24, 1], [0, 0, 0, 0, -1]], [[30, 30, 44, 62, 0], [2, 40, 20, 50, 2]]], np.float32
)


@pytest.mark.slow
@pytest.mark.parametrize("loss", [family.default_loss for family in FAMILIES.values()])
def test_a_keras_model_learns_and_is_saved_with_its_loss(loss, tmp_path):
    keras.utils.set_random_seed(0)
    settings = LossSettings(loss=loss, width=64, height=64)
    inputs = keras.Input([2])
    heads = [
        keras.layers.Reshape(shape)(keras.layers.Dense(int(np.prod(shape)))(inputs))
        for shape in settings.prediction_shapes
    ]
    model = keras.Model(inputs, heads if len(heads) > 1 else heads[0])
    model.compile(keras.optimizers.Adam(0.03), loss=keras_loss(settings))
    images, labels = np.eye(2, dtype=np.float32), [LABELS] * len(heads) if len(heads) > 1 else LABELS
    direct = float(tf.reduce_mean(compute_loss(settings, LABELS, model(images)).total))
    losses = [model.train_on_batch(images, labels, return_dict=True)["loss"] for _ in range(60)]
    assert losses[0] == pytest.approx(direct, rel=1e-5)
    assert float(tf.reduce_mean(compute_loss(settings, LABELS, model(images)).total)) < direct / 3
    model.save(tmp_path / "own.keras")
    loaded = keras.saving.load_model(tmp_path / "own.keras")
    assert float(loaded.compute_loss(y=labels, y_pred=loaded(images))) == pytest.approx(
        float(tf.reduce_mean(compute_loss(settings, LABELS, model(images)).total)), rel=1e-5
    )


def test_scales_that_interact_refuse_to_be_scored_alone():
    settings = LossSettings(loss="v8", width=64, height=64)
    with pytest.raises(InputError, match="call all its losses, in order"):
        keras_loss(settings)[2](LABELS, np.zeros((2, *settings.prediction_shapes[2])))


@pytest.mark.parametrize("name", ["v1-paper", "v4-luoyi"])
def test_a_model_saved_by_the_first_release_keeps_its_loss(name):
    folder = Path(__file__).parent.parent / "stored"
    model = keras.saving.load_model(folder / f"keras_loss_{name}.keras")
    outputs = model(np.eye(2, dtype=np.float32))
    loss = model.compute_loss(y=tf.nest.map_structure(lambda _: LABELS, outputs), y_pred=outputs)
    assert float(loss) == pytest.approx(
        json.loads((folder / "keras_losses.json").read_text())[name], rel=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["v1-nilboy", "v4-tiny"])
def test_it_compiles_under_xla_with_no_loop(loss):
    settings = LossSettings(loss=loss, width=64, height=64)
    predictions = [tf.random.stateless_uniform([2, *shape], [0, 0]) for shape in settings.prediction_shapes]

    def gradients(labels, predictions):
        with tf.GradientTape() as tape:
            tape.watch(predictions)
            total = compute_loss(settings, labels, predictions).total
        return tape.gradient(total, predictions)

    compiled = tf.function(gradients, jit_compile=True)
    for fast, plain in zip(compiled(LABELS, predictions), gradients(LABELS, predictions), strict=True):
        np.testing.assert_allclose(fast, plain, rtol=1e-4, atol=1e-5)
    operations = compiled.get_concrete_function(LABELS, predictions).graph.get_operations()
    assert not [operation for operation in operations if "While" in operation.type]
    unknown_class = np.where(LABELS == 2, 3, LABELS).astype(np.float32)  # XLA drops the assertion
    assert any(np.isnan(scale).any() for scale in compiled(unknown_class, predictions))


@pytest.mark.parametrize(
    "row", [[10, 10, 10, 20, 0], [10, 20, 30, 5, 0], [1, 1, 5, 5, 3], [np.nan, 1, 5, 5, 0]]
)
def test_an_invalid_label_is_refused(row):
    with pytest.raises(tf.errors.InvalidArgumentError, match="x0 < x1"):
        compute_loss(LossSettings(), np.array([[row]], np.float32), [np.zeros((1, 7, 7, 13))])


def test_a_wrong_shape_is_refused():
    with pytest.raises(InputError, match=r"\(1, 7, 7, 30\).*7, 7, 13"):
        compute_loss(LossSettings(), LABELS[:1], [np.zeros((1, 7, 7, 30))])
    with pytest.raises(InputError, match="2 scales"):
        compute_loss(LossSettings(loss="v4-tiny"), LABELS[:1], [np.zeros((1, 7, 7, 3, 8))])
