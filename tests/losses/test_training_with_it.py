"""The losses in someone's own model."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from yolo_viz import InputError, LossSettings, compute_loss, keras_loss

LABELS = np.array(
    [[[8, 4, 40, 24, 1], [0, 0, 0, 0, -1]], [[30, 30, 44, 62, 0], [2, 40, 20, 50, 2]]], np.float32
)


@pytest.mark.parametrize("loss", ["v1-paper", "v4-tiny"])
def test_a_keras_model_learns(loss, tmp_path):
    keras.utils.set_random_seed(0)
    settings = LossSettings(loss=loss, width=64, height=64, grid=3)
    inputs = keras.Input([2])
    heads = [
        keras.layers.Reshape(shape)(keras.layers.Dense(int(np.prod(shape)))(inputs))
        for shape in settings.prediction_shapes
    ]
    model = keras.Model(inputs, heads if len(heads) > 1 else heads[0])
    model.compile(keras.optimizers.Adam(0.03), loss=keras_loss(settings))
    images, labels = np.eye(2, dtype=np.float32), [LABELS] * len(heads) if len(heads) > 1 else LABELS
    direct = float(tf.reduce_mean(compute_loss(settings, LABELS, model(images)).total))
    losses = [model.train_on_batch(images, labels, return_dict=True)["loss"] for _ in range(100)]
    assert losses[0] == pytest.approx(direct, rel=1e-5)
    assert float(tf.reduce_mean(compute_loss(settings, LABELS, model(images)).total)) < direct / 3
    model.save(tmp_path / "own.keras")
    loaded = keras.saving.load_model(tmp_path / "own.keras")
    assert float(loaded.compute_loss(y=labels, y_pred=loaded(images))) == pytest.approx(
        float(tf.reduce_mean(compute_loss(settings, LABELS, model(images)).total)), rel=1e-5
    )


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
