import pytest

from yolo_viz.runtime import launch


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the folder that the server was given for a lecturer's own lessons."""
    monkeypatch.setenv(launch.LESSONS_VARIABLE, str(tmp_path))

    def write(text, name="mine.yaml", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write
