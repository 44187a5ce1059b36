"""What the server was told at launch, through environment variables."""

import os
from pathlib import Path

from platformdirs import user_data_path

from yolo_viz.runtime.paths import ASSETS

DATA_VARIABLE = "YOLO_VIZ_DATA"
RUNS_VARIABLE = "YOLO_VIZ_RUNS"
LESSONS_VARIABLE = "YOLO_VIZ_LESSONS"


def data_folders() -> list[Path]:
    """The only folders of the server in which a visitor may open data sets."""
    return [
        Path(folder).resolve() for folder in os.environ.get(DATA_VARIABLE, "").split(os.pathsep) if folder
    ]


def runs_folder() -> Path:
    return Path(
        os.environ.get(RUNS_VARIABLE) or user_data_path("yolo-viz", appauthor=False) / "runs"
    ).resolve()


def lesson_folders() -> list[Path]:
    own = os.environ.get(LESSONS_VARIABLE)
    return [ASSETS / "lessons", *([Path(own).resolve()] if own else [])]
