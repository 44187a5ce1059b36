"""Read a set in a process of its own, within the app's limits."""

import pickle
from functools import partial
from pathlib import Path

from yolo_viz.datasets import limits
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.reading import Progress, read_dataset
from yolo_viz.errors import InputError
from yolo_viz.runtime import low_priority


def read_in_process(path: Path, copy: str | None, most_bytes: int, progress: Progress) -> tuple[Dataset, int]:
    """The set, and its size when serialised. Errors name the set but not the folder that it is in."""
    path = path.absolute()
    try:
        result = low_priority.call(partial(read_dataset, path, copy), limits.SERVER_SECONDS, progress)
    except InputError as error:
        raise InputError(str(error).replace(str(path), path.name)) from None
    except low_priority.TooHeavyError:
        raise InputError(
            f"{path.name}: could not be read within the app's {limits.SERVER_SECONDS // 60} minutes and "
            f"{low_priority.MEMORY // 2**30} GB of memory. `yolo-viz audit` has neither limit"
        ) from None
    if len(result) > most_bytes:
        raise InputError(
            f"{path.name}: its boxes and findings take more than the app's limit of "
            f"{most_bytes // 2**20} MB. `yolo-viz audit` has no such limit"
        )
    return pickle.loads(result), len(result)
