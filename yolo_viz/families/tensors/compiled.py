"""Call a TensorFlow function with NumPy values: eagerly, or as one graph that fits every size."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from cachetools import LRUCache

_compiling = False
_EAGER_CALLS = 50  # of one kind take about as long as tracing it does
_MOST_GRAPHS = 64


def compile_from_now_on() -> None:
    """Tracing takes a second and makes each call several times quicker: a server does it at once."""
    global _compiling
    _compiling = True


class NumpyFunction:
    """Each NumPy value in the arguments becomes a tensor of unknown size, so changing it never traces again.

    Everything else, the nesting and the types of its tuples included, is fixed in the graph and is its key.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._eager_calls: Counter[Hashable] = Counter()
        self._graphs: LRUCache[Hashable, tuple[Any, Any]] = LRUCache(_MOST_GRAPHS)
        self._cache, self._tracing = threading.Lock(), threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        arrays: list[Any] = []
        outline = _outline(arguments, arrays)
        tensors = list(map(tf.constant, arrays))
        if not _compiling and self._eager_calls[outline] < _EAGER_CALLS and not self._cached(outline):
            self._eager_calls[outline] += 1
            results: list[Any] = []
            result = _outline(self._function(*_filled(outline, iter(tensors))), results)
            return _filled(result, map(np.asarray, results))
        graph, result = self._cached(outline) or self._trace(outline, tensors)
        # In the caller's thread: no hand-over for each small op, and a heavy call cannot fill a shared pool.
        with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
            # Calling the graph itself would check each argument again, which takes longer than the loss does.
            outputs = graph.inference_fn.call_flat(*tensors, *graph.captured_inputs)
        return _filled(result, map(np.asarray, outputs))

    def _cached(self, outline: Hashable) -> tuple[Any, Any] | None:
        with self._cache:
            return self._graphs.get(outline)

    def _trace(self, outline: Hashable, tensors: list[tf.Tensor]) -> tuple[Any, Any]:
        outlines = []

        def flat(*inputs: tf.Tensor) -> list[tf.Tensor]:
            results: list[Any] = []
            outlines.append(_outline(self._function(*_filled(outline, iter(inputs))), results))
            return results

        with self._tracing:
            if traced := self._cached(outline):  # by another thread, meanwhile
                return traced
            any_size = [tf.TensorSpec([None] * tensor.ndim, tensor.dtype) for tensor in tensors]
            traced = tf.function(flat, autograph=False).get_concrete_function(*any_size), outlines[0]
            with self._cache:
                self._graphs[outline] = traced
        return traced


def _outline(value: Any, arrays: list[Any]) -> Hashable:
    """`value` with its arrays moved to `arrays`. Unlike `tf.nest`'s structures, it can be a key."""
    if isinstance(value, np.ndarray | np.generic | tf.Tensor):
        arrays.append(value)
        return np.ndarray, () if isinstance(value, tf.Tensor) else (value.dtype, value.ndim)
    if isinstance(value, dict):
        return dict, tuple((name, _outline(item, arrays)) for name, item in value.items())
    if isinstance(value, tuple | list):
        return type(value), tuple(_outline(item, arrays) for item in value)
    return None, value


def _filled(outline: Any, arrays: Iterator[Any]) -> Any:
    kind, content = outline
    if kind is np.ndarray:
        return next(arrays)
    if kind is None:
        return content
    if kind is dict:
        return {name: _filled(item, arrays) for name, item in content}
    return getattr(kind, "_make", kind)([_filled(item, arrays) for item in content])
