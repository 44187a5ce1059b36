"""Find the function that `FILE.py:NAME` names. This runs the file, so only the command line may use it."""

import contextlib
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from yolo_viz.checks.loss.calling import described
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import read_bytes


def load_function(reference: str) -> Any:
    """NAME is evaluated in the file, so it may also be a call, such as `Loss(7, 2)`, or a lambda."""
    parts = re.fullmatch(r"(.+?\.py):(.+)", reference, re.IGNORECASE | re.DOTALL)
    if not parts:
        raise InputError(f"{reference}: name a file and a function in it, as in loss.py:yolo_loss")
    path, expression = Path(parts[1]), parts[2].strip()
    source = read_bytes(path)
    module = ModuleType(path.stem)
    module.__file__ = str(path.resolve())
    sys.modules.setdefault(module.__name__, module)  # dataclasses look their module up
    # As if it had been started by itself, from the working folder.
    sys.path[:0], sys.argv = [str(path.resolve().parent), str(Path.cwd())], [str(path)]
    sys.dont_write_bytecode = True
    with contextlib.redirect_stdout(sys.stderr):
        try:
            exec(compile(source, module.__file__, "exec"), vars(module))
        except SyntaxError as error:
            raise InputError(f"{error.filename or path}, line {error.lineno}: {error.msg}") from None
        except (Exception, SystemExit) as error:
            raise InputError(f"{path}: running it raised {described(error)}") from None
        if expression.isidentifier() and expression not in vars(module):
            own = [
                name for name, value in vars(module).items() if getattr(value, "__module__", "") == path.stem
            ]
            raise InputError(f"{path}: has no `{expression}`; it defines {', '.join(own) or 'no function'}")
        try:
            return eval(compile(expression, "the command line", "eval"), vars(module))
        except Exception as error:
            raise InputError(f"{path}: `{expression}` raised {described(error)}") from None
