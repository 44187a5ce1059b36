import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.datasets.sets import boxes, photos, read, write, zipped
from tests.review.oracles import CLASSES, SPOILT, results, saved, spoilt_rows, true_rows, yolo_row, yolo_set
from yolo_viz import InputError, read_dataset, review_dataset
from yolo_viz.cli.main import cli
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.export.cleaning import clean_set
from yolo_viz.detection.fusion import fused
from yolo_viz.review.accepted import read_accepted
from yolo_viz.review.predictions import Predictions
from yolo_viz.review.ranking import Review


@pytest.fixture(scope="module")
def spoilt(tmp_path_factory):
    return yolo_set(tmp_path_factory.mktemp("spoilt"), spoilt_rows())


def named(review):
    return sorted((one.code, int(one.image[-8:-4])) for one in review.findings)


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("score", [0.95, 0.3])
def test_each_fault_is_named_once_however_bold_the_model(score, spoilt, tmp_path):
    review = review_dataset(spoilt, saved(tmp_path / "p.json", results(score=score)))
    assert named(review) == sorted(SPOILT.items())
    scores = [suspect.score for suspect in review.suspects]
    assert scores == sorted(scores, reverse=True)


def test_faint_guesses_repeats_and_parts_of_objects_raise_no_alarm(tmp_path):
    found = results()
    for one in results()[::4]:
        x, y, width, height = one["bbox"]
        found.append(one | {"bbox": [x, y, width / 2, height / 2], "score": 0.7})
        found.append(one | {"bbox": [x + 9, y, width, height], "score": 0.5})
        found.append(one | {"category_id": (one["category_id"] + 1) % 3, "score": 0.4})
        found.append(one | {"bbox": [0, 92, 9, 8], "score": 0.1})
    review = review_dataset(yolo_set(tmp_path / "set", true_rows()), saved(tmp_path / "p.json", found))
    assert (review.suspects, review.agreement) == ([], 1)


def test_objects_that_the_model_overlooks_rank_below_its_discoveries(spoilt, tmp_path):
    found = [one for place, one in enumerate(results()) if place not in (40, 50, 60)]
    codes = [one.code for one in review_dataset(spoilt, saved(tmp_path / "p.json", found)).findings]
    assert set(codes[:3]) == set(SPOILT) - {"stray-box"}


def test_one_picture_is_enough_to_review(tmp_path):
    dataset = yolo_set(tmp_path / "set", [spoilt_rows()[7]])
    found = [one | {"image_id": 0} for one in results()[21:24]]
    assert named(review_dataset(dataset, saved(tmp_path / "p.json", found))) == [("loose-box", 0)]


def test_the_second_box_on_one_object_is_not_said_to_be_on_nothing(tmp_path):
    rows = true_rows()
    rows[2].append((rows[2][0][0] - 1, *rows[2][0][1:]))
    [doubled] = review_dataset(
        yolo_set(tmp_path / "set", rows), saved(tmp_path / "p.json", results())
    ).findings
    assert (doubled.code, doubled.box) == ("stray-box", 3)
    assert "no separate object" in doubled.cause


def test_a_class_that_the_model_never_gets_right_is_the_models_fault(spoilt, tmp_path):
    review = review_dataset(spoilt, saved(tmp_path / "p.json", results(category_id=lambda own: min(own, 1))))
    assert review.counts.get("wrong-class", 0) <= 1


def test_pictures_that_the_model_was_not_shown_are_not_judged(spoilt, tmp_path):
    review = review_dataset(spoilt, saved(tmp_path / "p.json", results()[:18]))
    assert named(review) == [("missing-box", 3), ("wrong-class", 5)]
    assert review.headline == "2 suspects after looking at 6 of 30 images"


def coco_set(folder, crowd_over=None):
    """Two splits that both number their pictures from 0, and classes with gaps in their ids."""
    files, rows = {}, spoilt_rows()
    for split, numbers in (("train", range(15, 30)), ("val", range(15))):
        files |= photos(*(f"{split}/p{number:04}.jpg" for number in numbers))
        annotations = [
            {"image_id": own, "category_id": 10 * index + 2, "bbox": [x0, y0, x1 - x0, y1 - y0]}
            for own, number in enumerate(numbers)
            for x0, y0, x1, y1, index in rows[number]
        ]
        if crowd_over in numbers:
            annotations.append(
                {"image_id": crowd_over, "category_id": 2, "bbox": [0, 0, 200, 99], "iscrowd": 1}
            )
        fields = {
            "images": [{"id": own, "file_name": f"p{number:04}.jpg"} for own, number in enumerate(numbers)],
            "categories": [{"id": 10 * index + 2, "name": name} for index, name in enumerate(CLASSES)],
        }
        files[f"{split}/labels.json"] = json.dumps(fields | {"annotations": annotations})
    return read(folder, files)


@pytest.mark.parametrize("image_id", [int, str, "p{:04}".format, "C:\\data\\val\\p{:04}.jpg".format])
@pytest.mark.parametrize(
    "category_id", [lambda own: 10 * own + 2, lambda own: own, lambda own: own + 1, CLASSES.__getitem__]
)
def test_coco_results_may_number_pictures_and_classes_in_any_usual_way(image_id, category_id, tmp_path):
    found = saved(tmp_path / "p.json", results(image_id, category_id)[:45])
    assert named(review_dataset(coco_set(tmp_path / "set"), found)) == sorted(SPOILT.items())


def test_nothing_is_missing_inside_a_crowd(tmp_path):
    review = review_dataset(
        coco_set(tmp_path / "set", crowd_over=3), saved(tmp_path / "p.json", results()[:45])
    )
    assert set(review.counts) == set(SPOILT) - {"missing-box"}


def polygon_row(x0, y0, x1, y1, index):
    return f"{index} " + " ".join(f"{x / 200} {y / 100}" for x, y in ((x0, y0), (x1, y0), (x1, y1), (x0, y1)))


TEXT_ROWS = {
    "box": lambda *row: f"{yolo_row(*row)} 0.8",
    "no score": yolo_row,
    "tracked": lambda *row: f"{yolo_row(*row)} 0.8 17",
    "polygon": lambda *row: f"{polygon_row(*row)} 0.8",
    "pose": lambda *row: f"{yolo_row(*row)} 0.1 0.1 0.9 0.9 0.9 0.9 0.8",
    "tabs": lambda *row: f"{yolo_row(*row)} 8e-1 \r\n".replace(" ", "\t"),
}


@pytest.mark.parametrize("kind", TEXT_ROWS)
@pytest.mark.parametrize("place", ["predict", "predict/labels", "predict.zip"])
def test_ultralytics_text_is_read_from_a_runs_folder(kind, place, spoilt, tmp_path):
    files = {
        f"predict/labels/{number:04}.txt": "\n".join(TEXT_ROWS[kind](*row) for row in own)
        for number, own in enumerate(true_rows())
    } | {"predict/notes.txt": "my best run", "predict/0001.jpg": b""}
    review = review_dataset(spoilt, write(tmp_path, files | {"predict.zip": zipped(files)}) / place)
    assert named(review) == sorted(SPOILT.items())
    assert ("lack of scores" in review.basis) == (kind == "no score")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.json", "[{,", "p.json, line 1: not valid JSON"),
        ("p.json", "[]", "holds no predictions"),
        ("p.json", '[{"image_id": 1}]', "p.json, prediction 1: COCO results have"),
        (
            "p.json",
            json.dumps([results()[0] | {"score": float("nan")}]),
            "prediction 1: 'nan' is not a number",
        ),
        ("p.json", json.dumps(results(image_id=lambda own: own + 500)), "no picture of the set has"),
        ("p.json", json.dumps(results(category_id=lambda own: own + 50)), "no class '50'"),
        ("p.json", json.dumps([one | {"bbox": [0, 0, 5, 5]} for one in results()]), "hardly any prediction"),
        ("0003.txt", "0 0.5 0.5 0.1 0.1 0.9\n0 0.5 x 0.1 0.1", "0003.txt, line 2: 'x' is not a number"),
        ("other.txt", "0 0.5 0.5 0.1 0.1 0.9", "holds no predictions"),
        ("best.pt", b"\x80\x02\xff", "holds no predictions"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_predictions_are_refused_with_their_cause(name, content, message, spoilt, tmp_path):
    with pytest.raises(InputError, match=message):
        review_dataset(spoilt, write(tmp_path, {name: content}) / name)


def test_from_the_shell_accepted_suggestions_mend_the_set(spoilt, tmp_path):
    options = ["--predictions", saved(tmp_path / "p.json", results())]
    listed = run("review", spoilt.source, *options, "--html", tmp_path / "r.html").output
    assert "model-labelled" in listed
    assert "4 suspects after looking at 30 images" in listed
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<img") == 8
    fields = json.loads(run("review", spoilt.source, *options, "--json").stdout)
    audited = json.loads(run("audit", example_dataset().source, "--json").stdout)["findings"][0]
    assert all(set(audited) < set(one) and not one["fault"] for one in fields["findings"])
    assert {one["suggestion"]["origin"] for one in fields["findings"]} == {"model-labelled"}

    with pytest.raises(InputError, match="nothing is accepted"):
        read_accepted(saved(tmp_path / "r.json", fields))
    fields["findings"][3]["accepted"] = True
    file = saved(tmp_path / "r.json", fields)
    assert [len(read_accepted(file, ranks)) for ranks in ("", "2", "1 - 2, 4", "ALL")] == [1, 2, 3, 4]
    for ranks in ("0", "5", "3-1", "top"):
        with pytest.raises(InputError, match="ranks from 1 to 4"):
            read_accepted(file, ranks)
    run(
        "export",
        spoilt.source,
        "--format",
        "voc",
        "--out",
        tmp_path / "o",
        "--review",
        file,
        "--accept",
        "1-3",
    )
    for written, own in zip(boxes(read_dataset(tmp_path / "o")).values(), true_rows(), strict=True):
        wanted = [[CLASSES[index], *(pytest.approx(edge, abs=1) for edge in xyxy)] for *xyxy, index in own]
        assert sorted(written, key=lambda row: row[1]) == wanted


def test_users_text_stays_text_in_a_notebook(tmp_path):
    files = photos("<i>.jpg") | {"<i>.txt": "0 .2 .4 .2 .4", "classes.txt": "<script>"}
    rows = [[20, 20, 60, 60, 0.9, 0, 0], [120, 20, 160, 60, 0.9, 0, 0]]
    dataset = read(tmp_path, files)
    review = Review(dataset, Predictions.of(rows, dataset.sizes, "<u>"))
    html = review._repr_html_() + review.suspects[0]._repr_html_()
    assert "add &lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script>", "<i>", "<u>"))


edges = st.floats(-20, 220)
predicted = st.tuples(edges, edges, edges, edges, st.floats(0, 1), st.integers(0, 2), st.integers(0, 3))


@given(st.lists(predicted, max_size=30))
def test_any_predictions_give_a_ranking_that_can_be_accepted_whole(spoilt, rows):
    review = Review(spoilt, Predictions.of(rows, spoilt.sizes, ""))
    assert all(0 < suspect.score <= 1 for suspect in review.suspects)
    clean = clean_set(spoilt, "coco", [suspect.suggestion for suspect in review.suspects])
    assert sum(bool(change.origin) for change in clean.changes) == len(review.suspects)


def test_looks_are_averaged_and_one_that_saw_nothing_counts():
    looks = [np.array([[0, 0, 10, 10, 0.6, 1]]), np.array([[2, 0, 12, 10, 0.6, 1]]), np.empty((0, 6))]
    assert fused(looks).tolist() == [pytest.approx([1, 0, 11, 10, 0.4, 1])]
