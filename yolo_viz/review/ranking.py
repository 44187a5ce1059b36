"""A review: the suspects among a set's labels, worst first."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from yolo_viz.datasets import Dataset, Finding
from yolo_viz.datasets.export.records import MODEL_LABELLED, Box, Suggestion
from yolo_viz.datasets.findings import counted, quoted
from yolo_viz.review.pairing import NONE, pair_up
from yolo_viz.review.predictions import Predictions
from yolo_viz.review.scores import confirmed, suspicion_scores

LOWEST_LISTED = 0.2
CAVEAT = "Suggestions are model-labelled, and a model can be wrong: look at each before you accept it."
_WEAK_AGREEMENT = 0.6
_ALSO_LOOSE = 0.5  # a wrong class with such a score for its edges gets the model's edges too


class Suspect(NamedTuple):
    """A finding, with what the model would make of it."""

    rank: int  # from 1
    score: float
    finding: Finding
    suggestion: Suggestion
    review: Review

    def __repr__(self) -> str:
        return f"<Suspect {self.rank}: {self.finding.code} in {self.finding.image}, {self.score:.2f}>"

    def to_fields(self, accepted: bool = False) -> dict[str, Any]:
        now = self.suggestion.now
        suggestion = {
            "action": self.suggestion.action,
            "class": now and now.label,
            "xyxy": now and list(now.xyxy),
            "origin": MODEL_LABELLED,
        }
        own = {"rank": self.rank, "score": round(self.score, 4), "suggestion": suggestion}
        return self.finding.to_fields() | own | {"accepted": accepted}

    def _repr_html_(self) -> str:
        from yolo_viz.review.figures import suspects_html

        return suspects_html([self])


class Review:
    def __init__(self, dataset: Dataset, predictions: Predictions) -> None:
        self.dataset, self.predictions = dataset, predictions
        self._pairs = pairs = pair_up(dataset, predictions)
        self._scores = suspicion_scores(dataset, pairs)
        # Of the labels, the share that the model found. A review is only as good as this.
        self.agreement = float(confirmed(dataset, pairs).sum() / max((pairs.box != NONE).sum(), 1))
        codes, table = list(self._scores), np.array(list(self._scores.values()))
        worst = table.max(axis=0) * (1 + self.agreement) / 2  # a weak model is sure of nothing
        rows = np.argsort(-worst, kind="stable")[: np.count_nonzero(worst >= LOWEST_LISTED)]
        self.suspects = [
            Suspect(rank, float(worst[row]), *self._described(row, codes[table[:, row].argmax()]), self)
            for rank, row in enumerate(rows.tolist(), 1)
        ]

    def __repr__(self) -> str:
        return f"<Review of {self.dataset.source.name}: {self.headline}>"

    @property
    def findings(self) -> list[Finding]:
        return [suspect.finding for suspect in self.suspects]

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(finding.code for finding in self.findings)
        return {code: counts[code] for code in self._scores if counts[code]}

    @property
    def headline(self) -> str:
        scored, total = len(self.predictions.images), len(self.dataset.keys)
        images = f"{scored:,} of " * (scored < total) + counted(total, "image")
        return f"{counted(len(self.suspects), 'suspect')} after looking at {images}"

    @property
    def basis(self) -> str:
        weak = " That is few, so expect false alarms." * (self.agreement < _WEAK_AGREEMENT)
        confirms = f"The model confirms {self.agreement:.0%} of the labels."
        return f"From {self.predictions.origin}. {confirms}{weak}"

    def to_fields(self, accepted: frozenset[int] = frozenset()) -> dict[str, Any]:
        """What `yolo-viz review --json` prints. `accepted` are ranks."""
        return {
            "format": self.dataset.format,
            "copy": self.dataset.copy,
            "classes": self.dataset.classes,
            "predictions": self.predictions.origin,
            "images_scored": len(self.predictions.images),
            "agreement": round(self.agreement, 4),
            "note": CAVEAT,
            "findings": [suspect.to_fields(suspect.rank in accepted) for suspect in self.suspects],
        }

    def _repr_html_(self) -> str:
        from yolo_viz.review.figures import review_html

        return review_html(self, most=4)

    def _described(self, row: int, code: str) -> tuple[Finding, Suggestion]:
        dataset, pairs = self.dataset, self._pairs
        key, box = dataset.keys[pairs.image[row]], int(pairs.box[row])
        *edges, score, index = pairs.seen[row].tolist()
        seen = Box(dataset.classes[int(index)], tuple(round(edge, 2) for edge in edges))
        sees = f"the model sees {quoted(seen.label)} with score {score:.2f}"
        if code == "missing-box":
            cause, own = (
                f"{sees} where there is no box",
                dataset.box_files[slice(*dataset.starts[pairs.image[row] :][:2])],
            )
            finding = Finding(code, key, own[0] if own else key, "", cause, seen.label, seen.xyxy)
            return finding, Suggestion(key, None, seen, cause)
        was = Box(dataset.classes[dataset.box_classes[box]], tuple(dataset.boxes[box].tolist()))
        now: Box | None = seen
        if code == "stray-box":
            now, cause = None, "the model sees nothing there"
            if pairs.covered[row]:
                cause = "the model sees no separate object for this box"
        elif code == "loose-box":
            now = seen if self._scores["wrong-class"][row] >= _ALSO_LOOSE else seen._replace(label=was.label)
            cause = f"{sees}, and its box has IoU {pairs.iou[row]:.2f} with this one"
        else:
            now = seen if self._scores["loose-box"][row] >= _ALSO_LOOSE else was._replace(label=seen.label)
            cause = f"{sees}, not {quoted(was.label)}"
        return dataset.finding(code, box, cause), Suggestion(key, was, now, cause)
