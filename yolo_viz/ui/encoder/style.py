"""Makes the controls, the verdict, a large picture and all eighteen maps fit a 1366x768 screen."""

import streamlit as st

_CSS = """
.st-key-encoder_page, .st-key-encoder_messages { gap: 0.5rem }
.st-key-encoder_page [data-testid="stAlertContainer"] { padding-block: 0.5rem }
[class*="st-key-encoder_upload"] [data-testid="stFileUploaderDropzone"] {
  padding: 0; height: auto; min-height: 0; border: 0; outline: 0; box-shadow: none; background: none
}
[class*="st-key-encoder_upload"] [data-testid="stFileUploaderDropzoneInstructions"] { display: none }
.st-key-encoder_set_up { column-gap: 2rem }
.st-key-encoder_page .yv-still { --left: 36% }
.st-key-encoder_lined .yv-left .yv-axis { display: none }
"""


def use_compact_style() -> None:
    st.html(f"<style>{_CSS}</style>")
