"""Prints how training on two logical CPUs compares with one. They must be set before TensorFlow starts."""

import json
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from yolo_viz.training.data import shapes_data
from yolo_viz.training.devices import Placement
from yolo_viz.training.session import Session
from yolo_viz.training.settings import RunSettings

# An odd batch, so that the replicas' shares differ; SGD, whose clipping must see the whole gradient.
SETTINGS = RunSettings(optimiser="momentum", batch=5, weight_decay=0.001)


def weights_of(session):
    return np.concatenate(
        [variable.numpy().ravel() for variable in session.trainer.model.trainable_variables]
    )


def trained(devices, policy="float32", optimiser="momentum"):
    session = Session(
        SETTINGS.replace(optimiser=optimiser), shapes_data(SETTINGS), Placement(devices, policy, "")
    )
    before = weights_of(session)
    steps = [session.step(step, 0.5) for step in range(2)]
    return session, steps, weights_of(session) - before


def main(folder):
    [cpu] = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    one, one_steps, one_move = trained(("/CPU:1",))
    two, two_steps, two_move = trained(("/CPU:0", "/CPU:1"))
    mixed, mixed_steps, _ = trained(("/CPU:0", "/CPU:1"), "mixed_float16", "muon")
    mixed.save_model(folder / "model.keras")
    mixed.save_checkpoint(folder / "checkpoint.npz", 3, 0)
    on_one = Session(mixed.settings, mixed.data, one.placement)
    facts = {
        "steps": [one_steps, two_steps, mixed_steps],
        "move_gap": float(np.linalg.norm(two_move - one_move) / np.linalg.norm(one_move)),
        "one_on": one.trainer.model.weights[0].value.device[-5:],
        "two_on": [copy.device[-5:] for copy in two.trainer.model.weights[0].value.values],
        "mixed_dtypes": [
            mixed.trainer.model.get_layer("down1").compute_dtype,
            mixed.trainer.model.outputs[0].dtype,
        ],
        "scored": next(mixed.predict_held_out(2, keep=False))[0][0].shape,
        "saved_dtypes": list(
            {layer.compute_dtype for layer in keras.saving.load_model(folder / "model.keras").layers}
        ),
        "resumed_on_one_at": on_one.restore_checkpoint(folder / "checkpoint.npz")[0],
    }
    print(json.dumps(facts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
