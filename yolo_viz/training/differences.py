"""What sets some runs apart, in words. Free of TensorFlow."""

from collections.abc import Sequence
from pathlib import Path

from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings

_NAMED = ("loss", "network", "optimiser", "rate", "weight_decay", "batch", "seed", "steps", "seconds")


def data_name(settings: RunSettings) -> str:
    return Path(settings.dataset).name if settings.dataset else settings.data


def described(settings: RunSettings) -> list[str]:
    """Each setting that has a short name."""
    named = (*_NAMED, "label_copy", "label_encoding")
    return [
        *(
            f"{name.replace('_', ' ')} {getattr(settings, name)}"
            for name in named
            if getattr(settings, name) is not None
        ),
        f"data {data_name(settings)}",
        *(f"{term} × {weight:g}" for term, weight in settings.weights.items()),
        *(f"{settings.family.switches[name].title}: {side}" for name, side in settings.switches.items()),
        *["fitted anchors"] * bool(settings.anchors),
    ]


def differences(runs: Sequence[Run]) -> list[str]:
    """For each run, the settings that not all share. What has no name is lettered, where it varies."""
    parts = [described(run.settings) for run in runs]
    unnamed = list(map(_unnamed, runs))
    for kind in unnamed[0]:
        versions = list(dict.fromkeys(each[kind] for each in unnamed if each[kind]))
        for own, each in zip(parts, unnamed, strict=True):
            if len(versions) > 1 and each[kind]:
                own.append(f"{kind} {chr(ord('A') + versions.index(each[kind]))}")
    return [", ".join(part for part in own if not all(part in other for other in parts)) for own in parts]


def _unnamed(run: Run) -> dict[str, object]:
    settings, plan = run.settings, run.plan()
    return {
        "scene": settings.scene and settings.scene.to_json(),
        "anchors": settings.anchors,
        "backbone": settings.network == "resnet18" and (settings.backbone or "fetched"),
        "labels": plan and plan.labels_digest,
        "pictures": plan and plan.pictures_digest,
    }
