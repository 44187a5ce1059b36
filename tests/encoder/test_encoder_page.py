import io

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.browser import ROOT
from tests.encoder.reference import CASES, load_case
from yolo_viz.runtime import low_priority
from yolo_viz.ui.encoder import computing, uploads


@pytest.fixture
def app():
    return AppTest.from_file(str(ROOT / "pages" / "encoder.py"), default_timeout=60).run()


def said(app):
    assert not app.exception
    return (
        " ".join(alert.value for alert in (*app.success, *app.error, *app.info))
        .replace("\\", "")
        .replace("\u2060", "")
    )


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def upload(app, label, name, data):
    labelled(app.file_uploader, label).set_value((name, data, "application/octet-stream")).run()


def saved(save, *arrays, **named):
    buffer = io.BytesIO()
    save(buffer, *arrays, **named)
    return buffer.getvalue()


def open_case(app, case):
    app.segmented_control("encoder_source").set_value("File").run()
    upload(app, "Scene file", "scene.json", (CASES / case / "scene.json").read_bytes())
    return load_case(case)[1]


def test_the_exercise_keeps_its_answer_until_revealed(app):
    app.multiselect("encoder_planted").set_value(["xy-swapped"]).run()
    assert "xy-swapped" not in said(app)
    app.selectbox("encoder_guess").set_value("wh-swapped").run()
    labelled(app.button, "Reveal").click().run()
    assert "Not wh-swapped. Planted: xy-swapped" in said(app)
    app.selectbox("encoder_guess").set_value("xy-swapped").run()
    assert "Well spotted" in said(app)
    labelled(app.button, "Next").click().run()
    assert "Planted" not in said(app)
    app.selectbox("encoder_example").set_value("empty-image").run()
    assert "no boxes" in said(app)


def test_a_data_set_image_is_a_scene(app):
    app.segmented_control("encoder_source").set_value("Data set").run()
    labelled(app.button, "Reveal").click().run()
    assert "Planted: corner-as-centre" in said(app)


def test_a_fitting_layout_is_found_and_then_edited(app):
    upload(app, "Your target", "t.npy", saved(np.save, open_case(app, "size-in-cells")))
    assert "expected (7, 7, 25)" in said(app)
    app.toggle("encoder_fit").set_value(True).run()
    labelled(app.button, "Use").click().run()
    assert "is correct" in said(app)
    labelled(app.selectbox, "w and h").set_value("image")
    labelled(app.button, "Apply").click().run()
    assert "size-wrong-unit" in said(app)
    labelled(app.text_input, "Channels").set_value("x y w depth")
    labelled(app.button, "Apply").click().run()
    assert "channels[3]" in said(app)


def test_a_large_scene_is_checked_once_and_in_another_process(app, monkeypatch):
    calls, call = [], low_priority.call
    monkeypatch.setattr(low_priority, "call", lambda *arguments: calls.append(1) or call(*arguments))
    app.number_input("encoder_grid").set_value(8).run()
    assert not calls
    app.number_input("encoder_grid").set_value(60).run()
    labelled(app.button, "Reveal").click().run()
    assert "(corner-as-centre)" in said(app)
    assert len(calls) == 1
    monkeypatch.setattr(computing, "_SECONDS", 0)
    labelled(app.button, "Next").click().run()
    assert "too busy" in said(app)


def test_one_image_of_one_array_is_picked(app):
    target = open_case(app, "class-one-high")
    upload(app, "Your target", "t.npz", saved(np.savez, old=target, new=[target * 0, target]))
    assert "pick one of" in said(app)
    app.multiselect("encoder_arrays").set_value(["new"]).run()
    assert "unexplained" in said(app)
    labelled(app.number_input, "Batch index").set_value(1).run()
    assert "class-off-by-one" in said(app)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"1, 2, 3", "not a whole .npy"), (saved(np.savez_compressed, np.zeros(2**21)), "more than 8 MB")],
    ids=["text", "large"],
)
def test_bad_uploads(app, data, message):
    upload(app, "Your target", "t.npz", data)
    assert message in said(app)


def test_removing_an_upload_frees_it(app):
    before = uploads._uploads.currsize
    upload(app, "Your target", "t.npy", saved(np.save, np.zeros(9)))
    assert uploads._uploads.currsize > before
    app.button("encoder_tensor_remove").click().run()
    assert uploads._uploads.currsize == before


def test_in_a_browser_the_verdict_and_maps_fit_and_outlast_a_page_switch_and_a_reload(page, app_url):
    page.goto(f"{app_url}/encoder")
    page.get_by_text("File", exact=True).click()
    page.locator("input[accept*=json]").set_input_files(CASES / "rows-cols-swapped" / "scene.json")
    expect(page.get_by_role("button", name="Reveal")).to_be_visible()
    page.locator("input[accept*=npy]").set_input_files(CASES / "rows-cols-swapped" / "target.npy")
    verdict, maps = page.get_by_text("row and column indices changed places"), page.locator("[data-map]")
    expect(verdict).to_be_visible()
    expect(maps).to_have_count(18)
    expect(maps.last).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Labels").click()
    expect(verdict).to_be_hidden()
    page.get_by_role("link", name="Encoder").click()
    expect(verdict).to_be_visible()
    page.reload()
    expect(verdict).to_be_visible()
