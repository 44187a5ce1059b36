"""A box's gradient as arrows, pointing the way that descent would move it."""

import numpy as np

from yolo_viz.figures.panels import Mark

_SHORTEST_SHOWN = 0.06  # of the longest arrow


def descent_arrows(
    xyxy: np.ndarray, gradient: np.ndarray, reach: float, colour: str, label: str = ""
) -> list[Mark]:
    """One arrow from the centre for x and y, and a pair from the edges for each of w and h.

    Lengths grow with the gradient and level off at `reach` pixels.
    """
    x0, y0, x1, y1 = xyxy.tolist()
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    _, _, grow_w, grow_h = (-reach * 0.6 * np.tanh(gradient)).tolist()
    pull = float(np.hypot(*gradient[:2]))
    move_x, move_y = (-reach * np.tanh(pull) * gradient[:2] / (pull or 1)).tolist()
    pushes = [
        (x, y, move_x, move_y),
        (x0, y, -grow_w, 0),
        (x1, y, grow_w, 0),
        (x, y0, 0, -grow_h),
        (x, y1, 0, grow_h),
    ]
    return [
        Mark("arrow", [x, y, x + dx, y + dy], colour, label if index == 0 else "", dashed=False)
        for index, (x, y, dx, dy) in enumerate(pushes)
        if np.hypot(dx, dy) > _SHORTEST_SHOWN * reach
    ]
