import json
import shutil

import pytest

from tests.datasets.sets import CASES
from yolo_viz.datasets import audit_dataset, read_dataset

LISTED_NOTICES = ("cell-collision", "missing-labels")


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("case", sorted(path.parent.name for path in CASES.glob("*/expected.json")))
def test_case(case, as_zip, tmp_path):
    path = CASES / case / "data"
    if as_zip:
        path = next(path.glob("*.zip"), None) or shutil.make_archive(tmp_path / "set", "zip", path)
    expected = json.loads((CASES / case / "expected.json").read_text(encoding="utf-8"))
    _, encoding = expected.get("options", [None, None])
    result = audit_dataset(read_dataset(path, encoding=encoding)).to_fields()

    def pairs(fields):
        listed = (
            one for one in fields["findings"] if one.get("fault", True) or one["code"] in LISTED_NOTICES
        )
        return {(finding["code"], finding["image"].rpartition("/")[2]) for finding in listed}

    assert pairs(result) == pairs(expected)
    assert all(finding["file"] and finding["cause"] and finding["advice"] for finding in result["findings"])
    images = {key.rpartition("/")[2]: image for key, image in result["images"].items()}
    assert set(images) == set(expected["images"])
    for name, image in expected["images"].items():
        assert (images[name]["width"], images[name]["height"]) == (image["width"], image["height"])
        got, wanted = (
            sorted((box["class"], box["xyxy"]) for box in side["boxes"]) for side in (images[name], image)
        )
        assert got == [(label, pytest.approx(xyxy, abs=0.06)) for label, xyxy in wanted]
