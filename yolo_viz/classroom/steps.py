"""A lesson's step, as one class met it."""

import json
import time
from collections.abc import Sequence
from sqlite3 import Connection, Row
from typing import NamedTuple

from yolo_viz.classroom import limits


class ClassStep(NamedTuple):
    lesson: str
    step: int
    edition: str  # changes when earlier answers would no longer fit
    title: str  # of the lesson
    kind: str  # question, task or text
    choices: int


def find_step(db: Connection, class_id: int, step: ClassStep) -> Row | None:
    return db.execute(
        "SELECT * FROM steps WHERE (class_id, lesson, step, edition) = (?, ?, ?, ?)", (class_id, *step[:3])
    ).fetchone()


def step_id(db: Connection, class_id: int, step: ClassStep) -> int:
    """Of the step's row, which is added if need be. Call it in a transaction."""
    if row := find_step(db, class_id, step):
        return row["id"]
    columns = "class_id, lesson, step, edition, title, kind"
    added = db.execute(f"INSERT INTO steps ({columns}) VALUES (?, ?, ?, ?, ?, ?)", (class_id, *step[:5]))
    return added.lastrowid or 0


def is_revealed(db: Connection, class_id: int, step: ClassStep) -> bool:
    row = find_step(db, class_id, step)
    return bool(row and row["revealed"])


def is_live(room: Row) -> bool:
    """A class that was never ended must not hold its students at home that evening."""
    return not room["ended"] and room["steered"] > time.time() - limits.LIVE_SECONDS


def is_held(db: Connection, room: Row, step: ClassStep) -> bool:
    """Whether this is the question being asked. Others stay open to a student who has left the class."""
    is_asked = (room["lesson"], room["step"]) == step[:2]
    return step.kind == "question" and is_asked and is_live(room) and not is_revealed(db, room["id"], step)


def histogram(db: Connection, class_id: int, step: ClassStep) -> list[int] | None:
    """How many made each choice. None until Reveal."""
    row = find_step(db, class_id, step)
    if not row or not row["revealed"]:
        return None
    counted = db.execute(
        "SELECT choice, COUNT(*) FROM answers WHERE step_id = ? GROUP BY choice", (row["id"],)
    )
    counts = dict(counted.fetchall())
    return [counts.get(choice, 0) for choice in range(step.choices)]


def unmarked_questions(db: Connection, class_id: int) -> list[Row]:
    return db.execute(
        "SELECT * FROM steps WHERE class_id = ? AND kind = 'question' AND marking IS NULL", (class_id,)
    ).fetchall()


def mark_question(db: Connection, row_id: int, choices: Sequence[tuple[str, bool]]) -> None:
    db.execute("UPDATE steps SET marking = ? WHERE id = ?", (json.dumps(choices), row_id))
