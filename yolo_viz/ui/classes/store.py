"""This server's connection to the classes, in a thread of its own so that a lock never stalls an edit."""

import asyncio
import functools
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from cachetools.func import ttl_cache

from yolo_viz.classroom import database, lecturer
from yolo_viz.classroom.steps import ClassStep
from yolo_viz.errors import InputError
from yolo_viz.lessons.course import served_course
from yolo_viz.runtime.launch import runs_folder
from yolo_viz.ui.endpoints import BusyError
from yolo_viz.ui.sharing import shared_call

_LOOK_SECONDS = 0.1  # another server may have written, so the file is the only place to learn of it
_LONGEST_WAIT_SECONDS = 4  # a server that is stopping waits for its open requests
_SWEEP_SECONDS = 3600

_thread = ThreadPoolExecutor(1, "classes")
_connection = functools.cache(database.connect)


def has_classes() -> bool:
    return (runs_folder() / database.FILE_NAME).exists()


async def stored[Result](action: Callable[..., Result], *arguments: Any) -> Result:
    """`action(database, *arguments)`."""
    try:
        return await asyncio.get_running_loop().run_in_executor(
            _thread, lambda: action(_connection(runs_folder()), *arguments)
        )
    except (sqlite3.OperationalError, OSError) as error:  # locked, full or read-only: the browser tries again
        cause = getattr(error, "strerror", None) or error
        raise BusyError(f"The server cannot store this class now ({cause}).") from None
    except sqlite3.IntegrityError:
        raise lecturer.NoClassError("This class has just been deleted.") from None


async def next_change(class_id: int, version: int) -> None:
    """Returns once the class is past `version`, or after a few seconds. All its students share one watch."""
    await shared_call(_watch, class_id, version)


async def _watch(class_id: int, version: int) -> None:
    for _ in range(round(_LONGEST_WAIT_SECONDS / _LOOK_SECONDS)):
        if await stored(lecturer.version_of, class_id) != version:
            return
        await asyncio.sleep(_LOOK_SECONDS)


async def sweep_for_ever() -> None:
    while True:
        if has_classes():
            await asyncio.gather(stored(lecturer.forget_expired), return_exceptions=True)
        await asyncio.sleep(_SWEEP_SECONDS)


@ttl_cache(1, ttl=1)
def _lessons() -> dict[str, list[ClassStep]]:
    return {
        name: [
            ClassStep(name, index, step.edition, file.title, step.kind, len(step.choices))
            for index, step in file.steps.items()
        ]
        for name, file in served_course().files.items()
    }


def steps_of(lesson: str) -> list[ClassStep]:
    return _lessons().get(lesson, [])


def editions_of(lesson: str) -> list[str]:
    """By these a page learns that the lesson's file has been edited since it loaded."""
    return [step.edition for step in steps_of(lesson)]


def step_at(lesson: str, index: int) -> ClassStep:
    if index >= len(steps := steps_of(lesson)):
        raise InputError("This server does not have that lesson step. Reload the page.")
    return steps[index]
