import csv
import io
import stat
import zipfile

import pytest
from PIL import Image

from tests.datasets.sets import PHOTO, ROW, found, read, table, voc, write, zipped
from yolo_viz.datasets import audit_dataset, limits, read_dataset
from yolo_viz.datasets.audit import to_csv
from yolo_viz.datasets.figures.audit_report import audit_report
from yolo_viz.datasets.figures.dataset_pictures import round_trip_pair
from yolo_viz.datasets.figures.dataset_plots import class_balance
from yolo_viz.errors import InputError
from yolo_viz.geometry import Grid

GOOD = {"a.jpg": PHOTO, "a.txt": ROW}


def test_paths_in_labels_reach_nothing_outside(tmp_path):
    write(tmp_path, {"secret.jpg": PHOTO, "set/l.csv": table("../secret.jpg", tmp_path / "secret.jpg")})
    for path in ("set", "set/l.csv"):
        dataset = read_dataset(tmp_path / path)
        assert (dataset.keys, set(found(dataset))) == ([], {("missing-image", "secret.jpg")})


def test_links_are_followed_only_within_the_set(tmp_path):
    write(tmp_path, {"outside/b.jpg": PHOTO, "set/a.jpg": PHOTO, "set/a.txt": ROW, "set/c.txt": ROW})
    links = {"b.jpg": "../outside/b.jpg", "more": "../outside", "c.jpg": "a.jpg", "loop": ".", "self": "self"}
    for name, target in links.items():
        (tmp_path / "set" / name).symlink_to(target)
    dataset = read_dataset(tmp_path / "set")
    assert dataset.keys == ["a.jpg", "c.jpg"]
    assert found(dataset) == [("skipped-file", name) for name in ("b.jpg", "more", "self")]


def test_a_zip_is_never_unpacked_and_its_links_are_skipped(tmp_path):
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    dataset = read(tmp_path, {"set.zip": zipped({**GOOD, "../b.jpg": PHOTO, link: "../b.jpg"})})
    assert (dataset.keys, found(dataset)) == (
        ["a.jpg"],
        [("skipped-file", "../b.jpg"), ("skipped-file", "link.jpg")],
    )
    assert [path.name for path in tmp_path.iterdir()] == ["set.zip"]


def test_bad_zips_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_BYTES_AT_ANY_RATIO", 2**20)
    for content, cause in [
        (zipped({**GOOD, "b.txt": bytes(2**23)}), "unpacks to 8 MB; the limit is 200 times"),
        (zipped(GOOD, zipfile.ZIP_BZIP2), "compression"),
        (zipped(GOOD)[:200], "damaged or incomplete"),
    ]:
        with pytest.raises(InputError, match=f"^set.zip: .*{cause}"):
            read(tmp_path, {"set.zip": content})


@pytest.mark.filterwarnings("ignore:Image size")
def test_expansions_and_huge_pictures_become_findings(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    huge = io.BytesIO()
    Image.new("1", (12_000, 10_000)).save(huge, "PNG")
    files = {
        "b.xml": f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]>' + voc("&e9;"),
        "c.json": "[" * 100_000,
        "data.yaml": "a: &a [x, x]\nb: &b [*a, *a]\nnames: [*b, *b]",
        "d.png": huge.getvalue(),
    }
    dataset = read(tmp_path, {"a.jpg": PHOTO, "a.xml": voc(), "b.jpg": PHOTO, **files})
    causes = {finding.file: finding.cause for finding in dataset.findings}
    assert set(causes) == set(files)
    assert "entities" in causes["b.xml"] and "nested" in causes["c.json"] and "megapixels" in causes["d.png"]
    assert len(dataset.boxes) == 1


def test_names_stay_text(tmp_path):
    names = ("<b>x</b>", "=1+1", "</script><b>")
    rows = "".join(f'"<b>.jpg",20,20,{60 + index},60,{name}\n' * 2 for index, name in enumerate(names))
    audit = audit_dataset(read(tmp_path, {"<b>.jpg": PHOTO, "l.csv": rows}))
    assert set(audit.dataset.classes) == set(names)
    for html in (
        audit_report(audit),
        round_trip_pair(audit, 0, Grid.stretched(7, (448, 448))),
        audit._repr_html_(),
        class_balance(audit.dataset, audit.setup),
    ):
        assert "&lt;b&gt;x&lt;/b&gt;" in html
        assert not any(text in html for text in ("<b>x</b>", "</script><b>", "<b>.jpg"))
    cells = {row["class"] for row in csv.DictReader(io.StringIO(to_csv(audit.findings).decode("utf-8-sig")))}
    assert cells == {"<b>x</b>", "'=1+1", "</script><b>"}
