"""Where training runs: on every GPU that TensorFlow sees, or else on the CPU."""

import contextlib
import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import keras
import tensorflow as tf

from yolo_viz.runtime.processes import kill_child, start_child

CPU = "/CPU:0"
_TRIAL, _TRIAL_SECONDS = "yolo_viz.training.card_trial", 90
_PCI_DEVICES = Path("/sys/bus/pci/devices")
_NVIDIA_VENDOR, _DISPLAY_CLASS = "0x10de", "0x03"
_TENSOR_CORES = (7, 0)  # the first compute capability at which float16 is faster than float32


class Placement(NamedTuple):
    devices: tuple[str, ...]
    policy: str  # Keras's name for the precision
    description: str
    advice: str = ""

    @property
    def strategy(self) -> tf.distribute.Strategy:
        return _mirrored(self.devices) if len(self.devices) > 1 else tf.distribute.get_strategy()

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        """Models and optimisers that are built in here live on these devices, at this precision."""
        before = keras.config.dtype_policy()
        keras.config.set_dtype_policy(self.policy)
        try:
            with self.strategy.scope() if len(self.devices) > 1 else tf.device(self.devices[0]):
                yield
        finally:
            keras.config.set_dtype_policy(before)


@cache
def _mirrored(devices: tuple[str, ...]) -> tf.distribute.MirroredStrategy:
    """Kept, because the collectives of a second strategy in one process clash with those of the first."""
    return tf.distribute.MirroredStrategy(list(devices))


@cache
def usable_cards() -> tuple[list[tf.config.PhysicalDevice], str]:
    """The GPUs that work, each set to take memory only as needed. With none, TensorFlow is kept off them.

    The text says why an NVIDIA card is not in use, if there is one.
    """
    cards = tf.config.list_physical_devices("GPU")
    if not cards:
        return [], unusable_card_advice()
    fault = _trial_fault()
    with contextlib.suppress(RuntimeError):  # in a notebook that has already used the card
        if fault:
            tf.config.set_visible_devices([], "GPU")
        for card in () if fault else cards:
            tf.config.experimental.set_memory_growth(card, True)
    if fault:
        return [], (
            f"TensorFlow sees a GPU but cannot compute on it, so the CPU is used: {fault}. The card may be "
            "full, or newer than this TensorFlow."
        )
    return cards, ""


def _trial_fault() -> str:
    """In a process of its own, because a card that the wheel has no kernels for can abort it or stall it."""
    trial = start_child(_TRIAL, stdout=subprocess.PIPE, env={"TF_FORCE_GPU_ALLOW_GROWTH": "true"})
    assert trial.stdout
    try:
        if trial.wait(_TRIAL_SECONDS) == 0:
            return ""
        said = " ".join(trial.stdout.read().decode(errors="replace").split())
        return said[:300] or f"one operation ended its process with status {trial.returncode}"
    except subprocess.TimeoutExpired:
        return f"one operation took over {_TRIAL_SECONDS} s"
    finally:
        kill_child(trial)


def choose_placement(batch: int, heavy: bool) -> Placement:
    cards, advice = usable_cards()
    devices = tuple(device.name for device in tf.config.list_logical_devices("GPU")) if cards else ()
    if not devices:
        return Placement((CPU,), "float32", f"CPU ({os.cpu_count()} cores)", advice)
    if batch < len(devices):
        devices = devices[:1]
    details = [tf.config.experimental.get_device_details(card) for card in cards]
    # A small network waits on Python, not on arithmetic, so there the casts of mixed precision only cost.
    mixed = heavy and all(each.get("compute_capability", (0, 0)) >= _TENSOR_CORES for each in details)
    names = " and ".join(sorted({each.get("device_name", "GPU") for each in details}))
    description = f"{len(devices)} x {names}" if len(devices) > 1 else names
    if mixed:
        return Placement(devices, "mixed_float16", f"{description}, mixed_float16")
    return Placement(devices, "float32", description)


def unusable_card_advice() -> str:
    """For when TensorFlow sees no GPU: if an NVIDIA card is there, why not, and what to do."""
    smi = shutil.which("nvidia-smi")
    if not smi and not _has_nvidia_card():
        return ""
    return f"An NVIDIA card is there, but TensorFlow cannot use it. {_cause(smi)}"


def _cause(smi: str | None) -> str:
    if os.environ.get("CUDA_VISIBLE_DEVICES", "0").strip() in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides it: unset that variable."
    if not smi:
        return "Its driver is missing: install NVIDIA's driver, or start the container with `--gpus all`."
    if not _driver_answers(smi):
        return "Its driver does not answer `nvidia-smi`: restart the machine, or install the driver again."
    if platform.system() == "Windows":
        return "TensorFlow has no GPU support on Windows itself: install yolo-viz under WSL2."
    if not tf.test.is_built_with_cuda():
        return (
            'This TensorFlow is built without CUDA: uninstall it, then `pip install "tensorflow[and-cuda]"`.'
        )
    if not any(package.name.startswith("nvidia-cudnn") for package in metadata.distributions()):
        return 'The CUDA libraries are missing: `pip install "tensorflow[and-cuda]"`.'
    return (
        "The CUDA libraries are installed but do not load: update the driver, and take other CUDA versions "
        "off LD_LIBRARY_PATH. TF_CPP_MIN_LOG_LEVEL=0 shows TensorFlow's own reason."
    )


def _has_nvidia_card() -> bool:
    return any(
        (device / "vendor").read_text().strip() == _NVIDIA_VENDOR
        and (device / "class").read_text().startswith(_DISPLAY_CLASS)
        for device in _PCI_DEVICES.glob("*")
    )


def _driver_answers(smi: str) -> bool:
    try:
        return subprocess.run([smi, "-L"], capture_output=True, timeout=10).returncode == 0
    except OSError, subprocess.TimeoutExpired:
        return False
