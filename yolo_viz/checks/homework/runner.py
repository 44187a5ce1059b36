"""The program that runs one submission. It is started as a script, and imports nothing of yolo_viz.

It knows no answers and gives no marks: it reads a call from its parent, and writes back the result. So a
submission that takes this process over can do no more than return other numbers.
"""

import ast
import base64
import json
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

_FILE_BYTES = 4 * 2**20
_OPEN_FILES = 32


def main(folder: str, numpy_home: str, megabytes: int, seconds: int, parts: int) -> None:
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    sys.path.append(numpy_home)
    np = import_module("numpy")
    sys.path.pop()  # whatever else is installed beside NumPy stays out of reach
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    _set_limits(megabytes, seconds * (parts + 1))

    functions: dict[str, Any] = {}
    modules: dict[str, tuple[ModuleType, list[str]]] = {}

    def answer(call: dict[str, Any]) -> dict[str, Any]:
        name = call["function"]
        if "file" in call:
            _allow_seconds(seconds)
            if call["file"] not in modules:
                modules[call["file"]] = _load(Path(folder, call["file"]))
            module, errors = modules[call["file"]]
            functions[name] = getattr(module, name, None)
            return {"skipped": errors[:3], "found": callable(functions[name])}
        given = [_unpacked(argument, np) for argument in call["arguments"]]
        before = [np.copy(argument) for argument in given]
        try:
            result = functions[name](*given)
        finally:
            changed = not all(map(np.array_equal, given, before, strict=True))
        array = np.asarray(result) if not isinstance(result, dict) else np.array(None)
        if array.dtype.kind not in "biuf":
            return {"error": f"returned {type(result).__name__} where numbers were expected"}
        data = base64.b64encode(array.astype(float).tobytes()).decode()
        return {"shape": array.shape, "data": data, "changed": changed}

    print("{}", file=replies, flush=True)
    for line in calls:
        try:
            reply = answer(json.loads(line))
        except BaseException as error:
            reply = {"error": f"raised {_described(error, folder)}"}
        print(json.dumps(reply), file=replies, flush=True)


def _unpacked(argument: Any, np: Any) -> Any:
    if not isinstance(argument, dict):
        return argument
    return (
        np.frombuffer(base64.b64decode(argument["data"]), argument["type"]).reshape(argument["shape"]).copy()
    )


def _load(path: Path) -> tuple[ModuleType, list[str]]:
    """One statement at a time, so that a stray test or a missing library spares the functions."""
    module, errors = ModuleType(path.stem), []
    module.__file__ = str(path)
    sys.modules.setdefault(path.stem, module)
    sys.path.append(str(path.parent))
    flags = 0
    for statement in ast.parse(path.read_bytes(), path).body:
        try:
            code = compile(ast.Module([statement], []), path, "exec", flags)
            flags |= code.co_flags & import_module("__future__").annotations.compiler_flag
            exec(code, vars(module))
        except BaseException as error:
            errors.append(_described(error, str(path.parent)))
    return module, errors


def _described(error: BaseException, folder: str) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(folder)]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    message = "over the limit on memory" if isinstance(error, MemoryError) else str(error)[:300]
    return f"{type(error).__name__}{': ' * bool(message)}{message}{place}"


def _set_limits(megabytes: int, seconds: int) -> None:
    """Windows has none of these, and macOS refuses one on memory: there, the parent's watch is the limit."""
    if sys.platform != "win32":
        import resource

        amounts = {"CPU": seconds + 2, "FSIZE": _FILE_BYTES, "NOFILE": _OPEN_FILES, "NPROC": 0, "CORE": 0}
        for name, amount in (
            amounts | ({"AS": megabytes * 2**20} if sys.platform == "linux" else {})
        ).items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (amount, amount))


def _allow_seconds(seconds: int) -> None:
    """Of CPU, which a busy machine does not use up."""
    if sys.platform != "win32":
        import resource

        most = resource.getrlimit(resource.RLIMIT_CPU)[1]
        resource.setrlimit(resource.RLIMIT_CPU, (min(round(sum(os.times()[:2])) + seconds, most), most))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
