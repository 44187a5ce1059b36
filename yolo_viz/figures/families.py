"""Which presenter shows which family of losses."""

from yolo_viz.evaluation import Evaluation
from yolo_viz.figures.presenter import Presenter
from yolo_viz.figures.v1 import V1Presenter
from yolo_viz.figures.v4 import V4Presenter
from yolo_viz.figures.view import View

PRESENTERS: dict[str, type[Presenter]] = {"v1": V1Presenter, "v4": V4Presenter}


def present(evaluation: Evaluation, view: View) -> Presenter:
    return PRESENTERS[evaluation.scene.family.name](evaluation, view)
