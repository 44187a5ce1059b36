"""Small pieces that every page uses."""

import contextlib
import re
from collections.abc import Iterator

import streamlit as st

from yolo_viz.errors import InputError

# The second and third rules raise Streamlit's contrast to what WCAG asks of text.
_STYLE = """
[data-testid="stMainBlockContainer"] { padding: 3.75rem 1.25rem 2rem }
[data-testid="stCaptionContainer"] { opacity: 0.8 }
[data-testid="stBaseButton-primary"]:enabled { background: #1f62c9; border-color: #1f62c9; color: #fff }
"""


def plain(text: object) -> str:
    """Users' text, safe to put where Streamlit reads Markdown: labels, captions, alerts."""
    # Escaping alone is not enough: Streamlit finds links and :emoji: in the text after it is unescaped.
    unlinked = re.sub(r"(:(?=\S)|@|(?<=www)\.)", "\u2060\\1\u2060", str(text))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)


@contextlib.contextmanager
def input_errors_shown() -> Iterator[None]:
    """Show bad input as a message, and carry on with the page after the block."""
    try:
        yield
    except InputError as error:
        st.error(plain(error))


def use_whole_window() -> None:
    """Streamlit's margins would take a sixth of a projector's screen."""
    st.set_page_config(page_title="yolo-viz", layout="wide")
    st.html(f"<style>{_STYLE}</style>")
