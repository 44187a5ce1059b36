"""Panels, Plotly figures and reports."""
