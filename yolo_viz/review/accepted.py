"""The suggestions that the user accepted, from a review's JSON."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat

from yolo_viz.datasets.document import Document
from yolo_viz.datasets.export.records import Box, Suggestion
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import check_size, read_bytes, validate
from yolo_viz.review import limits


class _Boxed(BaseModel):
    label: str | None = Field(alias="class", coerce_numbers_to_str=True)
    xyxy: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] | None

    def box(self, where: str) -> Box:
        if not self.label or not self.xyxy or self.xyxy[0] >= self.xyxy[2] or self.xyxy[1] >= self.xyxy[3]:
            raise InputError(f"{where}: a class is needed, and x0, y0, x1, y1 of a box with an area")
        return Box(self.label, self.xyxy)


class _Suggested(_Boxed):
    action: Literal["add", "replace", "remove"]


class _Suspect(_Boxed):
    image: str
    cause: str = ""
    rank: int
    suggestion: _Suggested
    accepted: bool = False


class _Review(BaseModel):
    findings: list[_Suspect]


def read_accepted(path: Path, ranks: str = "") -> list[Suggestion]:
    """Those marked `accepted` in the file, and those of the `ranks`, such as "1-20,25" or "all"."""
    data = read_bytes(path, limits.REVIEW_BYTES)
    check_size(data, str(path), limits.REVIEW_BYTES)
    suspects = validate(_Review, _parsed(data, path), str(path), data).findings
    is_chosen = _chooser(ranks, max((one.rank for one in suspects), default=0))
    chosen = [one for one in suspects if one.accepted or is_chosen(one.rank)]
    if suspects and not chosen:
        raise InputError(f'{path}: nothing is accepted. Set "accepted" to true there, or give --accept 1-20')
    return [_suggestion(one, f"{path}, rank {one.rank}") for one in chosen]


def _parsed(data: bytes, path: Path) -> object:
    try:
        return Document(path.name, data).json
    except UnreadableError as error:
        raise InputError(f"{', '.join(filter(None, [str(path), error.place]))}: {error}") from None


def _suggestion(suspect: _Suspect, where: str) -> Suggestion:
    action = suspect.suggestion.action
    was = None if action == "add" else suspect.box(where)
    now = None if action == "remove" else suspect.suggestion.box(where)
    return Suggestion(suspect.image, was, now, suspect.cause)


def _chooser(typed: str, last: int) -> Callable[[int], bool]:
    if typed.strip().lower() == "all":
        return lambda _: True
    spans = []
    for part in re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").split():
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= last:
            raise InputError(f"--accept {quoted(part)}: give all, or ranks from 1 to {last}, as in 1-20,25")
        spans.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return lambda rank: any(rank in span for span in spans)
