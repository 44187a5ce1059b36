"""Which presenter shows which family of losses."""

from yolo_viz.board.evaluation import Evaluation
from yolo_viz.families.presenter import Presenter
from yolo_viz.families.yolov1.present import V1Presenter
from yolo_viz.families.yolov4.present import V4Presenter
from yolo_viz.scene.view import View

PRESENTERS: dict[str, type[Presenter]] = {"v1": V1Presenter, "v4": V4Presenter}


def present(evaluation: Evaluation, view: View) -> Presenter:
    return PRESENTERS[evaluation.scene.family.name](evaluation, view)
