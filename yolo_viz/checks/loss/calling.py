"""Call someone's loss as it expects to be called, and read a number and a gradient from what it returns."""

import contextlib
import inspect
import itertools
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

import numpy as np

from yolo_viz.checks.loss.batch import Batch, in_paper_units, tensors
from yolo_viz.checks.loss.layout import Framework, LossLayout
from yolo_viz.errors import InputError
from yolo_viz.layouts.layout import BOX, Layout

SUM = "the sum of the entries"
_TARGET = re.compile(r"true|truth|target|label|(^|_)gt(_|$)", re.I)
_PREDICTION = re.compile(r"pred|(^|_)out|hat$|logit", re.I)
_TOTAL = re.compile(r"(loss.?)?total(.?loss)?|loss", re.I)
_LIBRARY = re.compile(r"(site-packages|dist-packages|yolo_viz)[/\\]|<frozen ")
_AS_GOOD_AS_INFINITE = 1e100  # its square must still be a number
_WRAP = "wrap it, as in `lambda prediction, target: loss(...)`"


class LossFailedError(Exception):
    """The user's function raised, or gave no finite number."""


class UserLoss:
    """A function, made callable with a batch. It notes whether a call changed its arguments."""

    def __init__(self, function: Any, layout: LossLayout) -> None:
        self.function, self.layout = _callable(function), layout
        names = _required_names(self.function)
        self.target_first = len(names) == 2 and _leaning(names[0]) < _leaning(names[1])
        self.target_parts = _target_parts(layout, len(names) - 1)
        self.framework: Framework = layout.framework or "numpy"
        self.entry = ""  # which part of a dict or a tuple is the loss
        self.changes_input = False

    def start(self, batch: Batch) -> list[str]:
        """The first call. Gives the entries of the result that may be the loss, likeliest first."""
        try:
            return _likely_entries(self._first_result(batch))
        except LossFailedError as failure:
            shapes = " and ".join(str(list(array.shape)) for array in self._arguments(batch))
            raise InputError(
                f"the loss {failure}. It was given {self.framework} arrays of shape {shapes}: "
                "are the layout, grid, classes and framework right?"
            ) from failure.__cause__

    def value(self, batch: Batch, negative_sizes: bool = False) -> float:
        with self._called(self._arguments(batch, negative_sizes)) as (result, _):
            return _finite(self._loss_in(result))

    def value_and_gradient(self, batch: Batch) -> tuple[float, np.ndarray | None]:
        """NumPy has no gradient."""
        if self.framework == "numpy":
            return self.value(batch), None
        arguments = self._arguments(batch)
        with self._called(arguments) as (result, differentiate):
            loss = self._loss_in(result)
            gradient = differentiate(loss)
        gradient = np.zeros(arguments[0].shape) if gradient is None else np.asarray(gradient, float)
        if not np.isfinite(gradient).all():
            raise LossFailedError("has a gradient that is not finite, as the root of a masked 0 has")
        order = np.argsort(_axes(self.layout.prediction)).tolist()
        return _finite(loss), in_paper_units(gradient.transpose(order), batch)

    def _first_result(self, batch: Batch) -> Any:
        """With no framework given: NumPy if that works, else one that the user's code has loaded."""
        failures = {}
        for framework in [self.layout.framework] if self.layout.framework else get_args(Framework):
            if not self.layout.framework and framework not in sys.modules:
                continue
            self.framework = framework
            try:
                with self._called(self._arguments(batch)) as (result, _):
                    homes = {type(entry).__module__.partition(".")[0] for entry in _entries(result).values()}
            except LossFailedError as failure:
                failures[framework] = failure
                continue
            if not self.layout.framework:  # TensorFlow's functions take NumPy arrays too
                self.framework = next((name for name in get_args(Framework) if name in homes), framework)
            return result
        # The wrong kind of tensor raises one of these two, so any other error is the more telling.
        self.framework = min(
            failures, key=lambda name: isinstance(failures[name].__cause__, AttributeError | TypeError)
        )
        raise failures[self.framework]

    def _arguments(self, batch: Batch, negative_sizes: bool = False) -> list[np.ndarray]:
        prediction, target = tensors(batch, negative_sizes)
        dtype = np.float64 if self.framework == "numpy" else np.float32
        arguments = [prediction.transpose(_axes(self.layout.prediction)).astype(dtype, "C")]
        target = target.transpose(_axes(self.layout.target))
        for role, channels in self.target_parts:
            axis = 1 if self.layout.target.channels_first else -1
            if map_type := {"conf": bool, "class-index": np.int64}.get(role):
                arguments.append(target.take(channels[0], axis).astype(map_type, "C"))
            else:
                arguments.append(target.take(channels, axis).astype(dtype, "C"))
        return arguments

    @contextlib.contextmanager
    def _called(self, arrays: list[np.ndarray]) -> Iterator[tuple[Any, Callable[[Any], Any]]]:
        """The function's result, and a way to take a gradient of it."""
        with _CONVERTERS[self.framework](arrays) as (given, differentiate):
            try:
                yield self.function(*(given[::-1] if self.target_first else given)), differentiate
            except LossFailedError, InputError:
                raise
            except (Exception, SystemExit) as error:
                raise LossFailedError(f"raised {described(error)}") from error
            finally:
                self.changes_input |= not all(map(np.array_equal, map(_as_array, given), arrays, strict=True))

    def _loss_in(self, result: Any) -> Any:
        entries = _entries(result)
        if not entries:
            raise InputError(f"the loss must return one number, not {_kind(result)}; {_WRAP}")
        if self.entry != SUM and self.entry not in entries:
            raise LossFailedError(f"did not return {self.entry or 'one number'} every time")
        return sum(entries.values()) if self.entry == SUM else entries[self.entry]


def described(error: BaseException) -> str:
    """An exception, with the user's own last line, which says more than one deep in a library."""
    own = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not _LIBRARY.search(frame.filename)
    ]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {str(error).strip()[:300]}{place}"


def _callable(function: Any) -> Callable[..., Any]:
    if inspect.isclass(function):
        try:
            function = function()
        except Exception as error:
            message = f"{function.__name__}() raised {described(error)}; give an instance, with its arguments"
            raise InputError(message) from error
    if not callable(function):
        raise InputError(f"the loss must be a function, not a {type(function).__name__}")
    return function


def _required_names(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    except TypeError, ValueError:
        return ["prediction", "target"]
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    names = [p.name for index, p in enumerate(positional) if index < 2 or p.default is p.empty]
    return names if len(names) > 1 else ["prediction", "target"]


def _leaning(name: str) -> int:
    """1 for the name of a prediction, -1 for that of a target, and 0 for one that could be either."""
    return 1 if _PREDICTION.search(name) else -1 if _TARGET.search(name) else 0


def _target_parts(layout: LossLayout, count: int) -> list[tuple[str, list[int]]]:
    """The channels of each target argument. Several arguments take a run of channels each, such as a box."""
    roles = ["box" if role in BOX else role for role in layout.target.roles(layout.classes)]
    if count == 1:
        return [("all", list(range(len(roles))))]
    runs = itertools.groupby(range(len(roles)), roles.__getitem__)
    parts = [(role, list(channels)) for role, channels in runs if role != "unused"]
    if len(parts) != count:
        listed = ", ".join(role for role, _ in parts)
        raise InputError(f"the loss takes {count} arguments after the prediction, not {listed}; {_WRAP}")
    return parts


def _axes(tensor: Layout) -> list[int]:
    """From [image, row, column, channel] to the tensor's own order."""
    grid = [2, 1] if tensor.columns_first else [1, 2]
    return [0, 3, *grid] if tensor.channels_first else [0, *grid, 3]


def _entries(result: Any) -> dict[str, Any]:
    """The single numbers in a result, by what a report calls them."""
    if isinstance(result, Mapping):
        named = {f"entry {key!r}": entry for key, entry in result.items()}
    elif isinstance(result, tuple | list):
        named = {f"entry {index}": entry for index, entry in enumerate(result)}
    else:
        named = {"": result}
    return {name: entry for name, entry in named.items() if _is_number(entry)}


def _likely_entries(result: Any) -> list[str]:
    numbers = {name: _as_array(entry).item() for name, entry in _entries(result).items()}
    if not numbers:
        raise InputError(f"the loss must return one number, not {_kind(result)}; {_WRAP}")
    names, half = list(numbers), sum(numbers.values()) / 2
    largest_first = sorted(names, key=numbers.__getitem__, reverse=True)  # a count may exceed the total
    totals = [name for name in names if _TOTAL.fullmatch(name.removeprefix("entry ").strip("'"))]
    totals += [name for name in names if len(names) == 1 or np.isclose(numbers[name], half, 1e-5, 0)]
    return totals[:1] or [*dict.fromkeys([names[0], names[-1], *largest_first[:2]]), SUM]


def _is_number(entry: Any) -> bool:
    if not isinstance(entry, int | float) and not hasattr(entry, "shape"):
        return False
    array = _as_array(entry)
    return array.size == 1 and array.dtype.kind in "fiu"


def _kind(result: Any) -> str:
    return f"an array of shape {list(result.shape)}" if hasattr(result, "shape") else repr(result)[:60]


def _as_array(tensor: Any) -> np.ndarray:
    return np.asarray(tensor.detach().cpu() if hasattr(tensor, "detach") else tensor)


def _finite(loss: Any) -> float:
    number = float(_as_array(loss).item())
    if not abs(number) < _AS_GOOD_AS_INFINITE:
        raise LossFailedError(f"returned {number}")
    return number


Converted = Iterator[tuple[list[Any], Callable[[Any], Any]]]


@contextlib.contextmanager
def _in_numpy(arrays: list[np.ndarray]) -> Converted:
    yield [array.copy() for array in arrays], lambda loss: None


@contextlib.contextmanager
def _in_tensorflow(arrays: list[np.ndarray]) -> Converted:
    tf = _imported("tensorflow")
    given = [tf.constant(array) for array in arrays]
    with tf.GradientTape() as tape:
        tape.watch(given[0])

        def differentiate(loss: Any) -> Any:
            gradient = tape.gradient(loss, given[0]) if tf.is_tensor(loss) else None
            return None if gradient is None else tf.convert_to_tensor(gradient)

        yield given, differentiate


@contextlib.contextmanager
def _in_torch(arrays: list[np.ndarray]) -> Converted:
    torch = _imported("torch")
    leaf = torch.tensor(arrays[0], requires_grad=True)

    def differentiate(loss: Any) -> Any:
        if not getattr(loss, "requires_grad", False):
            return None
        return torch.autograd.grad(loss, leaf, allow_unused=True)[0]

    with torch.enable_grad():  # the leaf is copied, as it may not be changed in place
        yield [leaf.clone(), *map(torch.tensor, arrays[1:])], differentiate


def _imported(framework: str) -> Any:
    try:
        return import_module(framework)
    except ImportError:
        raise InputError(f"the layout's framework is {framework}, which is not installed here") from None


_CONVERTERS = {"numpy": _in_numpy, "tensorflow": _in_tensorflow, "torch": _in_torch}
