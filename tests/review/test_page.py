import csv
import io
import json
import pickle
import zipfile

import pytest
from playwright.sync_api import expect

from tests.datasets.sets import zipped
from tests.review.oracles import results, spoilt_rows, true_rows, yolo_set
from yolo_viz import InputError, read_dataset
from yolo_viz.review import limits
from yolo_viz.review.desk import Desk
from yolo_viz.training.queue import TrainingQueue

RESULTS = json.dumps(results()).encode()


def desk_of(visitor, dataset, folder):
    return Desk(folder / "runs", TrainingQueue(folder / "runs"), visitor, dataset)


@pytest.fixture(autouse=True)
def read_in_this_process(monkeypatch):
    monkeypatch.setattr("yolo_viz.runtime.low_priority.call", lambda job, _: pickle.dumps(job()))


def test_a_review_is_its_visitors_alone_and_follows_mended_labels(tmp_path):
    dataset = yolo_set(tmp_path / "set", spoilt_rows())
    desk = desk_of("ada", dataset, tmp_path)
    desk.upload([("../../p.json", RESULTS)])
    desk.accept(desk.review().suspects)
    assert desk_of("bob", dataset, tmp_path).review() is None
    later = desk_of("ada", yolo_set(tmp_path / "set", true_rows()[:5] + spoilt_rows()[5:]), tmp_path)
    assert sorted(one.finding.code for one in later.accepted(later.review())) == [
        "loose-box",
        "stray-box",
        "wrong-class",
    ]


def test_old_reviews_give_way_but_never_accepted_suggestions(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REVIEWS_A_VISITOR", 2)
    desks = [
        desk_of("ada", yolo_set(tmp_path / str(count), spoilt_rows()[:count]), tmp_path)
        for count in (6, 7, 8)
    ]
    for desk in desks:
        desk.upload([("p.json", RESULTS)])
        desk.accept(desk.review().suspects, desk is not desks[1])
    assert [bool(desk.review()) for desk in desks] == [True, False, True]
    with pytest.raises(InputError, match="2 reviews with accepted suggestions"):
        desks[1].upload([("p.json", RESULTS)])


def test_a_training_joins_the_queue_once_and_apart_from_the_train_pages_runs(tmp_path):
    desk = desk_of("ada", yolo_set(tmp_path / "set", true_rows()), tmp_path)
    desk.train(copy_data=False)
    desk.train(copy_data=False)
    assert (desk.queue.place(desk.run()), desk.queue.runs("ada")) == (0, [])
    desk.discard()
    assert desk.run() is None
    assert not list((tmp_path / "runs/line").iterdir())


def test_in_the_browser_accepted_suggestions_outlast_a_reload_and_are_downloaded(page, app_url, tmp_path):
    folder = yolo_set(tmp_path / "set", spoilt_rows()).source
    content = zipped({path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")})
    page.goto(f"{app_url}/labels")
    page.get_by_role("tab", name="Review").click()
    page.get_by_role("button", name="Train and review").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Train and review")).to_be_visible()

    page.get_by_text("Upload", exact=True).first.click()
    expect(page.get_by_role("tab", name="Review")).to_be_hidden()
    page.locator("input[type=file]").set_input_files({"name": "set.zip", "mimeType": "", "buffer": content})
    picker = page.get_by_role("tabpanel").locator("input[type=file]")
    picker.set_input_files({"name": "p.json", "mimeType": "", "buffer": b"[{}]"})
    expect(page.get_by_role("alert")).to_contain_text("prediction 1")
    picker.set_input_files({"name": "p.json", "mimeType": "", "buffer": RESULTS})
    expect(page.locator(".yvs-suspect")).to_have_count(4)
    page.locator(".st-key-labels_accept_2 button").click()
    expect(page.get_by_text("1 accepted")).to_be_visible()
    page.reload()
    expect(page.locator(".st-key-labels_accept_2")).to_contain_text("Accepted")

    page.get_by_role("tab", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the set").click()
    download.value.save_as(tmp_path / "clean.zip")
    assert not [one for one in read_dataset(tmp_path / "clean.zip").findings if one.is_fault]
    with zipfile.ZipFile(tmp_path / "clean.zip") as archive:
        rows = csv.DictReader(io.StringIO(archive.read("changes.csv").decode("utf-8-sig")))
        assert [row["origin"] for row in rows] == ["", "model-labelled"]
