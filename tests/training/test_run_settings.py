import subprocess
import sys

import pytest

from yolo_viz import InputError, Scene
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.training.settings import RunSettings, run_settings


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_has_defaults_that_survive_storage(network):
    settings = RunSettings(network=network)
    assert settings.family in NETWORKS[network].families
    assert RunSettings.model_validate_json(settings.model_dump_json()) == settings


def test_the_originals_keep_their_own_optimisers():
    nilboy, csp = RunSettings(network="nilboy"), RunSettings(network="csp")
    assert (nilboy.optimiser, nilboy.weight_decay, nilboy.batch) == ("momentum", 0.0005, 16)
    assert (csp.loss, csp.optimiser, csp.rate, csp.weight_decay, csp.batch) == ("v4-tiny", "adam", 1e-3, 0, 4)


def test_a_budget_in_seconds_has_no_step_limit_and_the_first_of_two_ends_the_run():
    timed = run_settings(seconds=10, steps=None)
    assert RunSettings.model_validate_json(timed.model_dump_json()).steps is None
    assert timed.progress(10**6, 5) == 0.5
    assert run_settings(seconds=10, steps=100).progress(100, 5) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"network": "large"}, "network: 'large' is not one of small, "),
        ({"network": "csp", "loss": "v1-paper"}, "'csp' cannot serve v1-paper"),
        ({"loss": "v4-tiny", "weights": {"coord": 1}}, "'coord' is not one of boxes"),
        ({"switches": {"ties": "luoyi"}}, "'luoyi' is not one of nilboy, paper"),
        ({"data": "scene"}, "scene: is needed"),
        ({"data": "shapes", "scene": Scene()}, "scene: is needed"),
        ({"steps": 0}, "steps: "),
        ({"rate": float("nan")}, "rate: "),
        ({"anchors": [[[10, 10]], [[5, 5]]]}, "anchors: v1-paper has none"),
        ({"backbone": "weights"}, "backbone: only resnet18"),
        ({"version": 2}, "upgrade yolo-viz"),
    ],
)
def test_bad_settings_name_their_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        run_settings(**fields)


@pytest.mark.slow
def test_what_the_server_reads_needs_no_tensorflow():
    modules = ", ".join(
        f"yolo_viz.{name}"
        for name in (
            "training.queue",
            "scene.shapes",
            "networks.shipped",
            "training.api",
            "training.prediction",
        )
    )
    subprocess.run(
        [
            sys.executable,
            "-c",
            f"import sys, {modules}; assert 'keras' not in sys.modules and 'tensorflow' not in sys.modules",
        ],
        check=True,
    )
