"""Read a set in a process of its own, within the app's limits."""

import pickle
from functools import partial
from pathlib import Path
from typing import NamedTuple

from yolo_viz.datasets import limits
from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.reading import Progress, read_dataset
from yolo_viz.errors import InputError
from yolo_viz.runtime import low_priority


class Request(NamedTuple):
    """The arguments of `read_dataset`."""

    path: Path
    copy: str | None = None
    encoding: str | None = None
    images: Path | None = None


def read_in_process(request: Request, most_bytes: int, progress: Progress) -> tuple[Dataset, int]:
    """The set, and its size when serialised. Errors name the set but not the folder that it is in."""
    path, images = request.path.absolute(), request.images and request.images.absolute()
    job = partial(read_dataset, path, request.copy, encoding=request.encoding, images=images)
    try:
        result = low_priority.call(job, limits.SERVER_SECONDS, progress)
    except InputError as error:
        message = str(error).replace(str(images), images.name) if images else str(error)
        raise InputError(message.replace(str(path), path.name)) from None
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
