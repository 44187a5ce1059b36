"""YOLOv4-tiny: anchors, CIoU and the loss built on them."""

import streamlit as st

from yolo_viz.ui.board import show_main_board, show_overlap_board

show_main_board("v4")

st.subheader("From IoU to CIoU", anchor=False)
st.caption("Drag or resize either box. Each arrow shows where one loss pulls the predicted box's centre.")
show_overlap_board()
