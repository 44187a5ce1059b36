"""Take the visitor's tensor and check it."""

import hashlib
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from yolo_viz.checks.encoder.diagnosis import Diagnosis, check_in_full, check_our_own
from yolo_viz.checks.encoder.fitting import fit_layouts
from yolo_viz.errors import InputError
from yolo_viz.io.arrays import parse_arrays
from yolo_viz.layouts.layout import Layout
from yolo_viz.layouts.reading import batch_size
from yolo_viz.layouts.scales import strided_batches
from yolo_viz.scene.model import Scene
from yolo_viz.ui.encoder.computing import computed
from yolo_viz.ui.encoder.layouts import offer_layouts
from yolo_viz.ui.encoder.scenes import Picked, offer_scene
from yolo_viz.ui.encoder.uploads import UPLOAD_MB, Upload, kept_upload
from yolo_viz.ui.encoder.verdicts import show_verdict
from yolo_viz.ui.widgets import input_errors_shown

_LAYOUTS_TRIED = 8  # roughly how much more work it is to try them all
_RECIPES = {
    "PyTorch": 'import numpy as np\nnp.save("target.npy", target.detach().cpu().float().numpy())',
    "TensorFlow": 'import numpy as np\nnp.save("target.npy", tf.cast(target, tf.float32).numpy())',
    "Several scales": 'np.savez("target.npz", *targets)',
}


def pick_tensor() -> Upload | None:
    upload = kept_upload("encoder_tensor", "Your target tensor", ["npy", "npz"])
    with st.popover("How to save one"):
        st.markdown(
            f"Run your encoder on this scene's boxes, and upload a .npy or .npz of up to {UPLOAD_MB} MB."
        )
        for framework, recipe in _RECIPES.items():
            st.caption(framework)
            st.code(recipe, width=620)
    return upload


def check_upload(
    picked: Picked, upload: Upload | None, layout: Layout, bar: DeltaGenerator
) -> Diagnosis | None:
    scene = picked.scene
    if upload is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("This is the right tensor. Run your encoder on the scene and upload yours, to compare.")
            offer_scene(scene, "Download the scene", "encoder_scene_to_encode")
        return computed(partial(check_our_own, scene, layout), scene, layout, "Encoding...")
    arrays = parse_arrays(*upload)
    if sum(array.nbytes for array in arrays.values()) > UPLOAD_MB * 2**20:
        raise InputError(f"{upload.name}: unpacks to more than {UPLOAD_MB} MB; save one image's target")
    if len(arrays) > 1:
        keys = bar.multiselect(
            "Arrays, joined in order",
            list(arrays),
            placeholder="Arrays: any that fit",
            key=f"encoder_arrays/{hashlib.sha256(repr(list(arrays)).encode()).hexdigest()[:16]}",
            persist_state="session",
            label_visibility="collapsed",
            width=220,
        )
        arrays = {key: arrays[key] for key in keys or arrays}
    index = None
    if (size := _batch_size(arrays, layout, scene)) > 1:
        bar.markdown("Batch index", width="content")
        index = bar.number_input(
            "Batch index",
            0,
            size - 1,
            key=f"encoder_batch_index/{size}",
            persist_state="session",
            label_visibility="collapsed",
            width=130,
        )
    asked = bar.toggle("Which layouts fit?", key="encoder_fit", persist_state="session")

    values = sum(array.size for array in arrays.values()) // max(size, 1) // _LAYOUTS_TRIED
    diagnosis, verdict = None, st.container()
    with input_errors_shown():
        meant = layout.replace(batch_index=index, any_class_order=not picked.is_numbered)
        diagnosis = computed(
            partial(check_in_full, scene, arrays, meant, upload.name), scene, meant, "Checking...", values
        )
        with verdict:
            show_verdict(diagnosis)
            if not picked.is_numbered:
                st.caption(
                    "This set does not fix a number for each class, so any order passes. "
                    "To check yours, type the names under Grid and classes."
                )
    if asked:
        search = partial(fit_layouts, scene, arrays, upload.name, index)
        offer_layouts(computed(search, scene, layout, "Trying layouts...", values * _LAYOUTS_TRIED))
    return diagnosis


def _batch_size(arrays: dict[str, np.ndarray], layout: Layout, scene: Scene) -> int:
    if not layout.strides:
        return batch_size(arrays, layout, scene.grid, len(scene.classes))
    found = strided_batches(arrays, layout, (scene.width, scene.height), len(scene.classes))
    return len(found[1][0]) if found else 1
