import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from yolo_viz.io.pictures import open_photo


def saved(image, kind="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("side", [64, 8])
def test_a_16_bit_file_shows_however_many_bits_are_filled(kind, bits, side):
    values = np.full((64, 64), 2 ** (bits - 1), np.uint16)
    values[:, 32:] = 2**bits - 1
    photo, _ = open_photo(saved(Image.fromarray(values), kind), "a", side)
    assert (photo.getpixel((0, 0))[0], photo.getpixel((side - 1, 0))[0]) == (128, 255)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize("colour", ["white", "black"])
def test_an_object_on_transparency_stays_visible(mode, colour):
    image = Image.new("RGBA", (20, 20))
    image.paste(colour, (5, 5, 15, 15))
    photo, _ = open_photo(saved(image.convert(mode)), "a")
    assert abs(photo.getpixel((10, 10))[0] - photo.getpixel((0, 0))[0]) > 100


def test_reducing_in_strips_leaves_no_seams():
    image = Image.effect_mandelbrot((1501, 1203), (-2, -1, 1, 1), 20)
    photo, size = open_photo(saved(image), "a", 100)
    expected = image.convert("RGB").reduce(10)
    expected.thumbnail((100, 100))
    assert (size, photo.tobytes()) == (image.size, expected.tobytes())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
def test_large_photos_opened_together_take_the_memory_of_one(tmp_path):
    side = 5000
    Image.new("RGBA", (side, side), "red").save(tmp_path / "a.png", compress_level=1)
    script = """
import re, sys
from concurrent.futures import ThreadPoolExecutor
from yolo_viz.io.pictures import load_photo
peak = lambda: int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
before = peak()
list(ThreadPoolExecutor(3).map(load_photo, [sys.argv[1]] * 3, [300] * 3))
print(peak() - before)
"""
    growth = int(subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.png"]))
    assert growth < 1.5 * 4 * side**2
