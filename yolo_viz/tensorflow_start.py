"""Settings that TensorFlow reads once, when it is imported."""

import os


def start_on_cpu() -> None:
    """One scene is too little work for a GPU, whose memory is better left to trainings."""
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
