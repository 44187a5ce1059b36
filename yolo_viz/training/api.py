"""Training from Python, in the caller's own process. The command line goes through here too."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.families import FAMILIES
from yolo_viz.io.json_files import parse_json, read_bytes
from yolo_viz.scene.model import Scene, load_scene
from yolo_viz.training.execution import DISK_IS_FULL, execute, is_full_disk
from yolo_viz.training.records import Status
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import run_settings

_SCENE_FIELDS = {
    *Scene.model_fields,
    *(name for each in FAMILIES.values() for name in each.options.model_fields),
}
OnStatus = Callable[[Status], None] | None


class TrainingError(RuntimeError):
    """The run failed: a NaN, no memory or a full disk. Its folder keeps the last whole checkpoint."""


def train(
    out: str | Path,
    data: str | Path | Scene = "shapes",
    *,
    backbone: str | Path | None = None,
    on_status: OnStatus = None,
    **settings: Any,
) -> Run:
    """Train a detector into the new folder `out`. An interrupt stops it with a checkpoint; see `resume`.

    `data` is "shapes", "captchas", a Scene or a scene file to overfit, or the path of a data set.
    `settings` are fields of `RunSettings`, such as network, loss, steps, seconds and seed.
    """
    if backbone:
        settings["backbone"] = str(Path(backbone).expanduser().absolute())
        settings["network"] = settings.get("network") or "resnet18"
    if images := settings.get("images_folder"):
        settings["images_folder"] = str(Path(images).expanduser().absolute())
    run = Run.create(out, run_settings(**_data_fields(data), **settings))
    try:
        return _executed(run, on_status)
    except InputError:
        if not run.checkpoint_file.exists():  # so that the mended command can use the same folder
            for made in run.folder.iterdir():
                shutil.rmtree(made) if made.is_dir() else made.unlink()
        raise


def resume(folder: str | Path, on_status: OnStatus = None) -> Run:
    """Carry on a stopped or killed run from its last checkpoint."""
    run = Run(folder)
    try:
        if run.status().state != "waiting":
            run.resume()
        return _executed(run, on_status)
    except OSError as error:  # before the run was taken over, so it stands as it was
        if is_full_disk(error):
            raise TrainingError(DISK_IS_FULL) from None
        raise InputError(f"{folder}: {error.strerror}") from None


def _executed(run: Run, on_status: OnStatus) -> Run:
    status = execute(run, on_status)
    if status.fault:
        raise (InputError if status.fault == "input" else TrainingError)(status.message)
    return run


def _data_fields(data: str | Path | Scene) -> dict[str, Any]:
    if isinstance(data, Scene):
        return {"scene": data}
    if isinstance(data, str) and data.lower() in ("shapes", "captchas"):
        return {"data": data.lower()}
    path = Path(data).expanduser()
    if not path.exists():
        raise InputError(
            f"{data}: no such file or folder. The data is shapes, captchas, a scene file or a data set"
        )
    return {"scene": load_scene(path)} if _is_scene_file(path) else {"dataset": str(path.absolute())}


def _is_scene_file(path: Path) -> bool:
    """Label files are JSON too. A scene is an object whose fields are all a scene's."""
    if path.suffix.lower() != ".json" or not path.is_file() or path.stat().st_size > limits.FILE_BYTES:
        return False
    fields = parse_json(read_bytes(path), str(path))
    return isinstance(fields, dict) and fields.keys() <= _SCENE_FIELDS
