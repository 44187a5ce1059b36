"""A saved slide says what the screen says."""

from xml.etree import ElementTree

from PIL import Image

from tests.board.driver import BoardDriver
from yolo_viz import example_scene

SVG = "{http://www.w3.org/2000/svg}"
# The texts that overprint or leave the sheet when the file is shown in a wider font.
MISPLACED = """(svg) => {
  const holder = document.body.appendChild(document.createElement("div"));
  holder.innerHTML = svg.replace(/font-family="[^"]*"/g, 'font-family="DejaVu Sans, Verdana"');
  const sheet = holder.firstChild.getBoundingClientRect();
  const texts = [...holder.firstChild.querySelectorAll(":scope > text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
  holder.remove();
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  const overprints = (a, b) => shared(a, b, "left", "right") > 4 && shared(a, b, "top", "bottom") > 8;
  return texts
    .filter(([, a], at) => a.right > sheet.right || a.bottom > sheet.bottom || texts.slice(0, at).some(([, b]) => overprints(a, b)))
    .map(([text]) => text);
}"""  # noqa: E501


def slide_of(board):
    path = board.download("Picture and maps (.svg)")
    assert board.page.evaluate(MISPLACED, path.read_text()) == []
    return ElementTree.parse(path).getroot()


def sheets_of(slide):
    """The picture and the maps, without their colour scales."""
    return [sheet for sheet in slide.iterfind(f"{SVG}svg") if float(sheet.get("width")) > 10]


def words_of(slide):
    return " ".join(node.text for node in slide.iter(f"{SVG}text")).split()


def assert_holds_the_screens_words(board):
    shown = board.page.locator(".yv-main .yv-right").evaluate(
        """(maps) => [...maps.querySelectorAll(".yv-row-title, .yv-heading > *, .yv-table, .yv-warnings, .yv-equation, .yv-detect-caption")]
             .filter((part) => part.checkVisibility()).map((part) => part.innerText).join(" ")"""  # noqa: E501
    )
    slide = slide_of(board)
    saved = "".join(words_of(slide))
    assert [word for word in shown.split() if word not in saved] == []
    return slide


def test_a_slide_names_its_loss_and_holds_every_word_and_number_of_the_screen(page, app_url):
    board = BoardDriver(page, app_url)
    names = ["bell\x07 <b>", "b", "c"]
    board.open(example_scene().replace(switches={"half_factor": "paper"}, classes=names))
    board.choose("Object", "#1 b")
    text = " ".join(words_of(assert_holds_the_screens_words(board)))
    assert "v1-nilboy (Factor ½: paper); maps of #1 b mine.json" in text
    board.choose("Object", "all objects")
    board.press("Compare")
    assert "#0 bell <b>" in " ".join(words_of(assert_holds_the_screens_words(board)))
    picture = Image.open(board.download("Picture and maps (.png)"))
    assert picture.width == 3840
    assert len(picture.getcolors(10**6)) > 100

    board.open(example_scene("anchors").replace(loss="v4-tiny"))
    board.press("14×14")
    slide = assert_holds_the_screens_words(board)
    assert len(words_of(sheets_of(slide)[1])) == 9  # three objects' IoU with three anchors

    for name in ["three-scales", "v8-no-overlap"]:
        board.open(example_scene(name))
        assert_holds_the_screens_words(board)
    board.press("Detect", "AP")
    text = " ".join(words_of(assert_holds_the_screens_words(board)))
    assert "at threshold 0.2 and NMS IoU 0.45" in text
    assert "stride" not in text


def test_a_wide_scenes_maps_stay_wide(page, app_url):
    board = BoardDriver(page, app_url)
    board.open(example_scene("luoyi-captcha-anchors"))
    sheets = sheets_of(slide_of(board))
    assert len(sheets) == 11
    assert all(float(sheet.get("width")) > 1.5 * float(sheet.get("height")) for sheet in sheets)
