"""The board: draw boxes and watch the loss answer."""

from yolo_viz.ui.board import show_main_board

show_main_board()
