import contextlib
import csv
import re
import shutil

import pytest
from playwright.sync_api import expect
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import DeletedFile, UploadedFile, UploadedFileRec
from streamlit.testing.v1 import AppTest

from tests.datasets.sets import CASES, PHOTO, table, voc, write, zipped
from yolo_viz.datasets import audit_dataset
from yolo_viz.datasets.example import example_dataset
from yolo_viz.datasets.figures.audit_report import STYLE
from yolo_viz.families import FAMILIES
from yolo_viz.runtime import launch
from yolo_viz.runtime.paths import APP_ROOT
from yolo_viz.ui import dataset_picker, upload_memory
from yolo_viz.ui.labels.uploads import Uploads

VIEWS = ("Summary", "Findings", "Gallery", "Round trip", "Plots", "Anchors")


def open_page():
    return AppTest.from_file(str(APP_ROOT / "pages/labels.py"), default_timeout=60).run()


def figures(app):
    assert not app.exception
    return {metric.label: metric.value for metric in app.metric}


def open_folder(folder, monkeypatch):
    monkeypatch.setenv(launch.DATA_VARIABLE, str(folder))
    app = open_page()
    app.session_state["dataset_source"] = "Folder"
    return app.run()


def copy_picker(app):
    return next(box for box in app.selectbox if box.label == "Copy of the labels")


def read_again(app):
    return next(button for button in app.button if button.label == "Read again").click().run()


def test_the_pictures_share_no_css_class_with_the_board():
    board = "".join(
        path.read_text(encoding="utf-8") for path in (APP_ROOT / "yolo_viz/ui/static").glob("*.css")
    )
    ours, theirs = (set(re.findall(r"\.(yv[\w-]+)", css)) for css in (STYLE, board))
    assert ours
    assert theirs
    assert not ours & theirs


def test_the_example_shows_before_any_click_and_follows_the_grid():
    app = open_page()
    assert figures(app)["Faults"] == "14"
    shown = figures(app.number_input[0].set_value(1).run())
    assert shown["Lost on 1x1"].startswith(f"{int(shown['Usable boxes']) - 56} ")  # 56 images have boxes


@pytest.mark.parametrize("files", [{"l.csv": table("gone.jpg")}, {"a.jpg": PHOTO, "l.csv": table("a.jpg")}])
@pytest.mark.slow
def test_every_view_copes_with_no_images_and_with_no_findings(files, tmp_path, monkeypatch):
    app = open_folder(write(tmp_path, files), monkeypatch)
    for view in VIEWS:
        app.session_state["labels_tab"] = view
        assert figures(app.run())["Images"] == str(len(files) - 1)
        assert app.session_state["labels_view"] == view.lower().replace(" ", "-")


@pytest.mark.slow
def test_another_copy_can_be_picked_and_mended_files_read_again(tmp_path, monkeypatch):
    shutil.copytree(CASES / "voc-exif-rotated/data", tmp_path, dirs_exist_ok=True)
    app = open_folder(write(tmp_path, {"l.csv": table("portrait.jpg", "portrait.jpg")}), monkeypatch)
    assert figures(app)["Faults"] == "0"
    assert figures(copy_picker(app).set_value("l.csv").run())["Faults"] == "2"
    write(tmp_path, {"l.csv": table("portrait.jpg")})
    assert figures(read_again(app))["Faults"] == "1"
    (tmp_path / "l.csv").rename(tmp_path / "other.csv")
    assert figures(read_again(app))["Faults"] == "0"
    assert "can no longer be read" in app.warning[0].value
    assert copy_picker(app).options[1] == "Labels: other.csv"


@pytest.mark.slow
def test_the_page_takes_an_encoding_and_the_pictures_folder(tmp_path, monkeypatch):
    files = {"xml/a.xml": voc("行人").encode("gbk"), "images/a.jpg": PHOTO}
    app = open_folder(write(tmp_path / "sets", files), monkeypatch)
    assert figures(app.selectbox("dataset_folder").set_value("sets/xml").run())["Images"] == "0"
    app.selectbox("dataset_images/sets/xml").set_value("sets/images")
    app.selectbox("dataset_encoding/sets/xml").set_value("gbk")
    assert figures(app.run())["Images"] == "1"
    assert any("行人" in html.proto.body for html in app.get("html"))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_view_follows_the_chosen_loss(family):
    app = open_page()
    app.selectbox("labels_family").set_value(family)
    for view in VIEWS:
        app.session_state["labels_tab"] = view
        lost = list(figures(app.run()).values())[4]
        assert lost.startswith(f"{audit_dataset(example_dataset(), loss=family).lost_boxes} ")


def test_files_that_were_released_meanwhile_are_no_upload(monkeypatch):
    monkeypatch.setattr(dataset_picker.st, "session_state", {"picker": [DeletedFile("file")]})
    dataset_picker._save_upload("picker")
    assert list(dataset_picker.st.session_state) == ["picker"]


def test_an_uploads_encoding_holds_while_files_are_added_and_not_for_the_next_set(monkeypatch):
    def encoding_after(name, data):
        file = UploadedFile(UploadedFileRec("file", name, "", data), None)
        state.update({"picker": [file], "dataset_encoding/": "gbk"})
        dataset_picker._save_upload("picker")
        return state["dataset_encoding/"]

    monkeypatch.setattr(dataset_picker.st, "session_state", state := {})
    monkeypatch.setattr(dataset_picker, "visitor_id", lambda: "visitor")
    monkeypatch.setattr(dataset_picker, "_uploads", uploads := Uploads())
    with contextlib.closing(uploads):
        assert encoding_after("a.jpg", PHOTO) is None
        assert encoding_after("a.xml", voc().encode()) == "gbk"
        assert encoding_after("set.zip", zipped({"a.jpg": PHOTO, "a.xml": voc()})) is None


def test_a_saved_upload_leaves_streamlits_memory(monkeypatch):
    class Context:
        session_id, uploaded_file_mgr = "session", MemoryUploadedFileManager("/upload")

    file = UploadedFileRec("file", "set.zip", "application/zip", b"")
    Context.uploaded_file_mgr.add_file("session", file)
    monkeypatch.setattr(upload_memory, "get_script_run_ctx", Context)
    upload_memory.release_uploaded_files([file])
    assert Context.uploaded_file_mgr.get_files("session", ["file"]) == []


def test_from_upload_to_findings_to_board_and_back(page, app_url):
    def upload(content):
        file = {"name": "set.zip", "mimeType": "application/zip", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)

    page.goto(f"{app_url}/labels")
    page.get_by_text("Upload", exact=True).click()
    upload(b"not a zip")
    expect(page.get_by_text("not a zip file")).to_be_visible()
    upload(zipped({"a.jpg": PHOTO, "l.csv": table("a.jpg", "a.jpg", name="<b>x</b>")}))
    expect(page.get_by_text("duplicate-box: #0 <b>x</b>")).to_be_visible()

    page.get_by_role("tab", name="Findings").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    [row] = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert (row["code"], row["place"], row["class"]) == ("duplicate-box", "line 3", "<b>x</b>")

    page.get_by_role("tab", name="Anchors").click()
    page.get_by_role("button", name="Use these anchors").first.click()
    expect(page.locator(".yv").get_by_text("a.jpg").first).to_be_visible()
    page.get_by_role("link", name="Labels").click()
    expect(page.get_by_text("stride 32:")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Letterbox, fitted").first).to_be_visible()
    expect(page.get_by_text("stride 32: 44.8,44.8")).to_be_visible()
    page.get_by_role("button", name="Train on this set").click()
    expect(page).to_have_url(re.compile("/train"))


def test_training_on_the_set_takes_the_chosen_loss_along(monkeypatch):
    monkeypatch.setattr(dataset_picker.st, "switch_page", lambda page: None)
    app = open_page()
    app.selectbox("labels_family").set_value("v8").run()
    next(button for button in app.button if button.label == "Train on this set").click().run()
    assert (app.session_state["train_data"], app.session_state["train_loss_asked"]) == ("dataset", "v8")


def test_a_download_holds_what_was_still_being_typed(page, app_url):
    def download(name):
        with page.expect_download() as started:
            page.get_by_role("button", name=name).first.click()
        return started.value.path().read_text(encoding="utf-8-sig")

    page.goto(f"{app_url}/labels")
    page.get_by_role("tab", name="Findings").click()
    page.get_by_placeholder("Search files").fill("empty-box")
    assert {row["code"] for row in csv.DictReader(download("CSV").splitlines())} == {"empty-box"}
    for grid in (13, 5):
        page.get_by_label("Grid", exact=True).fill(str(grid))
        assert f"lost on a {grid}x{grid} grid" in download("Report")
