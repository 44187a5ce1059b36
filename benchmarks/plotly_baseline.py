"""The usual Streamlit build, tuned as the app is: ten `st.plotly_chart` heatmaps in a fragment.

It asks the same worker for the same maps, so only the transport and the drawing differ.
"""

import json

import plotly.graph_objects as go
import streamlit as st

from yolo_viz import example_scene
from yolo_viz.ui import worker
from yolo_viz.ui.widgets import use_whole_window


@st.fragment
def maps() -> None:
    st.session_state["edits"] = edits = st.session_state.get("edits", 0) + st.button("Edit")
    scene = example_scene()
    scene = scene.replace(
        boxes=[*scene.boxes, {"xyxy": [10, 10, 60 + 67 * (edits % 5), 90 + 61 * (edits % 3)]}]
    )
    body = json.dumps({"scene": scene.to_fields()}).encode()
    frame = json.loads(worker.call("yolo_viz.worker.actions:answer", "frame", body))
    panels = [panel for row in frame["rows"] for panel in row["items"]]
    for column, panel in zip([*st.columns(5), *st.columns(5)], panels, strict=True):
        values = [[value for cell in row for value in cell] for row in panel["values"]]
        layout = {"title": f"{panel['title']} {edits}", "height": 240, "margin": dict.fromkeys("lrbt", 24)}
        column.plotly_chart(go.Figure(go.Heatmap(z=values), layout), key=panel["name"])


use_whole_window()
maps()
