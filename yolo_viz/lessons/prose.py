"""Markdown with maths as a tree of elements. The browser builds it node by node, and never parses markup."""

import functools
import html
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")

_markdown = MarkdownIt("js-default").use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)
_LINK_SCHEMES = ("", "http", "https", "mailto")
_UNSAFE_IN_MATHS = ("href", "style", "class", "id", "xmlns")
_PARTS_IN_MATHS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
# Private-use characters stand in for punctuation while Markdown is read.
_HIDDEN = {ord(mark): 0xE000 + ord(mark) for mark in string.punctuation + "\n" if mark not in ".%"}
_SHOWN = {hidden: mark for mark, hidden in _HIDDEN.items()}


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    children: Prose


Prose = list[Element | str]


def as_text(value: str) -> str:
    """`value` such that Markdown finds nothing in it: a class name must not become a link."""
    return value.translate(_HIDDEN)


@functools.lru_cache(2000)
def prose(text: str, inline: bool = False) -> Prose:
    return _children(SyntaxTreeNode(_markdown.parseInline(text) if inline else _markdown.parse(text)))


def elements(tree: Prose) -> Iterator[Element]:
    for node in tree:
        if isinstance(node, Element):
            yield node
            yield from elements(node.children)


def plain_text(tree: Prose) -> str:
    return "".join(node if isinstance(node, str) else plain_text(node.children) for node in tree)


def picture_file(folder: Path, name: str) -> Path | None:
    """A picture in the lesson's folder or below it. Nothing else is ever served from there."""
    try:
        path = (folder / name).resolve()
        inside = path.is_relative_to(folder.resolve()) and path.suffix.lower() in PICTURE_SUFFIXES
        return path if inside and path.is_file() else None
    except OSError, ValueError, RuntimeError:
        return None


def _children(node: SyntaxTreeNode) -> Prose:
    return [part for child in node.children for part in _converted(child)]


def _converted(node: SyntaxTreeNode) -> Prose:
    match node.type:
        case "text":
            return [node.content.translate(_SHOWN)]
        case "softbreak":
            return [" "]
        case "inline":
            return _children(node)
        case "code_inline":
            return [Element("code", {}, [node.content.translate(_SHOWN)])]
        case "fence" | "code_block":
            return [Element("pre", {}, [node.content.translate(_SHOWN)])]
        case "math_inline" | "math_inline_double" | "math_block":
            return [_maths(node.content, "inline" if node.type == "math_inline" else "block")]
        case "image":
            name = unquote(str(node.attrs["src"])).translate(_SHOWN)
            return [Element("img", {"src": name, "alt": plain_text(_children(node))}, [])]
        case "link":
            address = str(node.attrs["href"])
            allowed = urlsplit(address).scheme in _LINK_SCHEMES
            return [Element("a", {"href": address}, _children(node))] if allowed else _children(node)
    if node.hidden:  # the paragraph of a list's item
        return _children(node)
    return [Element(node.tag, {name: str(value) for name, value in node.attrs.items()}, _children(node))]


@functools.lru_cache(2000)
def _maths(tex: str, display: str) -> Element:
    """What cannot be set shows as it was typed, in an `merror`."""
    bare = re.sub(r"\\.", "", tex)
    try:
        # Computed values hold true minus signs and percent signs: to TeX, a letter and a comment.
        maths = _from_xml(convert_to_element(re.sub(r"(?<!\\)%", r"\\%", tex.replace("−", "-"))))
        whole = bare.count("{") == bare.count("}") and all(map(_is_whole, elements([maths])))
    except Exception:  # the converter's errors share no other base
        whole = False
    broken: Prose = [Element("merror", {}, [Element("mtext", {}, [tex.translate(_SHOWN)])])]
    return Element("math", {"display": display}, maths.children if whole else broken)


def _is_whole(element: Element) -> bool:
    unknown_command = element.tag == "mi" and re.match(r"\\\w", plain_text(element.children))
    return not unknown_command and len(element.children) >= _PARTS_IN_MATHS.get(element.tag, 0)


def _from_xml(element: ElementTree.Element) -> Element:
    attributes = {name: value for name, value in element.attrib.items() if name not in _UNSAFE_IN_MATHS}
    text: Prose = [html.unescape(element.text).translate(_SHOWN)] if element.text else []
    return Element(element.tag, attributes, text + [_from_xml(child) for child in element])
