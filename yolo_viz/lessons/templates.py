"""A lesson's `{{ values }}` and conditions: Jinja in its sandbox, with errors that say what to do."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import missing

from yolo_viz.lessons.prose import as_text
from yolo_viz.lessons.yaml_files import nearest
from yolo_viz.plots.panels import number


class WritingError(Exception):
    """The lesson's mistake, whatever is on the board."""


class NoValueError(Exception):
    """The scene has no such box, cell or value: the lesson's mistake, or a student has changed it."""


class _Undefined(StrictUndefined):
    def __init__(
        self, hint: str | None = None, obj: Any = missing, name: Any = None, exc: Any = None
    ) -> None:
        error: Any = WritingError if isinstance(name, str) else NoValueError
        if hint is None and isinstance(name, str):
            hint = f"`{name}` is unknown. {nearest(name, _names_in(obj))}"
        super().__init__(hint or f"there is no item {name!r}. Items count from 0", obj, name, error)


def _names_in(value: Any) -> list[str]:
    names = value if isinstance(value, Mapping) else dir(value)
    return [str(name) for name in names if not str(name).startswith(("_", "model_"))]


def _written(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return number(round(float(value), 6))
    return as_text(str(value))


_jinja = ImmutableSandboxedEnvironment(undefined=_Undefined, finalize=_written)
_jinja.filters["percent"] = lambda share: f"{100 * share:.0f}%"
_template = functools.lru_cache(2000)(_jinja.from_string)
_expression = functools.lru_cache(2000)(functools.partial(_jinja.compile_expression, undefined_to_none=False))


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise WritingError(f"{error.message} Check its brackets, quotes and `{{{{ }}}}`") from None
    except (RecursionError, AttributeError, TypeError) as error:
        raise WritingError(f"{error}. Check what each name in the expression holds") from None
    except (TemplateError, LookupError, ValueError, ArithmeticError) as error:
        raise NoValueError(f"{error}. Check the expression against the step's scene") from None


@functools.lru_cache(2000)
def names_used(text: str) -> frozenset[str]:
    try:
        return frozenset(meta.find_undeclared_variables(_jinja.parse(text)))
    except TemplateError, RecursionError:  # said when it is filled in
        return frozenset()


def _in_braces(expression: str) -> str:
    return "{{ " + expression + " }}"


def _context(text: str, facts: Any) -> dict[str, Any]:
    """Only what the text names, because each fact is computed when it is first asked for."""
    return {name: _jinja.getattr(facts, name) for name in names_used(text)}


def filled_in(text: str, facts: Any) -> str:
    with _explained():
        return _template(text).render(_context(text, facts))


def holds(condition: str, facts: Any) -> bool:
    with _explained():
        return bool(_expression(condition)(_context(_in_braces(condition), facts)))


def value_of(expression: str, facts: Any) -> float:
    with _explained():
        value: Any = _expression(expression)(_context(_in_braces(expression), facts))
        return float(value)


def try_every_name(text: str, facts: Any) -> None:
    """Also those behind an `and`, an `or` or an `if`, which filling the text in might never reach."""
    with _explained():
        tree, context = _jinja.parse(text), _context(text, facts)
    for node in tree.find_all((nodes.Name, nodes.Getattr)):
        inner = [node] if isinstance(node, nodes.Name) else node.find_all(nodes.Name)
        if all(name.name in context for name in inner):  # and not a loop's own
            alone = nodes.Template([nodes.Output([node], lineno=1)], lineno=1)
            with contextlib.suppress(NoValueError), _explained():
                _jinja.from_string(alone).render(context)
