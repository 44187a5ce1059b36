"""The board, opened on YOLOv4-tiny, above the IoU losses. Links lead here; the menu does not."""

import streamlit as st

from yolo_viz.ui.board import show_main_board, show_overlap_board

show_main_board("v4")

st.subheader("From IoU to CIoU", anchor=False)
st.caption(
    "Drag or resize either box. Each map shows one loss for every place that the predicted box could be, "
    "and its arrow where that loss pulls the box now. The arrows on the picture are CIoU's."
)
show_overlap_board()
