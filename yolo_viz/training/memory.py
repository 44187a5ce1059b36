"""Refuse a run that cannot fit its memory, before it starts. Free of TensorFlow."""

import math

from yolo_viz.errors import InputError
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.training.data import Data
from yolo_viz.training.settings import RunSettings

GIGABYTE = 2**30
_TENSORFLOW_BYTES = 650 * 2**20
_BYTES_A_VALUE = 32  # of a loss's largest tensors: several are alive at once, and have gradients


def memory_needed(settings: RunSettings, data: Data) -> tuple[int, int]:
    """About the most that a trainer on a CPU holds: bytes whatever the batch, and bytes a picture."""
    network, loss = NETWORKS[settings.network], data.loss
    of_loss = _BYTES_A_VALUE * loss.family.values_held(loss, data.most_objects)
    of_network = network.memory_bytes_a_pixel * math.prod(data.input_size(settings.network))
    return _TENSORFLOW_BYTES + network.memory_bytes + data.kept_bytes, of_network + of_loss


def check_memory(settings: RunSettings, data: Data, room: int) -> None:
    fixed, each = memory_needed(settings, data)
    if (needed := fixed + settings.batch * each) > room:
        largest = (room - fixed) // each
        remedy = f"A batch of {largest:,} or fewer fits" if largest > 0 else "Choose a smaller network"
        raise InputError(
            f"With a batch of {settings.batch:,} this run needs about {needed / GIGABYTE:.1f} GB of memory, "
            f"and it can have {room / GIGABYTE:.1f} GB. {remedy}."
        )
