"""Work the board as a person does."""

from playwright.sync_api import expect

from yolo_viz.scene.model import load_scene


class BoardDriver:
    def __init__(self, page, url=None):
        self.page = page
        if url:
            page.goto(url)
        self.picture = page.get_by_test_id("board")
        self.settle()

    def settle(self):
        self.page.locator(".yv").first.wait_for()
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expect(self.page.locator(".yv").first).to_have_attribute("aria-busy", "false")

    @property
    def total(self):
        self.settle()
        return self.page.get_by_test_id("total-loss").inner_text()

    def at(self, x, y, side=448):
        """Where a point of the scene is on the screen."""
        area = self.picture.bounding_box()
        return area["x"] + x / side * area["width"], area["y"] + y / side * area["width"]

    def drag(self, start, end, side=448, release=True):
        self.page.mouse.move(*self.at(*start, side))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end, side), steps=4)
        if release:
            self.page.mouse.up()
        self.settle()

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def type(self, label, value):
        field = self.page.get_by_label(label, exact=True).first
        field.fill(str(value))
        field.press("Enter")
        self.settle()

    def choose(self, label, text):
        self.page.get_by_label(label, exact=True).first.select_option(label=text)
        self.settle()

    def map(self, name):
        return self.page.locator(f'[data-map="{name}"]')

    def click_cell(self, name, row, column, grid=7):
        area = self.map(name).bounding_box()
        position = {"x": (column + 0.5) / grid * area["width"], "y": (row + 0.5) / grid * area["height"]}
        self.map(name).click(position=position)
        self.settle()

    def open(self, scene):
        self.upload("Scene file", "mine.json", scene.to_json().encode())
        expect(self.page.get_by_label("Scene file", exact=True)).to_have_value("")
        self.settle()

    def download(self, item):
        with self.page.expect_download() as download:
            self.press("Save", item)
        return download.value.path()

    def scene(self):
        return load_scene(self.download("Scene file (.json)"))

    def upload(self, label, name, data):
        self.page.get_by_label(label, exact=True).set_input_files(
            {"name": name, "mimeType": "", "buffer": data}
        )

    def link(self):
        """The address, once it has caught up with the board."""
        self.press("Copy link")
        return self.page.url
