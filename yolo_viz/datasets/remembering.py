"""Cache what is worked out from a set, without keeping the set in memory for the cache's sake."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(results: int) -> Callable[[Function], Function]:
    """For a function of a Dataset and further hashable, positional arguments."""

    def decorate(function: Function) -> Function:
        @functools.lru_cache(results)
        def cached(dataset: weakref.ref, *arguments: Any) -> Any:
            return function(dataset(), *arguments)

        @functools.wraps(function)
        def call(dataset: Any, *arguments: Any) -> Any:
            return cached(weakref.ref(dataset), *arguments)

        return cast(Function, call)

    return decorate
