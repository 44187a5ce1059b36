"""Installed outside the checkout, `yolo-viz app` serves the whole app."""

import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.board.driver import BoardDriver
from tests.browser import ROOT, running_app


def built_wheel(folder):
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


@pytest.mark.slow
def test_the_wheel_depends_on_the_runtime_requirements_only(tmp_path):
    with zipfile.ZipFile(built_wheel(tmp_path)) as wheel:
        metadata = wheel.read(next(name for name in wheel.namelist() if name.endswith("METADATA"))).decode()
    assert "Requires-Dist: tensorflow>=" in metadata
    assert "Provides-Extra: gpu" in metadata
    assert "Requires-Dist: pytest" not in metadata


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_app_works(source, tmp_path, page):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    site, what = tmp_path / "site", built_wheel(tmp_path) if source == "wheel" else f"git+{ROOT.as_uri()}"
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
    ]
    subprocess.run([*install, site, what], check=True, capture_output=True)
    (site / "yolo_viz" / "_app" / "assets" / "scenes" / "09-only-installed.json").write_text("{}")
    script = next(site.glob("*/yolo-viz*"))
    with running_app(tmp_path, command=[script, "app"], env={"PYTHONPATH": os.fspath(site)}) as app:
        board = BoardDriver(page, f"{app.url}/lessons")  # a cold deep link
        expect(page.locator(".yv-card")).to_contain_text("7×7 grid")
        page.get_by_role("link", name="Loss").click()
        board.press("Prediction")
        board.choose("Source of the prediction", "trained model")
        board.keys("Escape")
        assert float(board.total) > 0
        expect(page.get_by_role("alert")).to_be_empty()
        board.press("Examples", "only installed")
