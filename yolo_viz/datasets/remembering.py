"""Cache what is worked out from a set, without keeping the set in memory for the cache's sake."""

import threading
import weakref
from collections.abc import Callable
from typing import Any, cast

from cachetools import LRUCache, cached


def remembered[Function: Callable[..., Any]](results: int) -> Callable[[Function], Function]:
    """For a function of a Dataset and further hashable, positional arguments."""
    decorate = cached(
        LRUCache(results), lambda dataset, *rest: (weakref.ref(dataset), *rest), threading.Lock()
    )
    return cast(Callable[[Function], Function], decorate)
