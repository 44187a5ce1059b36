"""The board in Chromium, checked against the Python API."""

import io
import re
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from yolo_viz import Scene, evaluate, example_scene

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
    page.get_by_role("button", name="coord", exact=True).click()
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


def test_the_keyboard_alone_and_the_table(board, page):
    board.picture.focus()
    for key in ["n", "ArrowRight", "Shift+ArrowDown", "1"]:
        page.keyboard.press(key)
    box = board.scene().boxes[3]
    assert (box.xyxy, box.class_index) == ((161, 134, 295, 228), 1)
    board.press("Boxes (4)")
    board.type("x0 of #3", 100.5)
    board.type("x1 of #3", 7)
    expect(page.get_by_role("alert")).to_contain_text("needs x0 < x1")
    assert board.scene().boxes[3].xyxy == (100.5, 134, 295, 228)
    board.picture.focus()
    page.keyboard.press("Delete")
    assert len(board.scene().boxes) == 3
    page.keyboard.press("Control+z")
    assert len(board.scene().boxes) == 4


def test_a_finger_draws_on_a_tablet(browser, app_url):
    with browser.new_context(viewport={"width": 820, "height": 1180}, has_touch=True) as context:
        board = BoardDriver(context.new_page(), app_url)
        screen = context.new_cdp_session(board.page)
        for kind, point in [
            ("touchStart", (8, 8)),
            ("touchMove", (40, 60)),
            ("touchMove", (90, 120)),
            ("touchEnd", None),
        ]:
            points = [dict(zip("xy", board.at(*point), strict=True))] if point else []
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        assert board.scene().boxes[3].xyxy == pytest.approx((8, 8, 90, 120), abs=2)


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
    board.type("c of box 1", 0.8)
    expect(page.locator(".yv-terms")).to_contain_text("box 1: 0.5 · ½ · 3 · (0.8)² = 0.48")
    board.press("predicted")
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
    page.get_by_role("link", name="Anchors").click()
    expect(page.locator('[data-map="liable"]')).to_be_visible()
    page.get_by_role("link", name="Loss").click()
    expect(page.get_by_test_id("total-loss")).to_have_text(total)
    page.reload()
    assert board.total == total
    link = board.link()
    with browser.new_context() as student:
        other = BoardDriver(student.new_page(), link)
        assert other.total == total
        expect(other.page.locator('[data-map="d_w"]')).to_be_visible()
    page.goto(link[:-20])
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    assert board.total == total


def test_neither_back_nor_a_hasty_reload_brings_an_older_scene(board, page):
    board.link()
    for name, shown in [("Anchors", "liable"), ("Loss", "no_I")]:
        page.get_by_role("link", name=name).click()
        expect(page.locator(f'[data-map="{shown}"]')).to_be_visible()
    board.press("Add")
    for shown in ["liable", "no_I"]:
        page.go_back()
        expect(page.locator(f'[data-map="{shown}"]')).to_be_visible()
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
    assert [scene.classes[box.class_index] for box in scene.boxes] == ["ellipse", "triangle", "triangle"]


def test_files_in_and_bad_files_change_nothing(board, page):
    opening = board.total
    wrong = io.BytesIO()
    np.save(wrong, np.zeros((7, 7, 30)))
    for label, name, data, message in [
        ("Scene file", "a.json", b'{\n"grid": -1}', "a.json, line 2: grid"),
        ("Photo", "b.jpg", b"no picture", "b.jpg: not a picture"),
        ("Prediction file", "c.npy", wrong.getvalue(), "c.npy: holds shape [7, 7, 30]"),
    ]:
        board.upload(label, name, data)
        expect(page.get_by_role("alert")).to_contain_text(message)
        assert board.total == opening

    photo = io.BytesIO()
    Image.new("RGB", (600, 300), "green").save(photo, "PNG")
    board.upload("Photo", "wide.png", photo.getvalue())
    expect(page.get_by_role("alert")).to_be_empty()
    assert "#" not in board.link()
    expect(page.get_by_role("alert")).to_contain_text("cannot hold a photo")
    page.reload()
    board.settle()
    area = board.picture.bounding_box()
    assert area["width"] / area["height"] == pytest.approx(2, abs=0.01)
    assert board.scene().picture

    v4 = Scene(loss="v4-luoyi", boxes=[{"xyxy": [10, 20, 90, 60]}])
    board.upload("Scene file", "v4.json", v4.to_json().encode())
    expect(page).to_have_url(re.compile("/anchors"))
    expect(page.get_by_test_id("total-loss")).to_have_text(total_of(v4))


def test_files_out(board, page, tmp_path):
    assert f"{np.load(board.download('Tensors (.npz)'))['total']:.3f}" == board.total
    texts = [
        node.text for node in ElementTree.parse(board.download("Picture and maps (.svg)")).iter() if node.text
    ]
    assert "#0 ellipse" in texts
    assert any(board.total in text for text in texts)
    assert len(Image.open(board.download("Picture and maps (.png)")).getcolors(10**6)) > 100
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


def test_presenting_reveals_one_row_a_key(board, page):
    board.press("Present")
    board.drag((240, 120), (250, 130))
    for name in ["objects", "I", "coord"]:
        expect(page.locator(f'[data-map="{name}"]')).to_be_hidden()
        expect(page.get_by_test_id("total-loss")).to_be_hidden()
        page.keyboard.press("Space" if name == "I" else "ArrowRight")
        expect(page.locator(f'[data-map="{name}"]')).to_be_in_viewport(ratio=1)
    expect(page.get_by_test_id("total-loss")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Examples")).to_be_visible()


def test_a_lesson_asks_then_reveals_then_checks_a_task(page, app_url):
    board = BoardDriver(page, f"{app_url}/lessons")
    board.press("Next")
    expect(page.locator('[data-map="objects"]')).to_be_hidden()
    board.press("8")
    expect(page.locator(".yv-prompt")).to_contain_text("Not quite")
    expect(page.locator('[data-map="objects"]')).to_be_visible()
    board.press("Next", "Back")
    expect(page.locator(".yv-prompt")).to_contain_text("Not quite")
    board.press("Next")
    board.drag((372, 250), (205, 140))
    expect(page.locator(".yv-prompt")).to_contain_text("Done")
    link = board.link()
    page.goto("about:blank")
    with page.context.new_page() as student:
        student.goto(link)
        expect(student.locator(".yv-prompt")).to_contain_text("Done")


def test_a_laptop_that_was_offline_keeps_its_scene(board, page):
    page.context.set_offline(True)
    board.picture.focus()
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("Waiting for the server")
    page.context.set_offline(False)
    expect(page.locator(".yv")).to_have_attribute("aria-busy", "false")
    assert len(board.scene().boxes) == 4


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
