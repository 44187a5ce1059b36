"""`predict`, with the run that the first release stored."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from yolo_viz import Detector, InputError, Run, predict
from yolo_viz.cli.main import cli
from yolo_viz.io.pictures import from_data_url
from yolo_viz.training.detector_file import packed_detector

pytestmark = pytest.mark.slow
STORED = Run(Path(__file__).parent / "stored_run_v1")


@pytest.fixture
def download(tmp_path):
    (tmp_path / "run-1-detector.zip").write_bytes(packed_detector(STORED))
    return tmp_path / "run-1-detector.zip"


def rewritten(archive, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return buffer.getvalue()


def test_a_download_predicts_on_a_folder_as_its_run_does(download, tmp_path):
    photos = tmp_path / "photos"
    (photos / "more").mkdir(parents=True)
    from_data_url(STORED.examples()[0].picture).save(photos / "a.PNG")
    Image.new("RGB", (30, 20)).save(photos / "more" / "b.jpg")
    for name in ("notes.txt", "._a.png", "broken.png"):
        (photos / name).write_text("no picture")
    result = CliRunner().invoke(cli, ["predict", str(download), str(photos), "--json"])
    lines = list(map(json.loads, result.stdout.splitlines()))
    assert lines == predict(STORED, [photos / "a.PNG", photos / "more"])
    assert lines[0]["boxes"][0]["class"] == "triangle"
    assert (result.exit_code, result.stderr.count("error"), "broken.png" in result.stderr) == (2, 1, True)


def test_what_is_no_detector_is_named(download, tmp_path):
    with pytest.raises(InputError, match=r'plain Keras model.*Download > "Detector"'):
        Detector(STORED.model_file)
    with pytest.raises(InputError, match="No such file"):
        Detector(tmp_path / "absent.zip")
    whole = download.read_bytes()
    download.write_bytes(whole[:5000])
    with pytest.raises(InputError, match="is damaged"):
        Detector(download)
    download.write_bytes(rewritten(whole, "plan.json", lambda text: text.replace(b'"grid": 7', b'"grid": 5')))
    with pytest.raises(InputError, match="from different runs"):
        Detector(download)
    run = Run(shutil.copytree(STORED.folder, tmp_path / "run"))
    run.model_file.write_bytes(run.model_file.read_bytes()[:1000])
    with pytest.raises(InputError, match="is damaged"):
        Detector(run)


@pytest.mark.parametrize(
    ("old", "new"), [(b'"LeakyReLU"', b'"Lambda"'), (b'"keras.initializers"', b'"tabnanny"')]
)
def test_a_model_that_names_anything_but_plain_layers_is_never_built(download, monkeypatch, old, new):
    def renamed(model):
        return rewritten(model, "config.json", lambda config: config.replace(old, new))

    download.write_bytes(rewritten(download.read_bytes(), "model.keras", renamed))
    monkeypatch.setattr("keras.saving.load_model", lambda *_, **__: pytest.fail("it was loaded"))
    with pytest.raises(InputError, match=new.decode().strip('"')):
        Detector(download)
