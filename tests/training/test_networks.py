from dataclasses import replace

import keras
import numpy as np
import pytest
import tensorflow as tf
from safetensors.numpy import save_file

from yolo_viz import InputError, LossSettings, Scene, train
from yolo_viz.networks import csp, resnet
from yolo_viz.networks.build import build_network, forward
from yolo_viz.networks.catalogue import NETWORKS, default_layers
from yolo_viz.networks.loading import load_model
from yolo_viz.training.data import captcha_data, scene_data, shapes_data
from yolo_viz.training.devices import choose_placement
from yolo_viz.training.rebuild_assets import layer_tables
from yolo_viz.training.session import Session
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data

pytestmark = pytest.mark.slow
RANDOM = np.random.default_rng(0)


def test_the_stored_layer_tables_are_current_and_the_originals_have_their_sizes():
    for key, table in layer_tables().items():
        assert default_layers(*key.split("/")) == table, (
            "run python -m yolo_viz.training.rebuild_assets layers"
        )
    assert sum(layer.parameters for layer in default_layers("nilboy", "v1")) == 45_089_374
    assert sum(layer.parameters for layer in default_layers("csp", "v4")) == 5_952_728


def test_a_lone_picture_goes_through_twice_and_learns_the_same():
    model = build_network("small", LossSettings(), (56, 56), 8)
    picture, sizes = tf.constant(RANDOM.uniform(0, 255, (1, 56, 56, 3)), tf.float32), []

    def watched(pictures, training):
        sizes.append(len(pictures))
        return model(pictures, training=training)

    with tf.GradientTape(persistent=True) as tape:
        outputs = forward(watched, [picture], True)[0], model(picture, training=True)
        losses = [tf.reduce_sum(output**2) for output in outputs]
    assert sizes == [2]
    np.testing.assert_allclose(*outputs, atol=1e-5)
    for twice, once in zip(*(tape.gradient(loss, model.trainable_weights) for loss in losses), strict=True):
        np.testing.assert_allclose(twice, once, rtol=1e-2, atol=1e-3)


@pytest.mark.parametrize(
    ("network", "loss"), [("small-fc", "v1-paper"), ("resnet18", "v4-tiny"), ("csp", "v4-tiny")]
)
def test_a_saved_network_is_made_of_plain_keras_layers(network, loss, tmp_path):
    data = captcha_data(RunSettings(network=network, loss=loss, data="captchas"))
    size = data.input_size(network)
    model = build_network(network, data.loss, size, data.stride)
    model.save(tmp_path / "model.keras")
    pictures = [data.held_out_batch([0], size)[0]]
    before, after = (
        forward(each, pictures, False) for each in (model, load_model(tmp_path / "model.keras", ""))
    )
    assert [scale.shape[1:] for scale in after] == data.loss.prediction_shapes
    assert all(np.array_equal(*pair) for pair in zip(before, after, strict=True))
    if network == "csp":
        assert sum(np.prod(weight.shape) for weight in model.trainable_weights) == 5_946_520


@pytest.mark.parametrize(
    ("network", "fields"),
    [
        ("small", {"loss": "v1-paper", "grid": 1, "boxes_per_cell": 1}),
        ("small", {"loss": "v1-paper", "grid": 15, "width": 640, "height": 100}),
        ("small", {"loss": "v4-tiny", "width": 333, "height": 50, "strides": (8, 50, 20)}),
        ("small", {"loss": "v8", "width": 100, "height": 333}),
        ("resnet18", {"loss": "v3", "width": 200, "height": 90}),
        ("csp", {"loss": "v4-tiny", "width": 201, "height": 70}),
    ],
)
def test_a_network_fits_any_scenes_grids(network, fields):
    scene = Scene(**fields)
    data = scene_data(RunSettings(network=network, loss=scene.loss, scene=scene), scene)
    model = build_network(network, data.loss, data.input_size(network), data.stride)
    assert [output.shape[1:] for output in model.outputs] == scene.prediction_shapes


def test_what_a_network_cannot_serve_is_refused():
    with pytest.raises(InputError, match="strides 32 and 16"):
        load_data(RunSettings(network="csp", scene=Scene(loss="v4-tiny", strides=(8,))))
    with pytest.raises(InputError, match="fully connected head would need 53,248 outputs"):
        load_data(RunSettings(network="nilboy", scene=Scene(grid=64)))


def test_the_csp_network_doubles_with_corners_aligned():
    x = RANDOM.random((2, 6, 15, 3), np.float32)
    expected = tf.compat.v1.image.resize_bilinear(x, (12, 30), align_corners=True)
    assert np.allclose(csp._corner_aligned_resize(x, 12, 30), expected, atol=1e-5)


def test_nilboys_network_cuts_its_vector_into_three_blocks_and_does_not_diverge(monkeypatch):
    monkeypatch.setitem(NETWORKS, "nilboy", replace(NETWORKS["nilboy"], side=128))
    settings = RunSettings(network="nilboy", loss="v1-nilboy", batch=1)
    session = Session(settings, shapes_data(settings), choose_placement(1, heavy=False))
    pictures, labels = session.training_batch(0)
    totals = [session.trainer.step(pictures, labels, settings.rate)["total"] for _ in range(9)]
    assert totals[-1] < totals[0] / 2  # the original's recipe is at NaN within eight steps

    head = session.model.get_layer("head")
    head.set_weights([np.zeros(head.kernel.shape), np.arange(49 * 13)])
    cell = 7 * 2 + 5
    expected = [
        *(3 * cell + np.arange(3)),
        *(49 * 3 + 2 * cell + np.arange(2)),
        *(49 * 5 + 8 * cell + np.arange(8)),
    ]
    assert session.model(pictures[0]).numpy()[0, 2, 5].tolist() == expected


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    """Random weights under timm's names, and the folder that holds them."""
    weights = {}

    def add(convolution, norm, inputs, outputs, size):
        spread = (inputs * size * size) ** -0.5
        weights[f"{convolution}.weight"] = (
            RANDOM.standard_normal((outputs, inputs, size, size), np.float32) * spread
        )
        for name, low in {"weight": 0.5, "bias": -0.5, "running_mean": -0.5, "running_var": 0.5}.items():
            weights[f"{norm}.{name}"] = RANDOM.random(outputs, np.float32) + low

    add("conv1", "bn1", 3, 64, 7)
    for stage, (before, filters) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], start=1):
        for block, inputs in enumerate((before, filters)):
            name = f"layer{stage}.{block}"
            add(f"{name}.conv1", f"{name}.bn1", inputs, filters, 3)
            add(f"{name}.conv2", f"{name}.bn2", filters, filters, 3)
            if inputs != filters:
                add(f"{name}.downsample.0", f"{name}.downsample.1", inputs, filters, 1)
    folder = tmp_path_factory.mktemp("backbone")
    save_file(weights, folder / "model.safetensors")
    return weights, folder


def resnet_as_pytorch_runs_it(weights, picture):
    def layer(x, convolution, norm, stride=1):
        kernel = weights[f"{convolution}.weight"].transpose(2, 3, 1, 0)
        pad = [len(kernel) // 2] * 2
        x = tf.nn.conv2d(x, kernel, stride, [[0, 0], pad, pad, [0, 0]])
        statistics = (weights[f"{norm}.{name}"] for name in ("running_mean", "running_var", "bias", "weight"))
        return tf.nn.batch_normalization(x, *statistics, 1e-5)

    x = ((picture / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).astype(np.float32)
    x = tf.nn.max_pool2d(tf.nn.relu(layer(x, "conv1", "bn1", 2)), 3, 2, [[0, 0], [1, 1], [1, 1], [0, 0]])
    for name in (f"layer{stage}.{block}" for stage in range(1, 5) for block in range(2)):
        stride = 2 if f"{name}.downsample.0.weight" in weights else 1
        y = layer(
            tf.nn.relu(layer(x, f"{name}.conv1", f"{name}.bn1", stride)), f"{name}.conv2", f"{name}.bn2"
        )
        x = tf.nn.relu(
            y + (layer(x, f"{name}.downsample.0", f"{name}.downsample.1", 2) if stride == 2 else x)
        )
    return x


def test_a_backbone_from_a_folder_stays_frozen_and_is_saved_with_its_head(backbone, tmp_path):
    weights, folder = backbone
    scene = Scene(grid=3, boxes=[{"xyxy": (40, 200, 300, 420), "class": 1}])
    run = train(tmp_path, scene, backbone=folder, steps=60)
    assert run.status().map50 == 1
    picture = RANDOM.uniform(0, 255, (1, 96, 96, 3))
    saved = keras.saving.load_model(run.model_file).get_layer("backbone")
    assert np.allclose(saved(picture)[1], resnet_as_pytorch_runs_it(weights, picture), rtol=1e-3, atol=1e-3)


def test_a_backbones_folder_without_its_weights_says_what_to_do(tmp_path):
    model = build_network("resnet18", LossSettings(), (224, 224), 32)
    with pytest.raises(InputError, match="cannot be read"):
        resnet.load_backbone(model, str(tmp_path))
    (tmp_path / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(InputError, match="is damaged"):
        resnet.load_backbone(model, str(tmp_path))


@pytest.mark.parametrize(("network", "parameters"), [("small", 297_160), ("resnet18", 211_528)])
def test_a_three_scale_v4_network_has_the_weights_of_released_checkpoints(network, parameters):
    model = build_network(network, LossSettings(loss="v4-tiny", strides=[32, 16, 8]), (224, 224), 32)
    assert (model if network == "small" else model.get_layer("head")).count_params() == parameters
