"""A box's gradient as arrows, pointing the way that descent would move it."""

import numpy as np

from yolo_viz.plots.panels import Mark

_FAINTEST_SHOWN = 0.02


def descent_arrows(xyxy: np.ndarray, gradient: np.ndarray, reach: float, colour: str) -> list[Mark]:
    """One arrow from the centre for x and y, and a pair from the edges for each of w and h.

    Lengths grow with the root of the gradient, so that small ones show, and level off at `reach` pixels.
    """
    x0, y0, x1, y1 = xyxy.tolist()
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    dx, dy, dw, dh = (-gradient).tolist()
    pushes = [
        (x, y, dx, dy),
        (x0, y, -dw / 2, 0),
        (x1, y, dw / 2, 0),
        (x, y0, 0, -dh / 2),
        (x, y1, 0, dh / 2),
    ]
    arrows = []
    for x, y, dx, dy in pushes:
        if (push := np.hypot(dx, dy)) > _FAINTEST_SHOWN:
            stretch = float(reach * np.sqrt(np.tanh(push)) / push)
            arrows.append(Mark("arrow", [x, y, x + dx * stretch, y + dy * stretch], colour, dashed=False))
    return arrows
