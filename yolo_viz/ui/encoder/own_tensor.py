"""Take the visitor's tensor and check it."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz.checks.encoder.diagnosis import Diagnosis, check_in_full
from yolo_viz.checks.encoder.fitting import fit_layouts
from yolo_viz.errors import InputError
from yolo_viz.io.arrays import parse_arrays
from yolo_viz.layouts.layout import Layout
from yolo_viz.layouts.reading import batch_size
from yolo_viz.scene.model import Scene
from yolo_viz.ui.encoder.computing import computed
from yolo_viz.ui.encoder.layouts import offer_layouts
from yolo_viz.ui.encoder.uploads import UPLOAD_MB, Upload, kept_upload
from yolo_viz.ui.encoder.verdicts import show_verdict
from yolo_viz.ui.widgets import input_errors_shown

_RECIPES = {
    "PyTorch": 'import numpy as np\nnp.save("target.npy", target.detach().cpu().float().numpy())',
    "TensorFlow": 'import numpy as np\nnp.save("target.npy", tf.cast(target, tf.float32).numpy())',
}


def pick_tensor() -> Upload | None:
    st.markdown("**Your tensor**", width="content")
    upload = kept_upload("encoder_tensor", "Your target tensor", ["npy", "npz"])
    with st.popover("How to save one"):
        st.markdown(
            f"Run your encoder on this scene's boxes, and upload a .npy or .npz of up to {UPLOAD_MB} MB."
        )
        for framework, recipe in _RECIPES.items():
            st.caption(framework)
            st.code(recipe, width=620)
    return upload


def check_upload(scene: Scene, upload: Upload, layout: Layout, bar: DeltaGenerator) -> Diagnosis | None:
    arrays = parse_arrays(*upload)
    if sum(array.nbytes for array in arrays.values()) > UPLOAD_MB * 2**20:
        raise InputError(f"{upload.name}: unpacks to more than {UPLOAD_MB} MB; save one image's target")
    if len(arrays) > 1:
        keys = bar.multiselect(
            "Arrays, joined in order",
            list(arrays),
            placeholder="Arrays: any that fit",
            key="encoder_arrays",
            persist_state="session",
            label_visibility="collapsed",
            width=220,
        )
        arrays = {key: arrays[key] for key in keys or arrays}
    index = None
    if (size := batch_size(arrays, layout, scene.grid, len(scene.classes))) > 1:
        bar.markdown("Batch index", width="content")
        index = bar.number_input(
            "Batch index",
            0,
            size - 1,
            key=f"encoder_batch_index_{size}",
            persist_state="session",
            label_visibility="collapsed",
            width=130,
        )
    asked = bar.toggle("Which layouts fit?", key="encoder_fit", persist_state="session")

    diagnosis, verdict = None, st.container()
    with input_errors_shown():
        job = partial(check_in_full, scene, arrays, layout.replace(batch_index=index), upload.name)
        diagnosis = computed(job, scene, len(layout.roles(len(scene.classes))), "Checking...")
        with verdict:
            show_verdict(diagnosis)
    if asked:
        channels = sum(array.size for array in arrays.values()) // scene.grid**2 // max(size, 1)
        search = partial(fit_layouts, scene, arrays, upload.name, index)
        offer_layouts(computed(search, scene, channels, "Trying layouts..."))
    return diagnosis
