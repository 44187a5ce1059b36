"""Decide which pictures and boxes an export holds, and note every way in which it differs from its source."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from yolo_viz.datasets.dataset import Dataset
from yolo_viz.datasets.export.file_names import give_names
from yolo_viz.datasets.export.formats import FORMATS, Format, known_format
from yolo_viz.datasets.export.records import MODEL_LABELLED, Box, Change, CleanPicture, CleanSet, Suggestion
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.splits import SPLITS
from yolo_viz.datasets.written import CROWD, DIFFICULT
from yolo_viz.errors import InputError

PICTURE_LEFT_OUT, BOX_LEFT_OUT = "picture left out", "box left out"
# What reading has already done about a finding. For any other fault, it left something out.
_MENDED = {
    "unreadable-image": PICTURE_LEFT_OUT,
    "missing-image": "labels with no picture left out",
    "unreadable-labels": "unreadable labels left out",
    "size-mismatch": "size corrected, boxes kept as written: check them",
    "out-of-bounds": "box clipped",
    "inverted-box": "corners sorted",
    "duplicate-id": "id renewed",
    "class-count-mismatch": "class count corrected",
    "assumed-encoding": "text made UTF-8: check it",
    "not-a-box": "shape left out",
    "skipped-file": "file left out",
}
_MAY_HIDE_AN_OBJECT = {"unknown-class", "out-of-bounds", "not-a-box"}
_KIND_NAMES = {CROWD: "crowd", DIFFICULT: "difficult"}
_ACTIONS = {"add": "box added", "replace": "box replaced", "remove": "box removed"}
_SAME_EDGE = 0.01  # px. A review's JSON has three decimals


def clean_set(dataset: Dataset, format: str, accepted: Iterable[Suggestion] = ()) -> CleanSet:
    """All that can be decided without opening a picture."""
    clean = CleanSet(dataset, known_format(format))
    target = FORMATS[clean.format]
    clean.changes += [*_of_the_whole_set(dataset, target), *_already_mended(dataset)]
    pictures = {picture.key: picture for picture in _pictures(dataset)}
    for suggestion in dict.fromkeys(accepted):
        clean.changes.append(_apply(suggestion, pictures.get(suggestion.image), dataset))
    doubts = _doubts(dataset)
    unmarked = {finding.image for finding in dataset.findings if finding.excused}
    has_splits = any(dataset.splits)
    for picture in pictures.values():
        had_boxes = bool(picture.boxes)
        picture.boxes = list(_as_written(clean, picture, target))
        if not picture.boxes and (doubt := "no box is left" if had_boxes else doubts.get(picture.key)):
            clean.note(picture, PICTURE_LEFT_OUT, why=f"it would pass for background, but {doubt}")
            continue
        if dataset.unfit.get(picture.key) == "unlabelled":
            clean.note(picture, "picture kept, perhaps with boxes missing: check it", why=doubts[picture.key])
        elif not picture.boxes and picture.key in unmarked:
            clean.note(picture, "marked as background", why="it had no label file in a data.yaml set")
        if target.needs_splits and has_splits and not picture.split:
            picture.split = "train"
            clean.note(picture, "put in a split", "none", "train", "a data.yaml has no other place for it")
        clean.pictures.append(picture)
    _close_leaks(clean)
    if not any(picture.boxes for picture in clean.pictures):
        raise InputError(f"{dataset.source.name}: has no usable box to export. Its audit says why")
    give_names(clean, target)
    return clean


def _pictures(dataset: Dataset) -> Iterator[CleanPicture]:
    columns = dataset.box_classes.tolist(), dataset.boxes.tolist(), dataset.box_kinds.tolist()
    boxes = [Box(dataset.classes[own], tuple(xyxy), kind) for own, xyxy, kind in zip(*columns, strict=True)]
    starts, sizes = dataset.starts.tolist(), dataset.sizes.tolist()
    for index, (key, split) in enumerate(zip(dataset.keys, dataset.splits, strict=True)):
        yield CleanPicture(index, key, tuple(sizes[index]), split, boxes[starts[index] : starts[index + 1]])


def _of_the_whole_set(dataset: Dataset, target: Format) -> Iterator[Change]:
    step = f"{10**-target.decimals:g} px"
    reason = f"only boxes are written, cut to the picture and rounded to {step}"
    reason += "; images and boxes get new ids" * (dataset.format == target.title == "COCO")
    yield Change("", "set rewritten", dataset.format, target.title, reason)
    for name in dataset.classes:
        if target.class_name(name) != name:
            yield Change("", "class renamed", name, target.class_name(name), "it cannot be written as it is")
    for image, xyxy in zip(dataset.region_images.tolist(), dataset.regions.tolist(), strict=True):
        was = str(Box("ignored", tuple(xyxy)))
        yield Change(dataset.keys[image], "region left out", was, "", f"{target.title} has none")


def _already_mended(dataset: Dataset) -> Iterator[Change]:
    for finding in dataset.findings:
        if finding.code in _MENDED or (finding.is_fault and finding.xyxy) or finding.code == "not-normalised":
            yield _mended(dataset, finding)
        elif finding.code == "duplicate-image" and finding.file != finding.image:  # in two lists
            split = (
                dataset.splits[dataset.index_of[finding.image]] if finding.image in dataset.index_of else ""
            )
            yield Change(finding.image, "kept in one split", "", split or "", finding.cause)


def _mended(dataset: Dataset, finding: Finding) -> Change:
    change, was, now = _MENDED.get(finding.code, BOX_LEFT_OUT), "", ""
    if finding.xyxy:
        was = str(Box(finding.label, finding.xyxy))
        if finding.box is None:
            change = BOX_LEFT_OUT
        elif change != BOX_LEFT_OUT:
            box = dataset.starts[dataset.index_of[finding.image]] + finding.box
            now = str(Box(finding.label, tuple(dataset.boxes[box].tolist())))
    return Change(finding.image, change, was, now, f"{finding.where}: {finding.cause}")


def _doubts(dataset: Dataset) -> dict[str, str]:
    """Why each picture, if it has no usable box, cannot be taken for background."""
    doubts = {dataset.keys[image]: "part of it was not labelled" for image in dataset.region_images.tolist()}
    for finding in dataset.findings:
        is_unlabelled = dataset.unfit.get(finding.image) == "unlabelled" and finding.xyxy is None
        if is_unlabelled or (finding.code in _MAY_HIDE_AN_OBJECT and finding.box is None):
            doubts.setdefault(finding.image, f"it has a {finding.code} finding")
    return doubts


def _apply(suggestion: Suggestion, picture: CleanPicture | None, dataset: Dataset) -> Change:
    image, was, now, cause = suggestion
    stale = "Was the review of another set, or has this one changed since?"
    if picture is None:
        raise InputError(f"a suggestion is for {quoted(image)}, which the set does not have. {stale}")
    if now and now.label not in dataset.classes:
        raise InputError(f"{image}: a suggestion has the class {quoted(now.label)}, which the set does not")
    place, kind = len(picture.boxes), 0
    if was:
        places = [place for place, box in enumerate(picture.boxes) if _is_same(box, was)]
        if not places:
            raise InputError(f"{image}: a suggestion is about {quoted(was)}, which is not there. {stale}")
        place, kind = places[0], picture.boxes.pop(places[0]).kind
    if now:
        picture.boxes.insert(place, Box(now.label, now.xyxy, kind, is_model_labelled=True))
    return Change(image, _ACTIONS[suggestion.action], str(was or ""), str(now or ""), cause, MODEL_LABELLED)


def _is_same(box: Box, other: Box) -> bool:
    edges = zip(box.xyxy, other.xyxy, strict=True)
    return box.label == other.label and all(abs(a - b) <= _SAME_EDGE for a, b in edges)


def _as_written(clean: CleanSet, picture: CleanPicture, target: Format) -> Iterator[Box]:
    seen = set()
    for box in picture.boxes:
        kind, (width, height) = target.kinds.get(box.kind), picture.size
        x0, x1 = _rounded(*box.xyxy[::2], width, target.decimals)
        y0, y1 = _rounded(*box.xyxy[1::2], height, target.decimals)
        if kind is None:
            clean.note(picture, BOX_LEFT_OUT, box, why=f"{target.title} has no {_KIND_NAMES[box.kind]} boxes")
        elif (same := (target.class_name(box.label), x0, y0, x1, y1)) in seen:
            clean.note(picture, BOX_LEFT_OUT, box, why="it would repeat another")
        else:
            seen.add(same)
            if kind != box.kind:
                was, now = f"{box} {_KIND_NAMES[box.kind]}", _KIND_NAMES.get(kind, "plain")
                clean.note(picture, "mark changed", was, now, f"{target.title} has no such mark")
            yield Box(box.label, (x0, y0, x1, y1), kind, box.is_model_labelled)


def _rounded(low: float, high: float, side: int, decimals: int) -> tuple[float, float]:
    """Inside the picture, and at least one step apart."""
    step = 10**-decimals
    low = round(min(max(low, 0), side - step), decimals)
    return low, round(max(min(high, side), low + step), decimals)


def _close_leaks(clean: CleanSet) -> None:
    """Of copies in several splits, those in the last stay, so that scores remain comparable."""
    copies, digests = defaultdict(list), clean.dataset.digests.tolist()
    for picture in clean.pictures:
        if picture.split:
            copies[digests[picture.index]].append(picture)
    leaked = set()
    for group in copies.values():
        kept = max(group, key=lambda picture: (bool(picture.boxes), SPLITS.index(str(picture.split))))
        for picture in (picture for picture in group if picture.split != kept.split):
            leaked.add(picture.index)
            why = f"it is in {picture.split}, and the same as {kept.key} in {kept.split}"
            clean.note(picture, PICTURE_LEFT_OUT, "; ".join(map(str, picture.boxes)), why=why)
    clean.pictures = [picture for picture in clean.pictures if picture.index not in leaked]
