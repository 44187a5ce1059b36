"""Small tables as HTML. Streamlit's own would import pandas, which costs the server 100 MB."""

import html
from collections.abc import Iterable, Sequence

import streamlit as st


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], kind: str) -> None:
    """`kind` is its class in style.css."""

    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in rows)
    st.html(
        f'<table class="train-table {kind}"><thead>{row("th", header)}</thead><tbody>{body}</tbody></table>'
    )
