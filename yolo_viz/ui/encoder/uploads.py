"""Small uploads that outlast a page switch or a reload, within a bound on all visitors' together."""

import secrets
import threading
from typing import NamedTuple

import streamlit as st
from cachetools import TTLCache

from yolo_viz.ui.upload_memory import release_uploaded_files
from yolo_viz.ui.widgets import plain

UPLOAD_MB = 8
_ALL_MB = 128
_KEPT_SECONDS = 4 * 3600


class Upload(NamedTuple):
    data: bytes
    name: str


_uploads: TTLCache[str, Upload] = TTLCache(
    _ALL_MB * 2**20, _KEPT_SECONDS, getsizeof=lambda upload: len(upload.data) + 1000
)
_lock = threading.Lock()


def kept_upload(key: str, label: str, types: list[str]) -> Upload | None:
    """A file picker, and the last file given to it. A button with the file's name takes that away."""
    token = st.session_state.setdefault(key, secrets.token_hex(16))
    with _lock:
        upload = _uploads.get(token)
    st.file_uploader(
        label,
        types,
        key=f"encoder_upload_{token}",
        max_upload_size=UPLOAD_MB,
        on_change=_replace,
        args=(key,),
        label_visibility="collapsed",
        width=100,
    )
    if upload:
        name = plain(upload.name[-30:])
        st.button(name, f"{key}_remove", "Remove this file", _replace, (key,), icon=":material/close:")
    return upload


def _replace(key: str) -> None:
    """Keep what the picker holds, if anything, under a new token, which also empties the picker."""
    old, new = st.session_state[key], secrets.token_hex(16)
    file = st.session_state.get(f"encoder_upload_{old}")
    is_inherited = f"{key}_replaced" not in st.session_state  # then another tab may still be showing it
    st.session_state.update({key: new, f"{key}_replaced": True})
    with _lock:
        if not is_inherited:
            _uploads.pop(old, None)
        if file:
            _uploads[new] = Upload(file.getvalue()[: UPLOAD_MB * 2**20], file.name)
    release_uploaded_files([file] if file else [])
