"""Panels, colours and Plotly figures. Free of TensorFlow."""
