"""The real training process around a loop that only counts, so that queue tests need no TensorFlow."""

import sys
import time
import types

from yolo_viz.training import process

TRAINER = "tests.train_page.idle_trainer"


def train_run(recorder, should_stop):
    budget = recorder.run.settings.steps
    while recorder.status.step < budget and not should_stop():
        recorder.report(state="training", step=recorder.status.step + 1)
        time.sleep(0.01)
    recorder.run.checkpoint_file.touch()
    return recorder.status.step == budget


if __name__ == "__main__":
    loop = types.SimpleNamespace(train_run=train_run, rehearse=lambda: None)
    sys.modules["yolo_viz.training.loop"], sys.modules["tensorflow"] = loop, types.SimpleNamespace()
    sys.exit(process.main())
