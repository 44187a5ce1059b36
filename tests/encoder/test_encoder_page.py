import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.browser import ROOT
from tests.encoder.reference import CASES, load_case, make_scene
from yolo_viz import encode_target, read_dataset
from yolo_viz.checks.encoder.mistakes import MISTAKES
from yolo_viz.checks.encoder.probes import revealing_scenes
from yolo_viz.layouts.layout import as_layout
from yolo_viz.runtime import low_priority
from yolo_viz.ui.encoder import computing, scenes, uploads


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


@pytest.fixture
def exercise(app):
    return app.segmented_control("encoder_job").set_value("exercise").run()


def reveal(app, guess=None):
    if guess:
        app.radio[0].set_value(guess).run()
    return said(labelled(app.button, "Reveal").click().run())


@pytest.mark.slow
def test_the_exercise_offers_four_choices_and_a_guess_is_final(exercise):
    exercise.multiselect("encoder_planted").set_value(["xy-swapped"]).run()
    assert not exercise.file_uploader
    assert len(exercise.radio[0].options) == 4
    assert "x and y swapped" in exercise.radio[0].options
    wrong = next(
        one.code
        for one in MISTAKES.values()
        if one.title in exercise.radio[0].options and one.code != "xy-swapped"
    )
    assert f"Not “{MISTAKES[wrong].title}”. Planted: “x and y swapped”" in reveal(exercise, wrong)
    assert not exercise.radio
    labelled(exercise.button, "Next").click().run()
    assert "Round 2. Well spotted" in reveal(exercise, "rows-cols-swapped")
    exercise.selectbox("encoder_example").set_value("empty-image").run()
    assert "no boxes" in said(exercise)


@pytest.mark.slow
def test_a_mistake_that_cannot_apply_is_never_an_answer(exercise):
    assert "Square root missing" not in exercise.multiselect("encoder_planted").options
    exercise.selectbox("encoder_preset").set_value("thtrieu/darkflow").run()
    exercise.multiselect("encoder_planted").set_value(["sqrt-missing", "xy-swapped"]).run()
    exercise.selectbox("encoder_preset").set_value("pjreddie/darknet").run()
    assert "Square root missing" not in exercise.radio[0].options
    assert "Planted: “x and y swapped”." in reveal(exercise)


def open_set(app, monkeypatch, folder, labels):
    Image.new("RGB", (200, 100)).save(folder / "a.jpg")
    for name, text in labels.items():
        (folder / name).write_text(text)
    monkeypatch.setattr(scenes, "pick_dataset", lambda key: read_dataset(folder))
    app.segmented_control("encoder_source").set_value("Data set").run()


def upload_classes(app, first, second, count):
    scene = make_scene((20, 10, 60, 40, first), (120, 50, 180, 90, second), size=(200, 100), classes=count)
    upload(app, "Your target", "t.npy", saved(np.save, encode_target(scene, "darknet")))
    return said(app)


@pytest.mark.slow
def test_a_sets_own_class_indices_are_kept(app, monkeypatch, tmp_path):
    open_set(app, monkeypatch, tmp_path, {"a.txt": "1 .2 .25 .2 .3\n3 .75 .7 .3 .4"})
    assert "is correct" in upload_classes(app, 1, 3, 4)
    assert "class-off-by-one" in upload_classes(app, 0, 2, 4)


@pytest.mark.slow
def test_names_with_no_numbers_pass_in_any_order_until_one_is_typed(app, monkeypatch, tmp_path):
    corners = "".join(f"<{tag}>{{}}</{tag}>" for tag in ("xmin", "ymin", "xmax", "ymax"))
    box = f"<object><name>{{}}</name><bndbox>{corners}</bndbox></object>"
    objects = box.format("dog", 20, 10, 60, 40) + box.format("cat", 120, 50, 180, 90)
    open_set(app, monkeypatch, tmp_path, {"a.xml": f"<annotation>{objects}</annotation>"})
    assert "is correct" in upload_classes(app, 0, 1, 2)
    app.text_input("encoder_class_names").set_value("dog, cat, bird").run()
    assert "is correct" in upload_classes(app, 0, 1, 3)
    assert "class-off-by-one" in upload_classes(app, 1, 2, 3)


@pytest.mark.slow
def test_anchor_targets_and_an_edit_that_keeps_their_scales(app):
    app.selectbox("encoder_preset").set_value("qqwweee/keras-yolo3").run()
    scene = revealing_scenes(list("abcde"), 7, as_layout("keras-yolo3"))[0]
    upload(
        app, "Your target", "t.npz", saved(np.savez, *encode_target(scene, "keras-yolo3", ["wrong-anchor"]))
    )
    assert "wrong-anchor" in said(app)
    labelled(app.button, "Apply").click().run()
    assert app.session_state["encoder_layout"][1] == as_layout("keras-yolo3")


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


def test_a_large_scene_is_checked_once_and_in_another_process(exercise, monkeypatch):
    app = exercise
    calls, call = [], low_priority.call
    monkeypatch.setattr(low_priority, "call", lambda *arguments: calls.append(1) or call(*arguments))
    app.number_input("encoder_grid").set_value(8).run()
    assert not calls
    monkeypatch.setattr(computing, "_LIGHT_VALUES", 1000)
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
    labelled(app.multiselect, "Arrays").set_value(["new"]).run()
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
    expect(page.get_by_text("This is the right tensor")).to_be_visible()
    target = load_case("rows-cols-swapped")[1]
    batch = {
        "name": "t.npy",
        "mimeType": "application/octet-stream",
        "buffer": saved(np.save, [target * 0, target]),
    }
    page.locator("input[accept*=npy]").set_input_files(batch)
    page.get_by_label("Batch index").fill("1")
    page.keyboard.press("Enter")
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

    page.get_by_text("Find the mistake").click()
    page.get_by_role("button", name="Next mistake").click()
    expect(page.get_by_text("Round 2.")).to_be_visible()
    page.get_by_role("button", name="Reveal").click()
    expect(page.get_by_text("Round 2. Planted")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Round 2. Planted")).to_be_visible()
