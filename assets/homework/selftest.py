"""Try homework.py on the inputs in examples.npz: `python selftest.py [encode] [iou] [loss] [nms]`."""

import sys
import traceback
from pathlib import Path

import homework
import numpy as np


def read_examples():
    """{part: {what the example is about: (arguments, the right result)}}"""
    examples = {}
    with np.load(Path(__file__).with_name("examples.npz")) as arrays:
        for key in arrays:
            part, about, name = key.split("/")
            if name == "result":
                values = [arrays[k] for k in arrays if k.startswith(f"{part}/{about}/") and k != key]
                arguments = [value if value.ndim else value.item() for value in values]
                examples.setdefault(part, {})[about] = arguments, arrays[key]
    return examples


def fault(function, arguments, right):
    """What is wrong with the function's result, if anything."""
    before = [np.copy(argument) for argument in arguments]
    returned = function(*arguments)
    if returned is None:
        return "it returned nothing"
    result = np.asarray(returned, float)
    if not all(map(np.array_equal, arguments, before)):
        return "it changed an argument"
    if result.shape != right.shape:
        return f"the result has shape {result.shape}, and should have {right.shape}"
    if not np.isfinite(result).all():
        return "the result is not finite"
    wrong = np.abs(result - right) > 1e-3  # never where the right result is NaN, which means "any"
    if not wrong.any():
        return ""
    place = tuple(np.argwhere(wrong)[0].tolist())
    return f"result{list(place) or ''} is {result[place]:.4g}, and should be {right[place]:.4g}"


def main():
    examples, failures = read_examples(), 0
    if set(sys.argv[1:]) - set(examples):
        sys.exit(f"The parts are {', '.join(examples)}.")
    for part in sys.argv[1:] or examples:
        print(part)
        for about, (arguments, right) in examples[part].items():
            try:
                problem = fault(getattr(homework, part), arguments, right)
            except NotImplementedError:
                print("  not written yet")
                failures += 1
                break
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                lines = [
                    f" at line {frame.lineno}" for frame in frames if frame.filename == homework.__file__
                ]
                problem = f"{type(error).__name__}{''.join(lines[-1:])}: {error}"
            print(f"  WRONG  {about}: {problem}" if problem else f"  ok     {about}")
            failures += bool(problem)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
