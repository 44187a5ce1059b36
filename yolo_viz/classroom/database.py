"""The one SQLite file that all servers with the same runs folder share."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from yolo_viz.errors import InputError

FILE_NAME = "classes.sqlite"

# The file's version is the number of these that it has been through. Add to the list; never change an entry.
_MIGRATIONS = [
    """
    CREATE TABLE classes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        code TEXT NOT NULL UNIQUE,    -- short, to be typed
        ticket TEXT NOT NULL UNIQUE,  -- too long to guess, for the link
        key_hash TEXT NOT NULL UNIQUE,
        visitor TEXT NOT NULL,        -- who started it, to bound their classes
        address TEXT NOT NULL,
        steered REAL NOT NULL,
        version INTEGER NOT NULL DEFAULT 1,  -- rises whenever students must hear of something
        ended INTEGER NOT NULL DEFAULT 0,
        follow INTEGER NOT NULL DEFAULT 1,
        lesson TEXT NOT NULL,
        step INTEGER NOT NULL,
        pushes INTEGER NOT NULL DEFAULT 0,
        pushed TEXT
    );
    CREATE TABLE students (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        class_id INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
        visitor TEXT,                 -- NULL while the name may be taken over from another device
        name TEXT NOT NULL,
        folded_name TEXT NOT NULL,
        stuck INTEGER NOT NULL DEFAULT 0,
        lesson TEXT,
        step INTEGER,
        UNIQUE (class_id, folded_name),
        UNIQUE (visitor, class_id)
    );
    CREATE TABLE boards (
        student_id INTEGER PRIMARY KEY REFERENCES students ON DELETE CASCADE,
        board TEXT NOT NULL
    );
    -- A step as the class met it, so that results outlast changes to the lesson's file.
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY,
        class_id INTEGER NOT NULL REFERENCES classes ON DELETE CASCADE,
        lesson TEXT NOT NULL,
        step INTEGER NOT NULL,
        edition TEXT NOT NULL,
        title TEXT NOT NULL,
        kind TEXT NOT NULL,
        revealed INTEGER NOT NULL DEFAULT 0,
        marking TEXT,                 -- a question's choices: [[text, is right], ...]
        UNIQUE (class_id, lesson, step, edition)
    );
    CREATE TABLE answers (
        step_id INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        student_id INTEGER NOT NULL REFERENCES students ON DELETE CASCADE,
        choice INTEGER,
        done INTEGER NOT NULL DEFAULT 0,
        boxes TEXT,                   -- [[x0, y0, x1, y1], ...] as shares of the picture
        PRIMARY KEY (step_id, student_id)
    );
    CREATE INDEX answers_of_student ON answers (student_id);
    CREATE TABLE guesses (visitor TEXT NOT NULL, address TEXT NOT NULL, at REAL NOT NULL);
    """
]


def connect(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    folder.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    db = sqlite3.connect(path, timeout=10, isolation_level=None)
    db.row_factory = sqlite3.Row
    try:
        with FileLock(folder / f"{FILE_NAME}.lock"):  # servers may start together
            _migrate(db)
    except BaseException:
        db.close()
        raise
    # NORMAL loses nothing when a server is killed, and does not wait for the disk at each answer.
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    return db


def _migrate(db: sqlite3.Connection) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(_MIGRATIONS):
        raise InputError(f"{FILE_NAME} has version {version}; upgrade yolo-viz to open it")
    db.execute("PRAGMA journal_mode = WAL")
    for number, script in enumerate(_MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Takes the write lock first, so that what is counted inside still holds when it is written."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def wipe_log(db: sqlite3.Connection) -> None:
    """Deleted rows would otherwise linger in the write-ahead log."""
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
