"""Work waits only behind work of its own size. The server and the worker both read this."""

from enum import IntEnum


class Lane(IntEnum):
    LIGHT = 0  # an edit of a usual scene: a few milliseconds
    BRISK = 1  # a usual scene, but many times or through a network: a descent, a comparison, a model
    HEAVY = 2  # a large scene
    FILE = 3  # an upload to open
