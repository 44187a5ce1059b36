"""Let a class that asks for one thing many times over wait for one answer."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

_running: dict[Hashable, asyncio.Task[Any]] = {}


async def shared_call[Result](
    function: Callable[..., Coroutine[Any, Any, Result]], *arguments: Hashable
) -> Result:
    """Joins an equal call that is under way. A caller that leaves cancels it for nobody else."""
    key = function, arguments
    if key not in _running:
        _running[key] = asyncio.create_task(function(*arguments))
        _running[key].add_done_callback(lambda _: _running.pop(key))
    return await asyncio.shield(_running[key])
