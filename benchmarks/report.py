"""One way to print a measured figure beside its target."""

import numpy as np


def report(
    what: str, value: float, unit: str = "", at_least: float | None = None, at_most: float | None = None
) -> None:
    verdict = ""
    if at_least is not None:
        verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{what:<72} {value:>9.4g} {unit:<6} {verdict}", flush=True)


def percentile(values: list[float], rank: float) -> float:
    return float(np.percentile(values, rank))
