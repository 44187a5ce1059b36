"""One file that may hold labels, parsed at most once however many formats look at it."""

import codecs
import json
import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from yolo_viz.datasets.archives import encodings_in_order
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.sources import UnreadableError

if TYPE_CHECKING:
    from yolo_viz.datasets.matching import ImageIndex

_CAPITAL_IN_TAG = re.compile(r"<[a-z0-9_.-]*+[A-Z]")
# JSON allows half of a UTF-16 pair, which no page or terminal can then show.
_LONE_SURROGATE = re.compile(
    r"\\u[dD](?:[89abAB]\w\w(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]\w\w\\u[dD])[c-fC-F]\w\w)(?<!\\\\u....)"
)


class Document:
    def __init__(
        self,
        name: str,
        data: bytes,
        has_image: bool = False,
        encoding: str | None = None,
        index: ImageIndex | None = None,
    ) -> None:
        self.name = name
        self.has_image = has_image  # the set holds an image with this file's stem
        self.index = index
        self.text, self.assumed_encoding = _to_text(data, encoding)

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(), which also breaks at characters that no editor counts as a new line.
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    @cached_property
    def json(self) -> Any:
        return parse_json(self.text)

    @cached_property
    def xml(self) -> ElementTree.Element:
        """The root element, with tags in lower case and without namespaces."""
        text = self.text.lstrip()
        try:
            root = _parse_xml(text)
        except ElementTree.ParseError as error:
            line = error.position[0] + self.text.count("\n", 0, len(self.text) - len(text))
            cause = str(error).partition(":")[0]
            raise UnreadableError(f"not valid XML ({cause})", f"line {line}") from None
        except ValueError:
            raise UnreadableError("declares XML entities, which are never expanded") from None
        for element in root.iter() if "xmlns" in text or _CAPITAL_IN_TAG.search(text) else ():
            element.tag = element.tag.rpartition("}")[2].lower()
        return root


def _to_text(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text; and its code page, if that had to be assumed."""
    if data.isascii():  # nearly every label file, and it saves the import
        return data.decode(), None
    if data in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "", None  # the library would log that it could not be decoded
    from bs4.dammit import EncodingDetector, UnicodeDammit

    stated = filter(None, [EncodingDetector.find_declared_encoding(data), encoding])
    known = [name for one in stated for name in encodings_in_order(data, one)] or ["utf-8"]
    result = UnicodeDammit(data, user_encodings=[*known, "cp1252"])
    used = result.original_encoding or "cp1252"
    is_known = used.startswith("utf") or used in known
    return (result.unicode_markup or "").replace("\N{NO-BREAK SPACE}", " "), None if is_known else used


def parse_json(text: str) -> Any:
    """Fractions stay text, for `number`: converting those of outlines too doubles the time."""
    try:
        return json.loads(_LONE_SURROGATE.sub("?", text), object_hook=_without_bulk, parse_float=str)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"not valid JSON ({error.msg})", f"line {error.lineno}") from None
    except RecursionError, ValueError:
        raise UnreadableError("nested too deeply, or holds a number too long to read") from None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def first_of(fields: dict[str, Any], keys: Sequence[str]) -> Any:
    """The value under whichever of its usual names a field has."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _parse_xml(text: str) -> ElementTree.Element:
    # Entities need a DOCTYPE. Without one the C parser is safe, and several times faster.
    if "<!DOCTYPE" not in text and "\0" not in text:
        return ElementTree.fromstring(text)
    from defusedxml.ElementTree import fromstring

    return fromstring(text)


def _without_bulk(fields: dict[str, Any]) -> dict[str, Any]:
    """Outlines are nine tenths of a COCO file; dropping each as it is parsed keeps them out of memory."""
    if fields.get("bbox"):
        fields.pop("segmentation", None)
    return fields


def number(value: Any) -> float:
    """A finite number, also as a spreadsheet in any locale writes it. Raises ValueError with the cause."""
    try:
        result = float(value)
    except TypeError, ValueError, OverflowError:
        result = _local_number(value) if isinstance(value, str) else math.nan
    if not abs(result) < 1e15:
        raise ValueError("a number is missing" if value in (None, "") else f"{quoted(value)} is not a number")
    return result


def _local_number(text: str) -> float:
    text = re.sub(
        r"(?<=\d)[\s'’](?=\d{3}\b)", "", unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    )
    if "," in text and "." in text:  # the first groups thousands
        text = text.replace(min(",.", key=text.index), "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
