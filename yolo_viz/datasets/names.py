"""What file and folder names say. Paths here are strings with forward slashes: pathlib is too slow."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

IMAGE_SUFFIXES = frozenset(
    re.findall(r"\S+", ".jpg .jpeg .jpe .jfif .mpo .png .webp .bmp .gif .tif .tiff .ppm .pgm .avif .heic")
)
LABEL_WORDS = frozenset(
    re.findall(r"\S+", "label labels annotation annotations anno annos ann anns annots xml txt json csv data")
)
_IMAGE_WORDS = {"image", "images", "img", "imgs", "jpegimages", "photos", "pictures"}
_KIND_WORDS = LABEL_WORDS | _IMAGE_WORDS | {"instances", "coco", "bbox"}
_SPELLINGS = {"training": "train", "valid": "val", "validation": "val", "eval": "val", "testing": "test"}
SPLITS = ("train", "val", "test", "trainval")


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def base(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def suffix(path: str) -> str:
    point = path.rfind(".")
    return path[point:].lower() if point > path.rfind("/") + 1 else ""


def is_image(path: str) -> bool:
    point = path.rfind(".")
    return path[point:].lower() in IMAGE_SUFFIXES and point > 0 and path[point - 1] != "/"


def as_path(written: str) -> str:
    """A path from a label file, which may have been written on Windows."""
    return written.strip().strip('"').replace("\\", "/")


def spellings(path: str) -> Iterator[str]:
    """The path; then as if it were a web address; then without the code that Label Studio gives an upload."""
    yield path
    address = unquote(re.sub(r"^.*\?d=|[?#].*$|&\w+=.*$", "", path)).replace("\\", "/")
    yield address
    yield re.sub(r"(^|/)[0-9a-f]{8}(-|__)(?=[^/]+$)", r"\1", address)


def as_uploaded(name: str) -> str:
    """Label Studio stores `my cat (1).jpg` as `my_cat_1.jpg`."""
    return re.sub(r"[^-\w.]", "", name.replace(" ", "_"))


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for the same file."""
    return (name if name.isascii() else unicodedata.normalize("NFKC", name)).lower()


@functools.lru_cache(maxsize=4096)
def words(path: str) -> tuple[str, ...]:
    """What sets a folder apart: `train2017/images` and `labels/train_2017` have the same words."""
    found = re.findall(r"[^\W\d_]+|\d+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path)))
    return tuple(_SPELLINGS.get(word, word) for word in found if word not in _KIND_WORDS)


def words_but_splits(path: str) -> tuple[str, ...]:
    return tuple(word for word in words(path) if word not in SPLITS)


def is_split(path: str) -> bool:
    """As train.txt is, whatever photo is called train.jpg."""
    return _SPELLINGS.get(stem(path).lower(), stem(path).lower()) in SPLITS


@functools.lru_cache(maxsize=4096)
def split_named_by(path: str) -> str | None:
    return next((word for word in reversed(words(path)) if word in SPLITS), None)
