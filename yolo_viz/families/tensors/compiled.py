"""Call a TensorFlow function with NumPy values: eagerly, or as one graph that fits every size."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

_compiling = False
_EAGER_CALLS = 50  # take about as long as tracing does


def compile_from_now_on() -> None:
    """Tracing takes a second and makes each call several times quicker: a server does it at once."""
    global _compiling
    _compiling = True


class NumpyFunction:
    """Every argument becomes a tensor of unknown size, so no change of setting or box count traces again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._calls = 0
        self._graphs: dict[Any, tuple[Any, Any]] = {}
        self._tracing = threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        tensors = [tf.constant(value) for value in tf.nest.flatten(arguments)]
        self._calls += 1
        if not _compiling and self._calls <= _EAGER_CALLS:
            result = self._function(*tf.nest.pack_sequence_as(arguments, tensors))
            return tf.nest.map_structure(np.asarray, result)
        kind = tuple((tensor.dtype, tensor.ndim) for tensor in tensors)
        if kind not in self._graphs:
            with self._tracing:
                self._graphs[kind] = self._graphs.get(kind) or self._trace(arguments, tensors)
        graph, structure = self._graphs[kind]
        # In the caller's thread: no hand-over for each small op, and a heavy call cannot fill a shared pool.
        with tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR"):
            return tf.nest.pack_sequence_as(structure, [tensor.numpy() for tensor in graph(*tensors)])

    def _trace(self, arguments: Any, tensors: list[tf.Tensor]) -> tuple[Any, Any]:
        results = []

        def flat(*inputs: tf.Tensor) -> list[tf.Tensor]:
            results.append(self._function(*tf.nest.pack_sequence_as(arguments, inputs)))
            return tf.nest.flatten(results[0])

        any_size = [tf.TensorSpec([None] * tensor.ndim, tensor.dtype) for tensor in tensors]
        return tf.function(flat, autograph=False).get_concrete_function(*any_size), results[0]
