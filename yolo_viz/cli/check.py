"""`yolo-viz check`: compare someone's target tensor with the right one."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from yolo_viz.errors import InputError

if TYPE_CHECKING:
    from yolo_viz.checks.encoder.diagnosis import Diagnosis

_CELLS_SHOWN = 10


def check(
    scene_file: Annotated[
        Path, typer.Argument(metavar="SCENE.json", help="The image's size, classes, grid and boxes.")
    ],
    target_file: Annotated[
        Path, typer.Argument(metavar="TARGET.npy", help="Your encoder's tensor: .npy or .npz.")
    ],
    layout: Annotated[
        str,
        typer.Option(
            help="A preset (darknet, keras-yolo3, ...), a JSON file, or auto to list the layouts that fit."
        ),
    ],
    array: Annotated[
        list[str] | None, typer.Option(help="Which array of a .npz. Repeat it to join several, in order.")
    ] = None,
    batch_index: Annotated[
        int | None, typer.Option(min=0, help="Which image of a batch is the scene.")
    ] = None,
    channels_first: Annotated[
        bool, typer.Option("--channels-first", help="The channel axis comes before the grid's.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Name the mistake in a target tensor. Exits 0 if correct, 1 if wrong or not judged, 2 on bad input."""
    from yolo_viz.checks.encoder.diagnosis import check_target
    from yolo_viz.checks.encoder.fitting import fit_layouts
    from yolo_viz.io.arrays import parse_arrays
    from yolo_viz.io.json_files import read_bytes
    from yolo_viz.layouts.layout import as_layout, is_auto
    from yolo_viz.scene.model import load_scene

    scene, name = load_scene(scene_file), str(target_file)
    arrays = parse_arrays(read_bytes(target_file), name)
    if unknown := [key for key in array or () if key not in arrays]:
        raise InputError(
            f"{name}: no array '{unknown[0]}'; it has {', '.join(arrays) or 'one, with no name'}"
        )
    arrays = {key: arrays[key] for key in array or arrays}

    if is_auto(layout):
        fits = fit_layouts(scene, arrays, name, batch_index)
        lines = [f"Fits {found}" for found in fits] or [
            "Cannot judge: no layout fits, even with known mistakes."
        ]
        print(json.dumps({"layouts": [found.to_fields() for found in fits]}) if as_json else "\n".join(lines))
        raise typer.Exit(0 if any(not found.mistakes for found in fits) else 1)

    changes: dict[str, Any] = {"channels_first": True} if channels_first else {}
    if batch_index is not None:
        changes["batch_index"] = batch_index
    diagnosis = check_target(scene, arrays, as_layout(layout).replace(**changes), name)
    print(json.dumps(diagnosis.to_fields()) if as_json else "\n".join(_lines(diagnosis)))
    raise typer.Exit(0 if diagnosis.correct else 1)


def _lines(diagnosis: Diagnosis) -> Iterator[str]:
    from yolo_viz.checks.encoder.diagnosis import PLACE

    fields = diagnosis.to_fields()
    yield diagnosis.verdict
    yield from diagnosis.clues
    yield from (f"Right for {code}: {formula}" for code, formula in diagnosis.fixes.items())
    if diagnosis.unseen:
        yield f"This scene cannot show {', '.join(diagnosis.unseen)}."
    if fields["better_scene"]:
        yield f"Encode this scene, which can: {json.dumps(fields['better_scene'])}"
    cells = fields["differing_cells"]
    if cells:
        yield f"\nCells that differ: {len(cells)}. Each channel shows your value, then the right one."
    for cell in cells[:_CELLS_SHOWN]:
        place = ", ".join(f"{axis} {cell[axis]}" for axis in PLACE if axis in cell)
        changes = zip(cell["channels"], cell["found"], cell["expected"], strict=True)
        listed = ", ".join(f"{name} {float(found):.5g} -> {right:.5g}" for name, found, right in changes)
        yield f"  {place}: {listed}"
    if len(cells) > _CELLS_SHOWN:
        yield "  --json lists the rest."
