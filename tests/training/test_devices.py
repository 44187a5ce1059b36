import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import tensorflow as tf

from yolo_viz.training import devices
from yolo_viz.training.devices import choose_placement, unusable_card_advice


@pytest.fixture(autouse=True)
def cards_found_afresh():
    devices.usable_cards.cache_clear()
    yield
    devices.usable_cards.cache_clear()


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    script = Path(__file__).with_name("on_logical_devices.py")
    command = [sys.executable, script, tmp_path_factory.mktemp("devices")]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.slow
def test_two_replicas_equal_one(facts):
    one, two, _ = facts["steps"]
    assert two == [pytest.approx(values, rel=1e-3) for values in one]
    assert facts["move_gap"] < 0.01  # a rounding can tip one unit over the bend of its ReLU


@pytest.mark.slow
def test_weights_live_on_the_chosen_devices(facts):
    assert (facts["one_on"], facts["two_on"]) == ("CPU:1", ["CPU:0", "CPU:1"])


@pytest.mark.slow
def test_mixed_precision_keeps_the_loss_and_the_saved_model_in_float32(facts):
    one, _, mixed = facts["steps"]
    assert mixed[0] == pytest.approx(one[0], rel=0.02)
    assert (facts["mixed_dtypes"], facts["saved_dtypes"]) == (["float16", "float32"], ["float32"])
    assert (facts["scored"], facts["resumed_on_one_at"]) == ([2, 7, 7, 13], 3)


@pytest.mark.parametrize(
    ("capabilities", "batch", "heavy", "used", "description"),
    [
        ([(7, 5)], 16, True, 1, "T4, mixed_float16"),
        ([(7, 5)], 16, False, 1, "T4"),
        ([(8, 0), (6, 1)], 16, True, 2, "2 x T4"),
        ([(8, 0), (8, 0)], 1, True, 1, "T4, mixed_float16"),
    ],
)
def test_every_gpu_is_used_and_grows_its_memory(monkeypatch, capabilities, batch, heavy, used, description):
    cards = [SimpleNamespace(name=f"/GPU:{index}", at=each) for index, each in enumerate(capabilities)]
    grown = []
    monkeypatch.setattr(devices, "_trial_fault", lambda: "")
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: cards)
    monkeypatch.setattr(tf.config, "list_logical_devices", lambda kind: cards if grown == cards else [])
    monkeypatch.setattr(
        tf.config.experimental, "set_memory_growth", lambda card, on: on and grown.append(card)
    )
    monkeypatch.setattr(
        tf.config.experimental,
        "get_device_details",
        lambda card: {"device_name": "T4", "compute_capability": card.at},
    )
    placement = choose_placement(batch, heavy)
    assert (len(placement.devices), placement.description) == (used, description)
    assert (placement.policy == "mixed_float16") == ("mixed" in description)


@pytest.mark.parametrize(
    ("trial", "reason"),
    [
        ("print('no kernel image is available'); exit(1)", "no kernel image is available"),
        ("import os; os._exit(134)", "ended its process with status 134"),
        ("import time; time.sleep(60)", "took over"),
    ],
)
def test_a_card_that_fails_one_operation_is_hidden_and_the_reason_given(tmp_path, monkeypatch, trial, reason):
    (tmp_path / "trial.py").write_text(trial)
    visible = []
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(devices, "_TRIAL", "trial")
    monkeypatch.setattr(devices, "_TRIAL_SECONDS", 0.1 if "sleep" in trial else 60)
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [SimpleNamespace(name="/GPU:0")])
    monkeypatch.setattr(tf.config, "set_visible_devices", lambda *chosen: visible.append(chosen))
    placement = choose_placement(16, heavy=True)
    assert (placement.devices, placement.policy, visible) == (("/CPU:0",), "float32", [([], "GPU")])
    assert reason in placement.advice


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A Linux machine with an empty PATH and one PCI card, whose maker and `nvidia-smi` the test sets."""
    card = tmp_path / "pci" / "0000"
    card.mkdir(parents=True)
    (card / "class").write_text("0x030200\n")
    monkeypatch.setattr(devices, "_PCI_DEVICES", card.parent)
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def set_up(vendor="0x10de", smi_status=None):
        (card / "vendor").write_text(f"{vendor}\n")
        if smi_status is not None:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nexit {smi_status}\n")
            (tmp_path / "nvidia-smi").chmod(0o755)
        return unusable_card_advice()

    return set_up


@pytest.mark.skipif(sys.platform == "win32", reason="its nvidia-smi is a shell script")
def test_an_unusable_card_is_explained_one_cause_after_another(machine, monkeypatch):
    assert machine(vendor="0x8086") == ""
    assert "driver is missing" in machine()
    assert "does not answer" in machine(smi_status=9)
    monkeypatch.setattr(tf.test, "is_built_with_cuda", lambda: False)
    assert "built without CUDA" in machine(smi_status=0)
    monkeypatch.setattr(tf.test, "is_built_with_cuda", lambda: True)
    monkeypatch.setattr("importlib.metadata.distributions", list)
    assert 'libraries are missing: `pip install "tensorflow[and-cuda]"`' in machine()
    monkeypatch.setattr(
        "importlib.metadata.distributions", lambda: [SimpleNamespace(name="nvidia-cudnn-cu12")]
    )
    assert "do not load" in machine()
    monkeypatch.setattr("platform.system", lambda: "Windows")
    assert "WSL2" in machine()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert "hides it" in machine()
