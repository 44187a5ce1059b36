"""The board on a phone, a tablet and a projector."""

import pytest
from playwright.sync_api import expect

from tests.board.driver import BoardDriver

# The size of the smallest text that is on the page or has been drawn on a canvas since the last call.
SMALLEST_TEXT = """() => {
  const shown = [...document.querySelectorAll(".yv *")].filter((element) => element.checkVisibility({ visibilityProperty: true })
    && [...element.childNodes].some((node) => node instanceof Text && node.data.trim()));
  return Math.min(...shown.map((element) => parseFloat(getComputedStyle(element).fontSize)), ...drawnSizes.splice(0));
}"""  # noqa: E501
WATCH_CANVAS = """
  window.drawnSizes = [];
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (...given) {
    drawnSizes.push(parseFloat(this.font.match(/[\\d.]+px/)));
    fillText.apply(this, given);
  };
"""
SMALL_CONTROLS = """() => [...document.querySelectorAll(".yv :is(button, select, input)")]
  .filter((control) => control.checkVisibility() && control.offsetHeight < 40).map((control) => control.outerHTML)"""  # noqa: E501


def touch(board, kind, *points):
    places = [dict(zip("xy", board.at(*point), strict=True)) for point in points]
    board.screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": places})


@pytest.mark.parametrize(("width", "height"), [(390, 720), (820, 1180)])
def test_a_finger_draws_and_sees_the_maps(browser, app_url, width, height):
    screen = {"viewport": {"width": width, "height": height}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**screen) as context:
        page = context.new_page()
        page.add_init_script(WATCH_CANVAS)
        board = BoardDriver(page, app_url)
        board.screen = context.new_cdp_session(page)
        touch(board, "touchStart", (8, 8))
        for point in [(40, 60), (90, 120)]:
            touch(board, "touchMove", point)
        board.settle()
        for element in [board.picture, board.map("objects"), board.map("response")]:
            expect(element).to_be_in_viewport(ratio=1)
        touch(board, "touchEnd")
        assert board.scene().boxes[3].xyxy == pytest.approx((8, 8, 90, 120), abs=2)
        assert page.evaluate(SMALL_CONTROLS) == []
        if width > 390:
            return
        assert board.picture.bounding_box()["width"] >= 0.9 * width
        board.choose("Family", "YOLOv5")
        for tab in ["Boxes (4)", "Settings", "Help"]:
            assert page.evaluate(SMALLEST_TEXT) >= 12
            board.press(tab)
            assert page.locator(".yv").evaluate("(root) => root.scrollWidth") <= width
        board.press("Present", "Leave")
        expect(page.get_by_role("button", name="Examples")).to_be_visible()


def test_presenting_is_legible_and_needs_only_the_keyboard(page, app_url):
    page.set_viewport_size({"width": 1024, "height": 768})
    page.add_init_script(WATCH_CANVAS)
    board = BoardDriver(page, app_url)
    opening = board.total
    page.get_by_role("button", name="Present").focus()
    board.keys("Space")
    page.evaluate("drawnSizes.length = 0")
    expect(page.locator(".yv-caption")).to_contain_text("v1-nilboy")
    for name, key in [("objects", "ArrowRight"), ("I", "Space"), ("coord", "PageDown")]:
        expect(board.map(name)).to_be_hidden()
        expect(page.get_by_test_id("total-loss")).to_be_hidden()
        board.keys(key)
        expect(board.map(name)).to_be_in_viewport(ratio=1)
        assert board.map(name).bounding_box()["height"] >= 220

    board.keys("Enter", "ArrowRight", "Escape", "f")
    assert board.total != opening
    expect(page.locator(".yv-presenter-parts .yv-formula").last).to_be_in_viewport(ratio=1)
    board.keys("l", "o")
    expect(page.locator(".yv-caption")).to_contain_text("v1-paper; maps of #0 ellipse")

    page.get_by_role("button", name="Back").focus()
    board.keys("Space")  # presses the button, and does not also go on
    expect(board.map("I")).to_be_visible()
    board.keys("PageDown", "PageDown", "y")
    for panel in page.locator(".yv-stage [data-map]").all():
        expect(panel).to_be_in_viewport(ratio=1)
    assert page.evaluate(SMALLEST_TEXT) >= 14
    for table in page.locator(".yv-stage .yv-table:visible").all():
        assert table.evaluate("(table) => table.scrollWidth <= table.clientWidth + 1")
    board.keys("Escape")
    expect(page.get_by_role("button", name="Examples")).to_be_visible()
