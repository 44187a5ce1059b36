"""From a run's settings to its data. Free of TensorFlow."""

from yolo_viz.datasets import Dataset, read_dataset
from yolo_viz.io.json_files import validate
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.scene.model import Scene
from yolo_viz.training.data import Data, captcha_data, scene_data, shapes_data
from yolo_viz.training.dataset import dataset_data
from yolo_viz.training.settings import RunSettings


def load_data(settings: RunSettings, dataset: Dataset | None = None) -> Data:
    """Raises InputError if the run could not train on it. `dataset` is the run's set, if already read."""
    if settings.scene:
        data = scene_data(settings, settings.scene)
    elif settings.dataset:
        data = dataset_data(settings, dataset or read_run_dataset(settings))
    else:
        data = captcha_data(settings) if settings.data == "captchas" else shapes_data(settings)
    NETWORKS[settings.network].check_serves(data.loss)
    validate(Scene, dict(data.loss), "settings")  # its snapshots are scenes, and have their limits
    return data


def read_run_dataset(settings: RunSettings) -> Dataset:
    return read_dataset(
        str(settings.dataset),
        settings.label_copy,
        encoding=settings.label_encoding,
        images=settings.images_folder,
    )
