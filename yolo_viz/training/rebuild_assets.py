"""`python -m yolo_viz.training.rebuild_assets [layers] [FAMILY...]` makes what is in assets/models."""

import contextlib
import math
import sys
from random import Random

from PIL import Image
from rich.progress import track

from yolo_viz.families import FAMILIES
from yolo_viz.families.family import Family
from yolo_viz.networks import shipped
from yolo_viz.networks.catalogue import LAYER_TABLES, NETWORKS, Layer, LayerTables, Size
from yolo_viz.runtime.tensorflow_start import start_for_networks
from yolo_viz.scene import shapes
from yolo_viz.training.data import generated_data
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data

STEPS = 900
# YOLOv4's own 0.1, spread over every background cell, leaves ghosts in the cells around an object.
_TERM_WEIGHTS = {"unconfidence": 5.0}


def drawn_shapes(random: Random, size: Size) -> tuple[Image.Image, list[shapes.Shape]]:
    """As people draw them: none to six, from half a cell to the whole picture, and overlapping."""
    sizes = []
    for _ in range(random.choice((0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6))):
        side, aspect = math.exp(random.uniform(math.log(0.07), 0)), 1.7 ** random.uniform(-1, 1)
        sizes.append((min(side * aspect, 1), min(side / aspect, 1)))
    rows = shapes.scatter(random, sizes, overlap=random.choice((0.2, 0.5, 1)))
    if random.random() < 0.5:
        return shapes.paint_as_on_the_board(rows, size), rows
    background = shapes.random_colour(random)
    return shapes.paint([(row, shapes.colour_on(background, random)) for row in rows], background, size), rows


def rebuild_model(family: Family) -> None:
    from yolo_viz.training.devices import choose_placement
    from yolo_viz.training.session import Session

    loss = shipped.trained_with(family)
    weights = {term: weight for term, weight in _TERM_WEIGHTS.items() if term in family.terms}
    settings = RunSettings(loss=loss.loss, steps=STEPS, batch=16)
    data = generated_data(loss.replace(weights=weights).for_training(), drawn_shapes, shipped.STRIDE)
    with contextlib.closing(
        Session(settings, data, choose_placement(settings.batch, heavy=False))
    ) as session:
        for step in track(range(STEPS), family.title):
            session.step(step, step / STEPS)
        session.save_model(shipped.model_file(family))


def layer_tables() -> dict[str, tuple[Layer, ...]]:
    """Kept as a file, so that the page can show them without TensorFlow."""
    from yolo_viz.networks.build import build_network, layer_table

    tables = {}
    for network, about in NETWORKS.items():
        for family in about.families:
            own_data = "captchas" if network == "csp" else "shapes"
            data = load_data(RunSettings(network=network, loss=family.default_loss, data=own_data))
            loss = data.loss.replace(classes=tuple(map(str, range(20)))) if network == "nilboy" else data.loss
            model = build_network(network, loss, data.input_size(network), data.stride)
            tables[f"{network}/{family.name}"] = layer_table(model)
    return tables


if __name__ == "__main__":
    start_for_networks()
    for part in sys.argv[1:] or ["layers", *FAMILIES]:
        if part == "layers":
            LAYER_TABLES.write_bytes(LayerTables.dump_json(layer_tables()))
        else:
            rebuild_model(FAMILIES[part])
