"""A run's history as TensorBoard scalars."""

import errno
import shutil
import time

import tensorflow as tf

from yolo_viz.training.runs import Run


class ScalarWriter:
    """One event a row: `tf.summary.scalar` would take longer over a YOLOv4 run than its steps do."""

    def __init__(self, run: Run) -> None:
        self._run, self._written, self._began = run, 0, time.time()
        shutil.rmtree(run.tensorboard_folder, ignore_errors=True)  # a resume writes the whole history again

    def catch_up(self) -> None:
        rows = self._run.history_rows()
        if len(rows) == self._written:
            return
        self._run.tensorboard_folder.mkdir(exist_ok=True)
        path = self._run.tensorboard_folder / f"events.out.tfevents.{self._written:08}"
        try:
            with tf.io.TFRecordWriter(str(path)) as writer:
                for row in rows[self._written :]:
                    event = tf.compat.v1.Event(
                        step=row.pop("step"), wall_time=self._began + row.pop("seconds")
                    )
                    for name, value in row.items():
                        event.summary.value.add(tag=name, simple_value=value)
                    writer.write(event.SerializeToString())
        except tf.errors.ResourceExhaustedError:  # from a file, this is not about memory
            raise OSError(errno.ENOSPC, "No space left on device") from None
        self._written = len(rows)
