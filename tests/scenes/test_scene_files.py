import io
import json
import subprocess
import sys

import pytest
from hypothesis import given
from PIL import Image, ImageOps

from tests.strategies import any_scene
from yolo_viz import InputError, Scene, limits
from yolo_viz.io.pictures import from_data_url, open_photo
from yolo_viz.scene.changes import changed, with_photo
from yolo_viz.scene.model import parse_scene


@given(any_scene)
def test_a_saved_scene_opens_whole(scene):
    assert parse_scene(scene.to_json().encode(), "scene.json") == scene


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_as_people_type_it(encoding):
    text = '\r\n{"loss": " V1-Paper", "classes": ["käse", 7],\r\n'
    text += '\t"boxes": [{"xyxy": [1, 2.5, "30", 40], "class": "käse"}]}\r\n'
    scene = parse_scene(text.encode(encoding), "scene.json")
    assert (scene.loss, scene.classes, scene.grid, scene.width) == ("v1-paper", ("käse", "7"), 7, 448)
    assert scene.labels.tolist() == [[1, 2.5, 30, 40, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"grid": 7,,\n}', "line 2: not valid JSON"),
        ("[]", "one JSON object"),
        ('{\n\n"gird": 7}', "line 3: gird: unknown field"),
        ('{"version": 2, "new": 1}', "upgrade yolo-viz"),
        ('{"loss": "v9"}', "'v9' is not one of v1-nilboy"),
        ('{"boxes": [\n{"xyxy": [5, 5, 5, 9]}]}', r"line 2: boxes\[0\].xyxy: the box is 0 wide"),
        ('{"boxes": [{"xyxy": [1, 1, 5, 9], "class": 3}]}', "unknown class 3"),
        ('{"boxes": [{"xyxy": [1, 1, 5, 9], "class": "cow"}]}', "unknown class 'cow'"),
        ('{"boxes": [{"xyxy": [1, 1, NaN, 9]}]}', "finite"),
        ('{"weights": {"cls": 1}}', "'cls' is not one of class"),
        ('{"switches": {"ties": "luoyi"}}', "'luoyi' is not one of nilboy, paper"),
        ('{"prediction": [[[1, 2]]]}', r"has shape \[1, 1, 2\]; these settings need \[7, 7, 13\]"),
        ('{"prediction": [[1], [2, 3]]}', "not a regular array"),
        (
            '{"grid": 1, "boxes_per_cell": 1, "classes": ["a"], "prediction": [[[0, NaN, 0, 0, 0, 0]]]}',
            "is NaN",
        ),
        ('{"edits": [{"row": 7, "column": 0}]}', "no such scale, cell"),
        ('{"grid": 5000}', "less than or equal to 64"),
        ('{"loss": "v4-tiny", "width": 9000}', "the limit is 80 cells"),
        ('{"loss": "v4-tiny", "strides": [32], "anchors": []}', "one list of anchors"),
        ('{"loss": "v4-tiny", "strides": "a"}', "strides"),
        ('{"loss": "v4-tiny", "topk": 3}', "topk: (unknown field|is a setting of v8, not of v4-tiny)"),
        ('{"info": {}, "images": [], "annotations": []}', "Open it on the Labels page"),
        ("[" + "{}," * 50_000, "Open it on the Labels page"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_scene_names_its_fault(text, message):
    with pytest.raises(InputError, match=f"^scene.json.*{message}"):
        parse_scene(text.encode(), "scene.json")


def test_the_limits_allow_200_boxes_on_a_32_grid_with_80_classes():
    fields = {"grid": 32, "classes": list(range(80))}
    assert len(Scene(boxes=[{"xyxy": [0, 0, 9, 9]}] * 200, **fields).boxes) == 200
    with pytest.raises(ValueError, match="the limit is 24,000,000"):
        Scene(boxes=[{"xyxy": [0, 0, 9, 9]}] * 1000, **fields)


def test_the_command_exits_2_on_bad_input_and_help_needs_no_tensorflow(tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps({"grid": 0}))
    for arguments, status, text in [
        (["loss", "bad.json"], 2, "error: bad.json, line 1: grid:"),
        (["loss", "missing.json"], 2, "error: missing.json: No such file"),
        (["--help"], 0, "audit"),
    ]:
        command = [sys.executable, "-X", "importtime", "-m", "yolo_viz", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status
        assert text in result.stdout + result.stderr
        assert " tensorflow\n" not in result.stderr
        assert "Traceback" not in result.stderr


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def test_a_photo_is_turned_upright_and_the_boxes_follow():
    image, exif = Image.new("RGB", (300, 200), "blue"), Image.Exif()
    image.paste("red", (0, 0, 100, 100))
    exif[0x0112] = 6
    scene = with_photo(
        Scene(boxes=[{"xyxy": [0, 0, 224, 112]}]), saved(image, "JPEG", exif=exif), "photo.jpg"
    ).scene
    assert (scene.width, scene.height, scene.boxes[0].xyxy) == (200, 300, (0, 0, 100, 75))
    assert from_data_url(scene.picture).getpixel((180, 20))[0] > 200
    v4 = changed(scene, {"loss": "v4-tiny"}).scene
    assert (v4.loss, v4.width, v4.height, v4.picture) == ("v4-tiny", 149, 224, scene.picture)


@pytest.mark.parametrize(
    ("image", "grey"),
    [
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), 255),
        (Image.new("I;16", (9, 9), 32768), 128),
        (Image.new("1", (9, 9)), 0),
    ],
)
def test_a_photo_looks_as_it_does_in_a_viewer(image, grey):
    assert (
        from_data_url(with_photo(Scene(), saved(image, "PNG"), "a.png").scene.picture).getpixel((4, 4))
        == (grey,) * 3
    )


@pytest.mark.parametrize(
    ("mode", "value"), [("F", 0.5), ("F", 127.6), ("F", 32800), ("I", 128), ("I", 32800)]
)
def test_mid_grey_in_32_bits_stays_mid_grey(mode, value):
    photo = saved(Image.new(mode, (9, 9), value), "TIFF")
    assert from_data_url(with_photo(Scene(), photo, "a.tif").scene.picture).getpixel((4, 4)) == (128,) * 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_agrees_with_pillow(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(Image.effect_mandelbrot((30, 20), (-2, -0.3, 1, 1), 20).convert("RGB"), kind, exif=exif)
    photo, size = open_photo(data, "a")
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert (size, photo.tobytes()) == (expected.size, expected.tobytes())


def test_a_50_megapixel_photo_opens():
    scene = with_photo(Scene(), saved(Image.new("L", (8660, 5774)), "JPEG"), "big.jpg").scene
    assert (scene.width, max(from_data_url(scene.picture).size)) == (8660, limits.PHOTO_SIDE_KEPT)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"hello", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (saved(Image.effect_noise((200, 200), 50), "PNG")[:2000], "damaged"),
        (b"P5 20000 20000 255\n", "110 megapixels"),
    ],
    ids=["text", "postscript", "cut-short", "huge"],
)
def test_a_bad_photo_is_refused(data, message):
    with pytest.raises(InputError, match=f"^a.png: .*{message}"):
        with_photo(Scene(), data, "a.png")
