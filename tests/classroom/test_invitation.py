import pytest

from yolo_viz.ui.classes import invitation


@pytest.mark.parametrize(
    ("page", "listens", "named", "link"),
    [
        ("https://a.example/course/lessons", "localhost", "localhost", "https://a.example/course/join/T"),
        ("http://localhost:8501/lessons", "0.0.0.0", "198.51.100.7", "http://198.51.100.7:8501/join/T"),
        ("http://127.0.0.1:8501/x/lessons", "0.0.0.0", "localhost", "http://192.0.2.1:8501/x/join/T"),
        ("http://localhost:8501/lessons", "localhost", "localhost", "http://localhost:8501/join/T"),
    ],
)
def test_the_link_works_on_the_rooms_network_or_says_that_it_cannot(monkeypatch, page, listens, named, link):
    options = {"server.address": listens, "browser.serverAddress": named}
    monkeypatch.setattr("streamlit.get_option", options.get)
    monkeypatch.setattr(invitation, "own_addresses", lambda: ["192.0.2.1"])
    made = invitation.invitation(page, "T")
    assert (made["link"], made["reachable"]) == (link, "localhost" not in link)
