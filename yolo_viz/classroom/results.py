"""A class's results as CSV: a row for each student, and columns for each step that anyone answered."""

import json
from sqlite3 import Connection, Row

from yolo_viz.classroom.lecturer import state_of
from yolo_viz.io.spreadsheets import csv_bytes


def results_csv(db: Connection, room: Row) -> bytes:
    steps = db.execute(
        "SELECT * FROM steps WHERE class_id = ? AND id IN (SELECT step_id FROM answers)"
        " ORDER BY lesson, step, id",
        (room["id"],),
    ).fetchall()
    header = ["name", "questions answered", "questions right", "tasks done"]
    for step in steps:
        title = f"{step['title']}, step {step['step'] + 1}"
        header += [title, f"{title}: choice"] if step["kind"] == "question" else [title]
    students = db.execute("SELECT * FROM students WHERE class_id = ? ORDER BY folded_name", (room["id"],))
    return csv_bytes([header, *(_row(db, student, steps) for student in students)])


def _row(db: Connection, student: Row, steps: list[Row]) -> list[str | int]:
    answers = {
        row["step_id"]: row
        for row in db.execute("SELECT * FROM answers WHERE student_id = ?", (student["id"],))
    }
    states, cells = [], []
    for step in steps:
        answer, marking = answers.get(step["id"]), json.loads(step["marking"] or "null")
        states.append(state_of(answer, marking) if answer else "")
        cells.append(states[-1])
        if step["kind"] == "question":
            cells.append(_choice(answer["choice"], marking) if answer else "")
    answered = sum(map(states.count, ("answered", "right", "wrong")))
    return [student["name"], answered, states.count("right"), states.count("done"), *cells]


def _choice(index: int, marking: list[tuple[str, bool]] | None) -> str:
    letter = chr(ord("A") + index)
    return f"{letter}: {marking[index][0]}" if marking else letter
