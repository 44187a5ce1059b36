"""The training loop: steps, snapshots and checkpoints, until the budget is spent or someone says stop."""

import bisect
import contextlib
import dataclasses
import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import psutil
import tensorflow as tf
from PIL import Image

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.io.pictures import to_data_url
from yolo_viz.networks.catalogue import NETWORKS
from yolo_viz.scene.model import Scene, boxes_from_rows
from yolo_viz.training.data import Data
from yolo_viz.training.devices import CPU, choose_placement
from yolo_viz.training.memory import check_memory
from yolo_viz.training.recorder import Recorder
from yolo_viz.training.runs import write_record
from yolo_viz.training.scoring import detect, score
from yolo_viz.training.session import Session
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data
from yolo_viz.training.tensorboard import ScalarWriter

# Shares of the budget, close together where most is learnt. The first and the last step have one too.
SNAPSHOTS_AT = (0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.35, 0.5, 0.75)
SNAPSHOT_PICTURES = 64  # held-out pictures that are scored before the end
EXAMPLES = 6
CHECKPOINT_SECONDS = 5.0
_LEAST_STEPS_APART = 5
_EXAMPLE_SIDE = 448
_EXAMPLE_VALUES = 420_000  # in a snapshot

_rehearsed: list[Session] = []


def rehearse() -> None:
    """In a trainer that has no run yet: prepare the default one, which is what most people start."""
    settings = RunSettings()
    _rehearsed.append(Session(settings, load_data(settings), choose_placement(settings.batch, heavy=False)))
    _rehearsed[0].rehearse()


def train_run(recorder: Recorder, should_stop: Callable[[], bool]) -> bool:
    """Start the run, or carry on from its checkpoint. Returns whether it reached the end of its budget."""
    try:
        with contextlib.closing(_session_for(recorder.run.settings, recorder)) as session:
            return _Loop(session, recorder).run(should_stop)
    except tf.errors.ResourceExhaustedError:
        raise MemoryError from None


def _session_for(settings: RunSettings, recorder: Recorder) -> Session:
    placement = choose_placement(settings.batch, NETWORKS[settings.network].is_heavy)
    recorder.report(message="Reading the data", device=placement.description, device_advice=placement.advice)
    if (
        _rehearsed
        and settings.replace(steps=_rehearsed[0].settings.steps, seconds=None) == _rehearsed[0].settings
    ):
        return _rehearsed.pop()
    data = load_data(settings)
    if begun := recorder.run.plan():  # keep its detail, even if another release chose that
        choices = (dataclasses.replace(data, stride=stride) for stride in (data.stride, 16, 32))
        data = next((each for each in choices if each.input_size(settings.network) == begun.input_size), data)
    if placement.devices == (CPU,):  # a card that runs out says so, where the system would kill the process
        check_memory(settings, data, psutil.virtual_memory().total)
    fetching = settings.network == "resnet18" and not settings.backbone
    recorder.report(
        message="Fetching the backbone" if fetching else "Building the network", left_out=data.left_out
    )
    return Session(settings, data, placement)


class _Loop:
    def __init__(self, session: Session, recorder: Recorder) -> None:
        self.session, self.recorder, self.settings = session, recorder, recorder.run.settings
        self.files = recorder.run
        self.step, self.seconds = 0, 0.0
        if self.files.checkpoint_file.exists():
            if not (begun := self.files.plan()) or not session.plan.can_carry_on(begun):
                raise InputError("the data has changed since this run began, so it cannot be resumed")
            self.step, self.seconds = session.restore_checkpoint(self.files.checkpoint_file)
        else:
            write_record(self.files.plan_file, session.plan)
        recorder.rewind(self.step)
        self.examples = _examples(session.data)
        recorder.add_examples(self.examples)
        self.scalars = ScalarWriter(self.files)
        self.snapshot_step = max(self.files.snapshot_steps(), default=0)
        self.next_checkpoint = self.seconds + CHECKPOINT_SECONDS

    @property
    def progress(self) -> float:
        return self.settings.progress(self.step, self.seconds)

    def run(self, should_stop: Callable[[], bool]) -> bool:
        self.recorder.report(
            message="Compiling", step=self.step, seconds=self.seconds, progress=self.progress
        )
        if self.step == 0:
            self.snapshot()
        clock = None  # starts after the first step, which also compiles
        while self.progress < 1 and not should_stop():
            before = self.progress
            values = self.session.step(self.step, before)
            self.step += 1
            self.check_finite(values)
            clock = clock or time.monotonic() - self.seconds
            self.seconds = time.monotonic() - clock
            self.recorder.add_step(self.step, self.seconds, values, is_last=self.progress == 1)

            if self.recorder.report_is_due or self.recorder.status.state == "starting":
                self.report()
            if self.progress < 1 and self.snapshot_is_due(before):
                self.snapshot()
            if self.progress < 1 and self.checkpoint_is_due():
                self.checkpoint()

        finished = self.progress == 1
        self.report("Scoring and saving" if finished else "Saving")
        self.checkpoint()
        if finished:
            self.snapshot(final=True)
            self.scalars.catch_up()
        return finished

    def report(self, message: str = "") -> None:
        timed = self.seconds > 0 and self.step > 1
        self.recorder.report(
            state="training",
            message=message,
            step=self.step,
            seconds=self.seconds,
            progress=self.progress,
            seconds_left=self.seconds * (1 / self.progress - 1) if timed else None,
            images_per_second=(self.step - 1) * self.settings.batch / self.seconds if timed else None,
        )

    def check_finite(self, values: dict[str, float]) -> None:
        for name, value in values.items():  # the terms come first
            if not math.isfinite(value):
                self.report()
                kind = "NaN" if math.isnan(value) else "infinite"
                raise FloatingPointError(f"The {name} term became {kind} at step {self.step}.")

    def snapshot_is_due(self, before: float) -> bool:
        passed_a_mark = bisect.bisect(SNAPSHOTS_AT, self.progress) > bisect.bisect(SNAPSHOTS_AT, before)
        return passed_a_mark and self.step - self.snapshot_step >= _LEAST_STEPS_APART

    def snapshot(self, final: bool = False) -> None:
        data = self.session.data
        count = data.held_out_count if final else min(data.held_out_count, SNAPSHOT_PICTURES)
        truths, found, shown = [], [], None
        for predictions, their_truths in self.session.predict_held_out(count, keep=not final):
            # So that a diverging run's snapshots still open. The next step will name the term at fault.
            predictions = [np.nan_to_num(x).clip(-limits.MAGNITUDE, limits.MAGNITUDE) for x in predictions]
            shown = shown or [scale[: len(self.examples)] for scale in predictions]
            truths += their_truths
            found += detect(data.loss, predictions)
        self.recorder.add_snapshot(
            self.step, self.seconds, score(data.loss.classes, truths, found), shown or []
        )
        self.snapshot_step = self.step

    def checkpoint_is_due(self) -> bool:
        return self.seconds >= self.next_checkpoint

    def checkpoint(self) -> None:
        began = time.monotonic()
        self.recorder.report()  # the history must reach at least as far as the checkpoint
        self.session.save_checkpoint(self.files.checkpoint_file, self.step, self.seconds)
        self.session.save_model(self.files.model_file)
        self.scalars.catch_up()
        self.next_checkpoint = self.seconds + max(CHECKPOINT_SECONDS, 50 * (time.monotonic() - began))


def _examples(data: Data) -> list[Scene]:
    """The first few held-out pictures, as scenes."""
    loss = data.loss
    count = min(data.held_out_count, EXAMPLES, max(_EXAMPLE_VALUES // loss.prediction_values, 1))
    zoom = _EXAMPLE_SIDE / max(loss.width, loss.height)
    pictures, truths = data.held_out_batch(
        range(count), (math.ceil(loss.width * zoom), math.ceil(loss.height * zoom))
    )
    held = partial(loss.family.values_held, loss)
    most_boxes = bisect.bisect(range(1, limits.BOXES + 1), limits.BOX_CELL_VALUES, key=held)  # in a scene
    return [
        Scene(
            **dict(loss),
            boxes=boxes_from_rows(truth.objects[:most_boxes]),
            picture=to_data_url(Image.fromarray(picture)),
        )
        for picture, truth in zip(pictures, truths, strict=True)
    ]
