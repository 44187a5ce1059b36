"""The findings of an earlier audit, so that only new ones count."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from yolo_viz.datasets import limits
from yolo_viz.datasets.document import as_dict
from yolo_viz.datasets.findings import Finding
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.errors import InputError

_HOW = "a baseline is what `yolo-viz audit PATH --json` prints"


class Baseline:
    def __init__(self, path: str | Path) -> None:
        file = Path(path).expanduser()
        try:
            # From bytes, `json` also takes the UTF-16 that PowerShell's `>` writes.
            listed = as_dict(json.loads(Files(file.parent).read(file.name, limits.LABEL_FILE_BYTES))).get(
                "findings"
            )
        except UnreadableError as error:
            raise InputError(f"{path}: {error}; {_HOW}") from None
        except ValueError, RecursionError:
            listed = None
        if not isinstance(listed, list) or not all("code" in as_dict(fields) for fields in listed):
            raise InputError(f"{path}: not a list of findings; {_HOW}")
        self._known = Counter(map(_identity, listed))

    def are_new(self, findings: Iterable[Finding]) -> Iterator[bool]:
        """A known finding excuses one like it, so a second is new."""
        left = self._known.copy()
        for finding in findings:
            identity = _identity(finding.to_fields())
            left[identity] -= 1
            yield left[identity] < 0


def _identity(fields: dict[str, Any]) -> str:
    """Without line numbers and counts, which an edit elsewhere in the file would change."""
    about_a_row = fields["code"] in ("unreadable-labels", "not-normalised")
    if fields["code"] in ("class-missing-from-split", "similar-class"):
        return repr([fields["code"], fields.get("class")])
    own = [fields.get(name) for name in ("code", "image", "file", "class", "xyxy")]
    return repr([*own, about_a_row and fields.get("cause")])
