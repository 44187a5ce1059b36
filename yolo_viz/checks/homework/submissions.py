"""Find each student's code in a folder or a zip, as it comes from a learning platform or from e-mail."""

import contextlib
import functools
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import yaml

from yolo_viz import limits
from yolo_viz.checks.homework.assignment import POINTS
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import parse_json

# How platforms name a student's file or folder in a download.
_PLATFORM_NAMES = (
    r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",  # Moodle
    r".+?_(?P<name>[^_]+)_attempt_(?P<time>\d{4}(-\d\d){5})(_|(?=\.txt$))(?P<file>.*)",  # Blackboard
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}[^-]*?)( - |$)(?P<file>.*)",  # Brightspace
    r"(?P<name>[^_]+)_(?i:late_)?(?P<id>\d+)_\d{4,}_(?P<file>.+)",  # Canvas
)
_GRADESCOPE_NAMES = "submission_metadata.yml"
_CODE = (".py", ".ipynb")
_NO_SUBMISSION = re.compile(r"[^/]*\.(txt|csv|xlsx|html|yml|md|json|db|ini|npz)|selftest\.py", re.I)
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|venv|site-packages")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, ValueError)


@dataclass
class Submission:
    student: str
    identifier: str = ""  # the platform's number, which tells namesakes apart
    files: dict[PurePosixPath, bytes] = field(default_factory=dict)  # Python source
    problems: list[str] = field(default_factory=list)


class _Entry(NamedTuple):
    path: PurePosixPath
    open: Callable[[], IO[bytes]]
    attempt: str = ""  # when it was handed in, if the platform keeps every attempt


def read_submissions(source: Path, single: bool = False) -> tuple[list[Submission], list[str]]:
    """Each file, folder or zip in `source` is a student's. With `single`, all of `source` is one's.

    Also gives the loose files that were taken for nobody's, such as a class list.
    """
    if not source.exists():
        raise InputError(f"{source}: no such folder or file")
    is_file = source.is_file() and (single or source.suffix.lower() != ".zip")
    try:
        if is_file:
            entries = [_Entry(PurePosixPath(source.name), _opener(source))]
        else:
            entries = list(_in_folder(source) if source.is_dir() else _in_zip(source))
    except (OSError, *_ZIP_ERRORS) as error:
        raise InputError(f"{source}: cannot be read ({error})") from None

    groups: dict[tuple[str, str], list[_Entry]] = {}
    left_out = []
    entries.sort(key=lambda entry: entry.path)
    if single:
        groups[source.resolve().stem, ""] = entries
    else:
        entries = _without_wrapping(entries)
        names = _gradescope_names(entries)
        for entry in entries:
            if _NO_SUBMISSION.fullmatch(str(entry.path)) and not _platform_name(entry.path.name):
                left_out.append(entry.path.name)
            else:
                student, path, attempt = _owner(entry.path)
                own = entry._replace(path=path, attempt=attempt)
                groups.setdefault(names.get(student[0], student), []).append(own)
        if source.is_dir():  # a student whose folder is empty still gets a row
            for folder in source.iterdir():
                if folder.is_dir() and not _CLUTTER.fullmatch(folder.name) and not any(_in_folder(folder)):
                    groups.setdefault(_owner(PurePosixPath(folder.name, "_"))[0], [])
    if not any(groups.values()):
        raise InputError(f"{source}: holds no submission; give each student a .py file, a folder or a zip")
    if len(groups) > limits.SUBMISSIONS:
        raise InputError(f"{source}: holds {len(groups):,} submissions; the limit is {limits.SUBMISSIONS:,}")
    students = sorted(groups, key=lambda student: student[0].casefold())
    return [_submission(*student, groups[student]) for student in students], left_out


def _in_folder(root: Path, inside: tuple[str, ...] = ()) -> Iterator[_Entry]:
    """Links are not followed: one in a student's archive could lead to a file of the teacher's."""
    for path in sorted(root.joinpath(*inside).iterdir()):
        if path.is_symlink() or _CLUTTER.fullmatch(path.name):
            continue
        if path.is_file():
            yield _Entry(PurePosixPath(*inside, path.name), _opener(path))
        elif path.is_dir() and len(inside) < limits.SUBMISSION_DEPTH:
            yield from _in_folder(root, (*inside, path.name))


def _opener(path: Path) -> Callable[[], IO[bytes]]:
    return lambda: path.open("rb")


def _in_zip(file: Path | IO[bytes]) -> Iterator[_Entry]:
    archive = zipfile.ZipFile(file)
    for member in archive.infolist():
        parts = [part for part in re.split(r"[/\\:]", member.filename) if part not in ("", ".")]
        is_clutter = any(map(_CLUTTER.fullmatch, parts))  # and so is a path through `..`
        if 0 < len(parts) <= limits.SUBMISSION_DEPTH and not member.is_dir() and not is_clutter:
            yield _Entry(PurePosixPath(*parts), functools.partial(archive.open, member))


def _without_wrapping(entries: list[_Entry]) -> list[_Entry]:
    """An export has one folder around everything. One student's folder has the handout's file in it."""
    if len({entry.path.parts[0] for entry in entries}) != 1 or len(entries[0].path.parts) == 1:
        return entries
    inner = [entry._replace(path=PurePosixPath(*entry.path.parts[1:])) for entry in entries]
    tops = {entry.path.parts[0] for entry in inner if entry.path.suffix.lower() in (*_CODE, ".zip")}
    is_one_student = len(tops) < 2 or any(
        top.lower().startswith(("homework", "selftest", *POINTS)) for top in tops
    )
    is_export = any(entry.path.name == _GRADESCOPE_NAMES for entry in inner)
    return inner if is_export or not (is_one_student or _platform_name(entries[0].path.parts[0])) else entries


def _gradescope_names(entries: list[_Entry]) -> dict[str, tuple[str, str]]:
    """Gradescope numbers the folders of an export, and lists who handed each in."""
    for entry in entries:
        if str(entry.path) == _GRADESCOPE_NAMES:
            try:
                with entry.open() as file:
                    listed = yaml.load(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
                return {
                    folder: (
                        " and ".join(person[":name"] for person in about[":submitters"]) or folder,
                        folder.removeprefix("submission_"),
                    )
                    for folder, about in listed.items()
                }
            except yaml.YAMLError, AttributeError, LookupError, TypeError:
                raise InputError(f"{entry.path}: is not Gradescope's list of submitters; remove it") from None
    return {}


def _platform_name(name: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, name) for pattern in _PLATFORM_NAMES)), None)


def _owner(path: PurePosixPath) -> tuple[tuple[str, str], PurePosixPath, str]:
    """The student's name and number, the file's path in their submission, and the attempt's time."""
    top, *rest = path.parts
    if named := _platform_name(top):
        student = named["name"], named.groupdict().get("id", "")
        inside = PurePosixPath(*rest or [named["file"].lstrip(".") or top])
        return student, inside, named.groupdict().get("time", "")
    return ((top, ""), PurePosixPath(*rest), "") if rest else ((path.stem, ""), path, "")


def _in_time_order(attempt: str) -> str:
    """Blackboard's times sort as they are. Brightspace's are like `Oct 1, 2026 105 PM`, with no colon."""
    with contextlib.suppress(ValueError):
        with_colon = re.sub(r"(\d)(\d\d [AP]M)", r"\1:\2", attempt)
        return datetime.strptime(with_colon, "%b %d, %Y %I:%M %p").isoformat()
    return attempt


def _submission(student: str, identifier: str, entries: list[_Entry]) -> Submission:
    submission = Submission(student.encode(errors="replace").decode(), identifier)
    attempts = {entry.attempt for entry in entries if entry.path.suffix.lower() in (*_CODE, ".zip")}
    if len(attempts) > 1:
        last = max(attempts, key=_in_time_order)
        entries = [entry for entry in entries if entry.attempt == last]
        submission.problems.append(f"Of {len(attempts)} attempts, that of {last} was marked.")
    for entry in entries:
        try:
            for code in _code_in(entry):
                source = _read(code, limits.SUBMISSION_BYTES)
                if code.path.suffix.lower() == ".ipynb":
                    submission.files.setdefault(
                        code.path.with_suffix(".py"), _notebook_code(source, code.path)
                    )
                else:
                    submission.files[code.path.with_suffix(".py")] = source
                size = sum(map(len, submission.files.values()))
                if len(submission.files) > limits.SUBMISSION_FILES or size > limits.SUBMISSION_CODE_BYTES:
                    problem = (
                        f"The limit is {limits.SUBMISSION_FILES} Python files, "
                        f"and {limits.SUBMISSION_CODE_BYTES // 2**20} MB of code."
                    )
                    return Submission(submission.student, identifier, problems=[problem])
        except InputError as error:
            submission.problems.append(str(error))
        except (OSError, *_ZIP_ERRORS) as error:
            submission.problems.append(f"{entry.path}: cannot be read ({error})")
    if not submission.files and not submission.problems:
        submission.problems.append("No .py or .ipynb file was handed in, by itself or in a zip.")
    return submission


def _code_in(entry: _Entry) -> list[_Entry]:
    entries = [entry]
    if entry.path.suffix.lower() == ".zip":
        entries = list(_in_zip(io.BytesIO(_read(entry, limits.SUBMISSION_BYTES))))
    return [entry for entry in entries if entry.path.suffix.lower() in _CODE]


def _read(entry: _Entry, limit: int) -> bytes:
    with entry.open() as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{entry.path}: larger than the limit of {limit // 2**20} MB")
    return data


def _notebook_code(data: bytes, path: PurePosixPath) -> bytes:
    """A notebook's code cells, with IPython's own commands commented out."""
    try:
        cells = [cell for cell in parse_json(data, str(path))["cells"] if cell["cell_type"] == "code"]
        code = "\n".join("".join(cell["source"]) for cell in cells)
    except LookupError, TypeError:
        raise InputError(f"{path}: is not a Jupyter notebook") from None
    return re.sub(r"(?m)^([ \t]*)(?=%%?[a-z]|![a-z])", r"\1pass  # ", code).encode(errors="replace")
