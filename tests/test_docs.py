"""The examples in the README and docs/ run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.browser import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(
        r"^```(python|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch):
    """In order. A command that ends with `# exits N` must do so; any other must succeed."""
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plotly.graph_objects.Figure.show", lambda figure: figure.to_json())
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        for line in re.findall(r"^\$ yolo-viz (.*)", text, re.MULTILINE):
            command = [sys.executable, "-m", "yolo_viz", *shlex.split(line, comments=True)]
            result = subprocess.run(command, capture_output=True, text=True)
            expected = re.search(r"# exits (\d)", line)
            assert result.returncode == (int(expected[1]) if expected else 0), f"{line}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", page.read_text(encoding="utf-8"))  # Markdown shown as code is no link
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
