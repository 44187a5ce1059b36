"""Read a JSON file into a pydantic model, with errors that name the file, the line and the cause."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from yolo_viz import limits
from yolo_viz.errors import InputError

_LARGEST_TO_LOCATE = 1_000_000


def read_bytes(path: str | Path, limit: int = limits.FILE_BYTES) -> bytes:
    """A file's content, cut just past `limit` so that the caller can refuse it without reading it all."""
    try:
        with Path(path).open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def check_size(data: bytes, name: str, limit: int = limits.FILE_BYTES) -> None:
    if len(data) > limit:
        raise InputError(f"{name}: larger than the limit of {limit // 2**20} MB")


def parse_json(data: bytes, name: str) -> Any:
    check_size(data, name)
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: not valid JSON ({error.msg})") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: not UTF-8 text; a JSON file is expected") from None
    except RecursionError, ValueError:
        raise InputError(f"{name}: nested too deeply, or holds a number too long to read") from None


def parse_model[Model: BaseModel](model: type[Model], data: bytes, name: str) -> Model:
    return validate(model, parse_json(data, name), name, source=data)


def validate[Model: BaseModel](model: type[Model], fields: Any, name: str, source: bytes = b"") -> Model:
    """`fields` as a `model`. `source` is the text they came from, if any, to find the faulty line in."""
    with faults_named(name, source):
        return model.model_validate(fields)


@contextlib.contextmanager
def faults_named(name: str, source: bytes = b"") -> Iterator[None]:
    """Turn pydantic's report into one sentence about its first fault."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        location = (*first["loc"], *getattr(cause, "location", ()))
        message = "unknown field" if first["type"] == "extra_forbidden" else str(cause or first["msg"])
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:]
        line = _line_of(location, source)
        where = f"{name}, line {line}" if line else name
        raise InputError(f"{where}: {field[:100]}: {message}" if field else f"{where}: {message}") from None


class FieldError(ValueError):
    """Raised by a validator that checks several fields together, to say which one is at fault."""

    def __init__(self, location: Sequence[str | int], message: str) -> None:
        super().__init__(message)
        self.location = tuple(location)


def _line_of(location: Sequence[str | int], source: bytes) -> int | None:
    """JSON is YAML, and the YAML parser, unlike the JSON one, remembers where each value was."""
    import yaml  # only a faulty file pays for this import

    if not location or not 0 < len(source) <= _LARGEST_TO_LOCATE:
        return None
    line = None
    with contextlib.suppress(yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        node: Any = yaml.compose(source.replace(b"\t", b" "), yaml.SafeLoader)
        for part in location:
            children = (
                node.value if isinstance(part, int) else {key.value: value for key, value in node.value}
            )
            node = children[part]
            line = node.start_mark.line + 1
    return line
