"""What a training process writes about its run. Free of TensorFlow."""

from typing import Literal

from yolo_viz.families.settings import LossSettings
from yolo_viz.io.stored import Stored
from yolo_viz.networks.catalogue import Layer

SCORE_BINS = 20

# waiting: created or resumed, and no process has it yet. starting: reading data, building and compiling.
State = Literal["waiting", "starting", "training", "finished", "stopped", "failed"]
# killed: the process vanished. input: the data or the backbone could not be used. error: a bug.
Fault = Literal["nan", "memory", "disk", "killed", "input", "error"]


class Status(Stored):
    state: State = "waiting"
    fault: Fault | None = None  # set when the state is "failed"
    message: str = ""  # what it is doing or what went wrong. It has no server path, but may hold users' text
    step: int = 0
    seconds: float = 0  # of training, over all resumes, without start-up
    progress: float = 0  # from 0 to 1
    seconds_left: float | None = None
    images_per_second: float | None = None  # over all of `seconds`, evaluation and saving included
    map50: float | None = None  # the latest
    map50_step: int | None = None  # the step at which that was scored
    device: str = ""  # "CPU (2 cores)", "2 x NVIDIA T4, mixed_float16"
    device_advice: str = ""  # why an NVIDIA card is not in use, and how to mend that
    left_out: str = ""  # "31 pictures left out: 30 unlabelled, 1 undecodable"

    @property
    def is_over(self) -> bool:
        return self.state in ("finished", "stopped", "failed")


class Plan(Stored):
    """What the settings came to once the data had been read."""

    loss: LossSettings  # its width and height are the frame that labels and predictions are measured in
    input_size: tuple[int, int]  # width and height of the picture that the network takes
    # A picture is stretched to the frame, or centred in it between bars. The frame is stretched to the input.
    resize: Literal["stretch", "letterbox"] = "stretch"
    layers: tuple[Layer, ...]
    data_summary: str  # "292 pictures to train on, 72 held out (the set's own split)"
    # Of a data set, so that a resume notices a change. The first release's runs have none of the pictures.
    labels_digest: str = ""
    pictures_digest: str = ""

    def can_carry_on(self, begun: Plan) -> bool:
        return (self.loss, self.input_size, self.labels_digest) == (
            begun.loss,
            begun.input_size,
            begun.labels_digest,
        ) and begun.pictures_digest in ("", self.pictures_digest)


class ClassCurve(Stored):
    """Precision at the recalls 0, 0.01, ... 1, at IoU 0.5."""

    name: str
    ap50: float
    precision: tuple[float, ...]


class Scores(Stored):
    """Scores on held-out pictures: a sample of them while the run goes on, all of them at its end."""

    pictures: int
    map50: float
    map75: float
    curves: tuple[ClassCurve, ...]  # for each class that has a held-out box
    # Counts of detections in 20 equal bins of score from 0 to 1: those that match a true box, and the rest.
    right_scores: tuple[int, ...]
    wrong_scores: tuple[int, ...]
    true_boxes: int  # sum(right_scores[5:]) / true_boxes is the recall at a threshold of 0.25
