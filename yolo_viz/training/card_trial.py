"""A child process that convolves once on each GPU, and prints why if that fails."""

import sys

from yolo_viz.runtime.processes import when_parent_lets_go
from yolo_viz.runtime.tensorflow_start import start_for_networks


def main() -> None:
    when_parent_lets_go()
    start_for_networks()
    import tensorflow as tf

    tf.config.set_soft_device_placement(False)
    try:
        for card in tf.config.list_logical_devices("GPU"):
            with tf.device(card.name):  # cuDNN does the convolution, and TensorFlow's own kernels the rest
                tf.sigmoid(tf.nn.conv2d(tf.ones((2, 8, 8, 3)), tf.ones((3, 3, 3, 4)), 1, "SAME")).numpy()
    except (tf.errors.OpError, RuntimeError) as error:
        print(error)
        sys.exit(1)


if __name__ == "__main__":
    main()
