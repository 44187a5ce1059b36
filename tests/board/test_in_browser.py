"""The board in Chromium, checked against the Python API."""

import io
import re
import time

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from yolo_viz import Scene, evaluate, example_scene, load_scene
from yolo_viz.families import FAMILIES

pytestmark = pytest.mark.usefixtures("compiled")
MAPS = ["objects", "response", "iou", "C", "I", "no_I", "class", "object", "noobject", "coord"]


def total_of(scene):
    return f"{evaluate(scene).total:.3f}"


@pytest.fixture
def board(page, app_url):
    return BoardDriver(page, app_url)


def pixels(page, name):
    return page.locator(f'[data-map="{name}"] canvas').evaluate("(canvas) => canvas.toDataURL()")


def test_it_opens_on_an_example_that_fits_the_screen_and_needs_no_internet(page, app_url):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    board = BoardDriver(page, app_url)
    assert board.total == total_of(example_scene())
    for element in [board.picture, *(page.locator(f'[data-map="{name}"]') for name in MAPS)]:
        expect(element).to_be_in_viewport(ratio=1)
    for words in ["YOLOv1", "nilboy", "differs from the paper", "Set by hand"]:
        expect(page.get_by_text(words).locator("visible=true").first).to_be_in_viewport(ratio=1)
    board.press("Responsible box")
    expect(page.get_by_role("note")).to_contain_text("the best IoU in the centre cell")
    board.keys("Escape")
    page.get_by_test_id("total-loss").click()
    expect(page.locator(".yv-sources figure").first).to_contain_text("total")
    board.press("coord")
    expect(page.locator("dialog .heatmaplayer image")).to_have_count(1)
    assert [url for url in asked if not url.startswith((app_url, "data:", "blob:"))] == []


def test_draw_move_resize_delete_undo(board, page):
    opening, before = board.total, pixels(page, "response")
    board.drag((10, 10), (110, 60), release=False)
    assert board.total != opening  # while the button is still down
    assert pixels(page, "response") != before
    page.mouse.up()
    drawn = board.scene()
    assert drawn.boxes[3].xyxy == pytest.approx((10, 10, 110, 60), abs=1)
    assert board.total == total_of(drawn)
    np.testing.assert_array_equal(evaluate(drawn).prediction[0], evaluate(example_scene()).prediction[0])

    board.choose("Class of the next box", "1 rectangle")
    assert board.scene() == drawn

    board.drag((60, 35), (70, 135))
    board.drag((120, 160), (140, 200))
    page.get_by_label("Class", exact=True).select_option(index=2)
    changed = board.scene().boxes[3]
    assert (changed.xyxy, changed.class_index) == (pytest.approx((20, 110, 140, 200), abs=2), 2)
    board.press("Delete")
    assert board.total == opening
    board.press("Undo", "Undo", "Undo", "Undo")
    assert board.scene() == drawn
    board.press("Undo")
    assert board.total == opening
    board.press("Redo")
    assert board.scene() == drawn
    board.press("Add")
    assert board.scene().boxes[4].class_index == 1
    board.press("Clear boxes")
    assert board.scene().boxes == ()


def test_the_keyboard_alone_and_the_table(board, page):
    board.picture.focus()
    for key in ["n", "ArrowRight", "Shift+ArrowDown", "1"]:
        page.keyboard.press(key)
    box = board.scene().boxes[3]
    assert (box.xyxy, box.class_index) == ((161, 134, 295, 228), 1)
    board.press("Boxes (4)")
    board.type("x0 of #3", 300.5)
    board.type("y0 of #3", 320)
    expect(page.locator(".yv-boxes")).to_contain_text("needs x0 < x1")
    assert board.scene().boxes[3] == box
    board.type("x1 of #3", 400)
    board.type("y1 of #3", 430)
    assert board.scene().boxes[3].xyxy == (300.5, 320, 400, 430)
    board.picture.focus()
    page.keyboard.press("Delete")
    assert len(board.scene().boxes) == 3
    page.keyboard.press("Control+z")
    assert len(board.scene().boxes) == 4


def test_settings_inspector_and_editing_a_prediction(board, page):
    board.press("Settings")
    board.type("Grid S", 5)
    board.type("Boxes a cell B", 3)
    board.type("Weight of coord", 2)
    board.type("Classes", "<b>x</b>, b, c, d")
    page.get_by_role("group", name="Tied IoUs").get_by_role("button", name="paper").click()
    settings = {"grid": 5, "boxes_per_cell": 3, "weights": {"coord": 2}, "switches": {"ties": "paper"}}
    assert board.total == total_of(example_scene().replace(classes=["<b>x</b>", "b", "c", "d"], **settings))
    expect(page.get_by_label("Object", exact=True)).to_contain_text("#0 <b>x</b>")

    page.locator('[data-map="I"]').click(position={"x": 5, "y": 5})
    expect(page.locator(".yv-sources")).to_contain_text("def responsible_mask")
    board.press("Set by hand")
    board.type("c of box 1", 0.8)
    expect(page.locator(".yv-terms")).to_contain_text("box 1: 0.5 · ½ · 3 · (0.8)² = 0.48")
    board.press("Prediction", "predicted", "Prediction")
    board.drag((45, 45), (65, 55))
    assert any(edit.xyxy for edit in board.scene().edits)
    assert board.total == total_of(board.scene())


def test_descent_lowers_the_loss_and_undoes_in_one_go(board, page):
    board.press("paper")
    start = board.total
    board.press("Step")
    expect(page.get_by_test_id("total-loss")).not_to_have_text(start)
    stepped = board.total
    assert float(stepped) < float(start)
    page.get_by_role("button", name="Descend").click()
    expect(page.get_by_test_id("total-loss")).to_have_text(re.compile(r"^0\.0"))
    board.press("Pause")
    assert board.total == total_of(board.scene())
    board.press("Undo")
    assert board.total == stepped


def test_the_scene_outlives_a_page_switch_and_a_reload_and_travels_as_a_link(board, page, browser):
    board.drag((10, 10), (110, 60))
    board.press("Gradients")
    total = board.total
    board.press("Start with lesson 1")
    expect(page.locator(".yv-card")).to_be_visible()
    page.get_by_role("link", name="Loss").click()
    expect(page.get_by_test_id("total-loss")).to_have_text(total)
    page.reload()
    assert board.total == total
    with page.context.new_page() as tab:
        assert BoardDriver(tab, page.url.partition("#")[0]).total == total
    link = board.link()
    board.press("Present")
    expect(page).not_to_have_url(link)
    with browser.new_context() as student:
        other = BoardDriver(student.new_page(), page.url)
        assert other.total == total  # and it is not covered, as it is for the presenter
        expect(other.page.locator('[data-map="d_w"]')).to_be_visible()
    board.keys("Escape")
    page.goto(link[:-20])
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    assert board.total == total


def test_neither_back_nor_a_hasty_reload_brings_an_older_scene(board, page):
    board.link()
    for name, shown in [("Lessons", ".yv-lesson"), ("Loss", ".yv-main")]:
        page.get_by_role("link", name=name).click()
        expect(page.locator(shown)).to_have_attribute("aria-busy", "false")
    board.press("Add")
    for shown in [".yv-lesson", ".yv-main"]:
        page.go_back()
        expect(page.locator(shown)).to_have_attribute("aria-busy", "false")
    assert len(board.scene().boxes) == 4
    board.picture.press("n")
    page.reload()
    board.settle()
    assert len(board.scene().boxes) == 5


def test_an_edit_saved_while_a_slow_reload_is_on_its_way_is_kept(board, page, app_url):
    earlier = board.link()
    page.route(f"{app_url}/", lambda route: (time.sleep(1), route.continue_()))
    board.picture.press("n")
    page.reload()
    board.settle()
    assert len(board.scene().boxes) == 4
    assert board.link() != earlier
    page.goto(earlier)  # pasted on purpose, the same address still opens
    expect(page.get_by_role("button", name="Boxes (3)")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Boxes (4)")).to_be_visible()


def test_an_answer_that_arrives_while_typing_loses_no_keys(board, page):
    board.press("Settings")
    page.get_by_label("Width", exact=True).select_text()
    page.keyboard.type("640")
    page.keyboard.press("Tab")
    page.keyboard.type("480", delay=200)
    page.get_by_role("group", name="Tied IoUs").get_by_role("button", name="paper").click(delay=200)
    expect(page.get_by_label("Height", exact=True)).to_have_value("480")
    board.type("Classes", "person, triangle, ellipse")
    scene = board.scene()
    assert (scene.width, scene.height) == (640, 480)
    assert [scene.classes[box.class_index] for box in scene.boxes] == ["ellipse", "person", "triangle"]
    board.type("Classes", "person, ellipse")
    expect(page.get_by_role("alert")).to_contain_text("1 box went with the class triangle")
    page.get_by_role("alert").get_by_role("button", name="Undo").click()
    assert board.scene() == scene


def test_files_in_and_bad_files_change_nothing(board, page):
    opening = board.total
    wrong = io.BytesIO()
    np.save(wrong, np.zeros((7, 7, 30)))
    for label, name, data, message in [
        ("Scene file", "a.json", b'{\n"grid": -1}', "a.json, line 2: grid"),
        ("Photo", "b.jpg", b"no picture", "b.jpg: not a picture"),
        ("Prediction file", "c.npy", wrong.getvalue(), "c.npy: holds shape (7, 7, 30)"),
    ]:
        board.upload(label, name, data)
        expect(page.get_by_role("alert")).to_contain_text(message)
        assert board.total == opening

    photo = io.BytesIO()
    Image.new("RGB", (600, 300), "green").save(photo, "PNG")
    board.upload("Photo", "wide.png", photo.getvalue())
    expect(page.get_by_role("alert")).to_contain_text("example's boxes were cleared")
    assert "#" not in board.link()
    expect(page.get_by_role("alert")).to_contain_text("cannot hold a photo")
    page.reload()
    board.settle()
    area = board.picture.bounding_box()
    assert area["width"] / area["height"] == pytest.approx(2, abs=0.01)
    assert board.scene().picture
    assert board.scene().boxes == ()
    expect(page.locator(".yv-header")).to_contain_text("wide.png")

    v4 = Scene(loss="v4-luoyi", boxes=[{"xyxy": [10, 20, 90, 60]}])
    board.upload("Scene file", "v4.json", v4.to_json().encode())
    expect(page.get_by_test_id("total-loss")).to_have_text(total_of(v4))


def test_files_out(board, page, tmp_path):
    assert f"{np.load(board.download('Tensors (.npz)'))['total']:.3f}" == board.total
    report = tmp_path / "report.html"
    report.write_bytes(board.download("Report (.html)").read_bytes())
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator(".heatmaplayer image")).to_have_count(12)


def test_the_anchors_page(page, app_url):
    board = BoardDriver(page, f"{app_url}/anchors")
    assert board.total == total_of(example_scene("anchors"))
    board.drag((4, 4), (30, 50), side=224)
    board.press("14×14", "luoyi", "Settings")
    for strides in ["", "0", "1"]:
        board.type("Strides", strides)
        expect(page.get_by_role("alert").first).to_contain_text(
            "the limit is 80" if strides == "1" else "one whole number"
        )
    board.type("Anchors at stride 16", "20x40, 30 x 30")
    board.type("Liable threshold", 0.2)
    scene = board.scene()
    assert (scene.loss, len(scene.boxes), scene.anchors[1]) == ("v4-luoyi", 4, ((20, 40), (30, 30)))
    assert board.total == total_of(scene)

    board.picture = page.get_by_test_id("overlap-board")
    board.picture.scroll_into_view_if_needed()
    board.drag((145, 160), (200, 200), side=224)
    expect(page.locator(".yv-overlap")).to_contain_text("nothing pulls")
    page.reload()
    expect(page.locator(".yv-overlap")).to_contain_text("nothing pulls")
    assert board.scene() == scene


def test_every_family_keeps_the_boxes_and_fits_the_screen(board, page):
    def shares(scene):
        return scene.labels[:, :4] / [scene.width, scene.height, scene.width, scene.height]

    for family in list(FAMILIES.values())[1:]:
        board.choose("Family", family.title)
        scene = board.scene()
        assert scene.loss == family.default_loss
        np.testing.assert_allclose(shares(scene), shares(example_scene()), atol=1e-4)
        assert board.total == total_of(scene)
        for panel in page.locator(".yv-stage [data-map]").all():
            area = panel.bounding_box()
            assert min(area["width"], area["height"]) >= 100
            assert area["y"] + area["height"] <= 768

    board.choose("Family", "YOLOv5")
    board.press("Examples", "fits no anchor")
    expect(page.locator(".yv-warnings")).to_contain_text("anchor")
    board.click_cell("slots_1", 2, 7, grid=10)
    expect(page.get_by_role("button", name="10×10")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("button", name="Cell (2, 7)")).to_be_visible()


def test_the_inspector_names_the_loss_whose_map_was_clicked(board, page):
    board.press("Compare")
    for name, loss, cost in [("coord_paper", "v1-paper", "0.239"), ("coord", "v1-nilboy", "0.120")]:
        board.click_cell(name, 2, 3)
        expect(page.locator(".yv-inspector .yv-terms")).to_contain_text(re.compile(f"{loss}.*coord{cost}"))


def test_a_stale_prediction_says_so_until_it_is_updated(board, page):
    board.press("paper", "Prediction")
    board.choose("Source of the prediction", "perfect")
    board.keys("Escape")
    assert board.total == "0.000"
    expect(page.locator(".yv-stale")).to_have_count(0)
    board.drag((10, 10), (110, 60))
    assert board.total != "0.000"
    expect(page.locator(".yv-stale")).to_be_in_viewport()
    board.press("Update")
    assert board.total == "0.000"
    expect(page.locator(".yv-stale")).to_have_count(0)


def test_a_laptop_that_was_offline_keeps_its_scene(board, page):
    page.context.set_offline(True)
    board.picture.focus()
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("Waiting for the server")
    for item in ["Save", "Picture and maps (.png)"]:
        page.get_by_role("button", name=item, exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("a slide would be wrong")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save scene").click()
    saved = load_scene(download.value.path())
    assert len(saved.boxes) == 4
    page.context.set_offline(False)
    assert board.total == total_of(saved)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, app_url, scheme):
    page.emulate_media(color_scheme=scheme)
    for path, clicks in [
        ("", ["Boxes (3)", "Compare"]),
        ("anchors", ["Settings"]),
        ("lessons", ["Next", "Present"]),
    ]:
        board = BoardDriver(page, f"{app_url}/{path}")
        for click in [[], *([name] for name in clicks)]:
            board.press(*click)
            found = Axe().run(page, context=".yv").response["violations"]
            serious = [
                (one["id"], one["nodes"][0]["html"])
                for one in found
                if one["impact"] in ("serious", "critical")
            ]
            assert serious == []
