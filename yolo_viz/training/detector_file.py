"""A trained detector as one file: a zip of a run's plan and its model. Free of TensorFlow."""

import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.training.runs import MODEL_FILE, PLAN_FILE, Run

_LARGEST = {PLAN_FILE: limits.FILE_BYTES, MODEL_FILE: 2**30}


def packed_detector(run: Run) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in _LARGEST:
            archive.writestr(name, (run.folder / name).read_bytes())
    return buffer.getvalue()


@contextmanager
def detector_folder(path: Path) -> Iterator[Path]:
    """A folder with the plan and the model: a run's own, or for the moment that of an unpacked file."""
    if path.is_dir():
        if not all((path / name).is_file() for name in _LARGEST):
            raise InputError(f"{Run(path).folder}: has no model; the run did not get as far as a checkpoint")
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            _unpack(path, folder)
        except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
            raise InputError(
                f"{path}: is damaged, or is neither a run's folder nor a detector file"
            ) from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or 'is damaged'}") from None
        yield Path(folder)


def _unpack(path: Path, folder: str) -> None:
    with zipfile.ZipFile(path) as archive:
        if not _LARGEST.keys() <= set(archive.namelist()):
            raise InputError(
                f"{path}: is not a detector file. A plain Keras model names no classes and no loss: give the "
                'run\'s folder, or the file from Download > "Detector" on the Train page'
            )
        for name, largest in _LARGEST.items():
            if archive.getinfo(name).file_size > largest:
                raise InputError(f"{path}: its {name} is larger than the limit of {largest // 2**20:,} MB")
            archive.extract(name, folder)
