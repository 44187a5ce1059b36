"""What file and folder names say. Paths here are strings with forward slashes: pathlib is too slow."""

import functools
import re
import unicodedata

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
    name = base(path)
    return name.rpartition(".")[0] or name


def suffix(path: str) -> str:
    return base(path)[len(stem(path)) :].lower()


def is_image(path: str) -> bool:
    return suffix(path) in IMAGE_SUFFIXES


def as_path(written: str) -> str:
    """A path from a label file, which may have been written on Windows."""
    return written.strip().strip('"').replace("\\", "/")


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for the same file."""
    return unicodedata.normalize("NFKC", name).lower()


@functools.lru_cache(maxsize=4096)
def words(path: str) -> tuple[str, ...]:
    """What sets a folder apart: `train2017/images` and `labels/train_2017` have the same words."""
    found = re.findall(r"[^\W\d_]+|\d+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path)))
    return tuple(_SPELLINGS.get(word, word) for word in found if word not in _KIND_WORDS)


def split_named_by(path: str) -> str | None:
    return next((word for word in reversed(words(path)) if word in SPLITS), None)
