"""YAML as a lecturer types it, with the line of every value and mistakes in plain words."""

import difflib
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from pydantic import BaseModel, ValidationError

Location = Sequence[str | int]

_MOST_BYTES = 4 * 2**20
_MOST_VALUES = 200_000  # with every alias written out
_TEXT_TAG = "tag:yaml.org,2002:str"
_TEXT_FIELDS = {"title", "text", "question", "task", "hint", "after", "why"}
_QUOTE_IT = "Indent with spaces, and quote text that holds `: ` or starts with {, [, * or `"
_WANTED = {
    "string_type": "must be text. Put quotes around it",
    "list_type": "must be a list. Write it as [first, second]",
    "tuple_type": "must be a list. Write it as [first, second]",
    "dict_type": "must hold fields. Write each as `name: value`",
    "model_type": "must hold fields. Write each as `name: value`",
    "missing": "is missing. Add it",
    "string_too_short": "is empty. Write it",
    "too_short": "has too few entries. Add one",
    "string_pattern_mismatch": "is not written as expected. See docs/authoring.md for its form",
}


class Mistake(NamedTuple):
    file: str
    line: int
    message: str  # the cause, then the remedy

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.message.rstrip('.')}."


def nearest(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name."""
    known = list(known)
    close = difflib.get_close_matches(name, known, 1)
    return f"Write `{close[0]}`, if that was meant" if close else f"Use one of {', '.join(known)}"


class _Loader(yaml.SafeLoader):
    """Plain YAML would read the choice `No` as false, and the title `2027-02-30` as a bad date."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        self.flatten_mapping(node)
        for key, value in node.value:
            for text in [key, value] if str(key.value) in _TEXT_FIELDS else [key]:
                if isinstance(text, yaml.ScalarNode):
                    text.tag = _TEXT_TAG
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


@dataclass(eq=False)  # each reading is its own key in a cache
class YamlFile:
    """Never raises: what is wrong with the file collects in `mistakes`."""

    path: Path
    fields: Any = None
    mistakes: list[Mistake] = field(default_factory=list)
    _root: yaml.Node | None = None

    def __post_init__(self) -> None:
        try:
            self._read()
        except yaml.MarkedYAMLError as error:
            # An unclosed quote or bracket is noticed far below the line that opened it.
            unclosed = any(word in (error.context or "") for word in ("quoted", "flow"))
            mark = error.context_mark if unclosed else error.problem_mark
            self._refuse(f"not valid YAML ({error.problem}). {_QUOTE_IT}", mark.line + 1 if mark else 1)
        except yaml.YAMLError:
            self._refuse("not text, or not UTF-8. Save it as UTF-8")
        except RecursionError, ValueError:
            self._refuse("nested too deeply, or holds a number that cannot be read. Simplify it")
        except OSError as error:
            self._refuse(f"cannot be read ({error.strerror}). Check its permissions")

    def mistake(self, location: Location, message: str) -> Mistake:
        """At the deepest part of `location` that the file has."""
        node: Any = self._root
        line = 1
        for part in location:
            if isinstance(node, yaml.MappingNode):
                children = {str(key.value): (key, value) for key, value in node.value}
            else:
                items = node.value if isinstance(node, yaml.SequenceNode) else []
                children = {str(index): (item, item) for index, item in enumerate(items)}
            if str(part) not in children:
                break
            start, node = children[str(part)]
            line = start.start_mark.line + 1
        return Mistake(self.path.name, line, message)

    def note(self, location: Location, message: str) -> None:
        self.mistakes.append(self.mistake(location, message))

    def validated[Model: BaseModel](
        self, model: type[Model], fields: Any, location: Location = ()
    ) -> Model | None:
        try:
            return model.model_validate(fields)
        except ValidationError as error:
            for inner, message in in_plain_words(error, model):
                self.note([*location, *inner], message)
            return None

    def _read(self) -> None:
        if not self.path.is_file():
            return self._refuse("is a folder, or a link that leads nowhere. Remove it")
        if self.path.stat().st_size > _MOST_BYTES:
            return self._refuse(f"larger than {_MOST_BYTES // 2**20} MB. Put its scenes in files")
        loader = _Loader(self.path.read_bytes())
        self._root = loader.get_single_node()
        if self._root is None:
            return self._refuse("is empty. Write the lesson, or remove the file")
        if _unfolded_size(self._root) > _MOST_VALUES:
            return self._refuse(f"unfolds to over {_MOST_VALUES:,} values. Use fewer *aliases")
        self.fields = loader.construct_document(self._root)
        return None

    def _refuse(self, message: str, line: int = 1) -> None:
        self.mistakes.append(Mistake(self.path.name, line, message))


def _unfolded_size(root: yaml.Node) -> int:
    @functools.cache
    def size(node: yaml.Node) -> int:
        if isinstance(node, yaml.MappingNode):
            return 1 + sum(size(key) + size(value) for key, value in node.value)
        return 1 + sum(map(size, node.value)) if isinstance(node, yaml.SequenceNode) else 1

    return size(root)


def in_plain_words(error: ValidationError, model: type[BaseModel]) -> list[tuple[Location, str]]:
    found: list[tuple[Location, str]] = []
    for fault in error.errors():
        cause = fault.get("ctx", {}).get("error")
        location = (*fault["loc"], *getattr(cause, "location", ()))
        name = next((f"`{part[:40]}`" for part in reversed(location) if isinstance(part, str)), "this")
        if fault["type"] == "default_factory_not_called":  # only follows from another fault
            continue
        if fault["type"] == "extra_forbidden":
            message = f"unknown field {name}. {_known_field(location, model)}"
        elif cause:
            message = f"{name}: {cause}" + ("" if ". " in str(cause) else ". Correct it, or remove it")
        else:
            wanted = fault["msg"].replace("Input should", "must").replace("a valid", "a")
            message = f"{name} {_WANTED.get(fault['type'], f'{wanted}. Change its value')}"
        found.append((location, message))
    return found


def _known_field(location: Location, model: type[BaseModel]) -> str:
    for part in location[:-1]:
        inner = model.model_fields[str(part)].annotation if part in model.model_fields else None
        if not (isinstance(inner, type) and issubclass(inner, BaseModel)):
            return "Correct its spelling, or remove it"
        model = inner
    return nearest(str(location[-1]), model.model_fields)
