"""A scene and its view as the text after the # of an address.

The text is the format's version, a dot, and the deflated JSON in URL-safe base64. zlib's checksum is
what notices a link that was cut short or mistyped.
"""

import base64
import zlib

import orjson

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import parse_model
from yolo_viz.io.stored import Stored
from yolo_viz.scene.model import MOST_LISTED_VALUES, Scene
from yolo_viz.scene.view import View

VERSION = "1"
_LARGEST_UNPACKED = 1_000_000


class Link(Stored):
    scene: Scene
    view: View = View()


def link_text(scene: Scene, view: View) -> str | None:
    """None if the scene has a photo or is too large for an address."""
    if scene.picture or (scene.prediction and scene.prediction_values > MOST_LISTED_VALUES):
        return None
    fields = orjson.dumps({"scene": scene.to_fields(), "view": view.model_dump(exclude_none=True)})
    if len(fields) > _LARGEST_UNPACKED:
        return None
    text = f"{VERSION}.{base64.urlsafe_b64encode(zlib.compress(fields)).decode().rstrip('=')}"
    return text if len(text) <= limits.LINK_LENGTH else None


def parse_link(text: str) -> Link:
    version, _, packed = text.partition(".")
    if len(text) > limits.LINK_LENGTH:
        raise InputError(f"this link is longer than the limit of {limits.LINK_LENGTH:,} characters")
    if version.isdecimal() and version != VERSION:
        raise InputError(f"this link has version {version}; upgrade yolo-viz to open it")
    unpacker = zlib.decompressobj()
    try:
        fields = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), _LARGEST_UNPACKED)
    except ValueError, zlib.error:
        fields = b""
    if version != VERSION or not unpacker.eof:
        raise InputError("this link is damaged, perhaps cut short when it was copied; ask for it again")
    return parse_model(Link, fields, "this link")
