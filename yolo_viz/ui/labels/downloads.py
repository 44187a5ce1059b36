"""A download that holds what the page says at the click."""

import base64
import secrets
from collections.abc import Callable

import streamlit as st

_SAVE = """
const saved = (window.yoloVizSaved ??= new Set());
export default function ({ data }) {
  if (saved.has(data.id)) return;
  saved.add(data.id);
  const bytes = Uint8Array.from(atob(data.content), (letter) => letter.charCodeAt(0));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: data.type }));
  link.download = data.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
"""


def download_button(label: str, make: Callable[[], bytes], name: str, media_type: str, key: str) -> None:
    """Streamlit's own is made before a field that is still being typed in reaches the server."""
    with st.container(width="content", gap=None):
        if st.button(label, icon=":material/download:", key=key):
            content = base64.b64encode(make()).decode()
            data = {"id": secrets.token_hex(8), "name": name, "type": media_type, "content": content}
            st.components.v2.component("save_file", js=_SAVE)(data=data, width=1, height=1)
