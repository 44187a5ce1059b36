"""Submissions as teachers get them."""

import io
import json
import zipfile

import pytest

from yolo_viz import InputError, limits
from yolo_viz.checks.homework.submissions import read_submissions


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def folder_of(files, root):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def zip_of(files, root):
    return folder_of({"all.zip": zipped(files)}, root) / "all.zip"


def found(source, **options):
    submissions, _ = read_submissions(source, **options)
    return {
        (s.student, s.identifier): {str(path): code for path, code in s.files.items()} for s in submissions
    }


A, B = {"homework.py": b"a"}, {"homework.py": b"b"}
SUBMITTERS = b"submission_11:\n  :submitters:\n  - :name: Zoe Ng\n"
DOWNLOADS = {
    "by hand": (
        {
            "Zoë Ng.PY": b"a",
            "bo/homework.py": b"b",
            "cy.zip": zipped({"hw/homework.py": b"c", "__MACOSX/hw/._homework.py": b"", "../up.py": b""}),
            ".DS_Store": b"",
            "class list.csv": b"",
        },
        {("Zoë Ng", ""): {"Zoë Ng.py": b"a"}, ("bo", ""): B, ("cy", ""): {"hw/homework.py": b"c"}},
    ),
    "Canvas": (
        {
            "ngzoe_11_90001_homework.py": b"a",
            "ngzoe_11_90002_notes.pdf": b"",
            "ngzoe_LATE_12_90003_homework.py": b"b",
            "libo_late_13_90004_homework.py": b"b",
        },
        {("ngzoe", "11"): A, ("ngzoe", "12"): B, ("libo", "13"): B},
    ),
    "Moodle": (
        {
            "Zoe Ng_11_assignsubmission_file_/homework.py": b"a",
            "Bo Li_12_assignsubmission_file_homework.py": b"b",
        },
        {("Zoe Ng", "11"): A, ("Bo Li", "12"): B},
    ),
    "Blackboard": (
        {
            "HW 3_zng_attempt_2026-10-02-09-00-00_homework.py": b"a",
            "HW 3_zng_attempt_2026-10-01-09-00-00_homework.py": b"earlier",
            "HW 3_zng_attempt_2026-10-01-09-00-00.txt": b"",
        },
        {("zng", ""): A},
    ),
    "Brightspace": (
        {"11-500 - Zoe Ng - Oct 1, 2026 900 AM - homework.py": b"a", "index.html": b""},
        {("Zoe Ng", "11"): A},
    ),
    "Brightspace, with a folder for each attempt": (
        {
            "11-500 - Zoe Ng-Li - Sep 9, 2026 1159 PM/homework.py": b"earliest",
            "11-500 - Zoe Ng-Li - Oct 1, 2026 955 AM/homework.py": b"earlier",
            "11-500 - Zoe Ng-Li - Oct 1, 2026 1005 AM/final.py": b"a",
            "11-500 - Zoe Ng-Li - Oct 1, 2026 115 PM/notes.pdf": b"",
        },
        {("Zoe Ng-Li", "11"): {"final.py": b"a"}},
    ),
    "Gradescope": (
        {
            "assignment_5_export/submission_11/homework.py": b"a",
            "assignment_5_export/submission_metadata.yml": SUBMITTERS,
        },
        {("Zoe Ng", "11"): A},
    ),
    "a folder around all": (
        {"all/ada/homework.py": b"a", "all/bo/homework.py": b"b"},
        {("ada", ""): A, ("bo", ""): B},
    ),
    "one student": ({"ada/homework.py": b"a", "ada/util.py": b"u"}, {("ada", ""): A | {"util.py": b"u"}}),
}


@pytest.mark.parametrize("pack", [folder_of, zip_of])
@pytest.mark.parametrize("kind", DOWNLOADS)
def test_each_student_gets_their_own_files(kind, pack, tmp_path):
    files, expected = DOWNLOADS[kind]
    assert found(pack(files, tmp_path)) == expected


def test_a_single_submission_is_the_whole_folder(tmp_path):
    source = folder_of({"a.py": b"a", "b.py": b"b"}, tmp_path / "ada")
    assert found(source, single=True) == {("ada", ""): {"a.py": b"a", "b.py": b"b"}}


def test_a_notebook_gives_its_code(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": "Hi"},
        {"cell_type": "code", "source": ["%time 1\n", "x = 1"]},
    ]
    source = folder_of({"ada.ipynb": json.dumps({"cells": cells}).encode()}, tmp_path)
    assert found(source) == {("ada", ""): {"ada.py": b"pass  # %time 1\nx = 1"}}


def test_a_student_with_nothing_readable_is_listed_with_the_reason(tmp_path):
    large = zipped({"homework.py": b" " * (limits.SUBMISSION_CODE_BYTES + 1)})
    files = {"ada.zip": b"junk", "bo.pdf": b"", "cy.zip": large, "di.ipynb": b"[]", "notes.txt": b""}
    source = folder_of(files, tmp_path / "in")
    (source / "ed").mkdir()
    (source / "ed" / "homework.py").symlink_to(folder_of({"answers.py": b"secret"}, tmp_path) / "answers.py")
    submissions, left_out = read_submissions(source)
    reasons = ["cannot be read", "No .py", "The limit is", "not a Jupyter notebook", "No .py"]
    for submission, reason in zip(submissions, reasons, strict=True):
        assert not submission.files
        assert reason in submission.problems[0]
    assert left_out == ["notes.txt"]


def test_a_folder_with_no_submission_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no submission"):
        read_submissions(tmp_path)
    with pytest.raises(InputError, match="no such folder"):
        read_submissions(tmp_path / "absent")
