"""What the holder of a class's private key can do."""

import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from yolo_viz.classroom import limits
from yolo_viz.classroom.database import transaction, wipe_log
from yolo_viz.classroom.steps import ClassStep, find_step, histogram, step_id
from yolo_viz.errors import InputError

CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # none that is mistaken for another from the back row
CODE_LENGTH, TICKET_LENGTH = 6, 14


class Caller(NamedTuple):
    visitor: str
    address: str


class NoClassError(InputError):
    """The class is gone, or the caller has no place in it."""


def start(db: Connection, caller: Caller, step: ClassStep) -> str:
    """A new class. Returns its private key, of which only a hash is kept."""
    forget_expired(db)
    key = secrets.token_hex(16)
    with transaction(db):
        in_all, own, at_address = db.execute(
            "SELECT COUNT(*), TOTAL(visitor = ?), TOTAL(address = ?) FROM classes", caller
        ).fetchone()
        if own >= limits.CLASSES_EACH:
            raise InputError(f"This browser has started {limits.CLASSES_EACH} classes. Delete one first.")
        if in_all >= limits.CLASSES or at_address >= limits.CLASSES_EACH_ADDRESS:
            raise InputError("This server keeps no more classes now. Delete one, or ask whoever runs it.")
        code = _letters(CODE_LENGTH)
        while db.execute("SELECT 1 FROM classes WHERE code = ?", (code,)).fetchone():
            code = _letters(CODE_LENGTH)
        db.execute(
            "INSERT INTO classes (code, ticket, key_hash, visitor, address, steered, lesson, step)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                code,
                code + _letters(TICKET_LENGTH - CODE_LENGTH),
                _hashed(key),
                *caller,
                time.time(),
                *step[:2],
            ),
        )
    return key


def class_of(db: Connection, key: str) -> Row:
    if room := db.execute("SELECT * FROM classes WHERE key_hash = ?", (_hashed(key),)).fetchone():
        return room
    raise NoClassError("No class has this private address. It may have been deleted.")


def version_of(db: Connection, class_id: int) -> int | None:
    row = db.execute("SELECT version FROM classes WHERE id = ?", (class_id,)).fetchone()
    return row and row["version"]


def go_to(db: Connection, room: Row, step: ClassStep) -> None:
    if (room["lesson"], room["step"]) != step[:2]:
        _announce(db, room, lesson=step.lesson, step=step.step, pushed=None)


def set_pace(db: Connection, room: Row, follow: bool) -> None:
    _announce(db, room, follow=follow)


def push(db: Connection, room: Row, step: ClassStep, board: str) -> None:
    _announce(db, room, lesson=step.lesson, step=step.step, pushed=board, pushes=room["pushes"] + 1)


def reveal(db: Connection, room: Row, step: ClassStep) -> None:
    with transaction(db):
        db.execute("UPDATE steps SET revealed = 1 WHERE id = ?", (step_id(db, room["id"], step),))
        _announce(db, room)


def end(db: Connection, room: Row) -> None:
    """The answers stay. The boards were only for helping, and go."""
    with transaction(db):
        _announce(db, room, ended=True, pushed=None)
        students = "SELECT id FROM students WHERE class_id = ?"
        db.execute(f"DELETE FROM boards WHERE student_id IN ({students})", (room["id"],))


def delete(db: Connection, room: Row) -> None:
    db.execute("DELETE FROM classes WHERE id = ?", (room["id"],))
    wipe_log(db)


def forget_expired(db: Connection) -> None:
    now = time.time()
    db.execute("DELETE FROM guesses WHERE at < ?", (now - limits.GUESS_SECONDS,))
    expired = db.execute(
        "DELETE FROM classes WHERE steered < ?"
        " OR (steered < ? AND id NOT IN (SELECT class_id FROM students))",
        (now - limits.KEPT_SECONDS, now - limits.EMPTY_KEPT_SECONDS),
    )
    if expired.rowcount:
        wipe_log(db)


def board_of(db: Connection, room: Row, student: int) -> dict[str, Any]:
    row = db.execute(
        "SELECT board FROM boards JOIN students ON id = student_id WHERE (id, class_id) = (?, ?)",
        (student, room["id"]),
    ).fetchone()
    if not row:
        raise InputError(
            "That student's board is not kept: they have not opened one, or the class has ended."
        )
    return json.loads(row["board"])


def remove_student(db: Connection, room: Row, student: int) -> None:
    with transaction(db):
        db.execute("DELETE FROM students WHERE (id, class_id) = (?, ?)", (student, room["id"]))
        _announce(db, room)


def let_rejoin(db: Connection, room: Row, student: int) -> None:
    """For one who has changed device: whoever next joins under their name carries on with their answers."""
    with transaction(db):
        db.execute("UPDATE students SET visitor = NULL WHERE (id, class_id) = (?, ?)", (student, room["id"]))
        _announce(db, room)


def overview(db: Connection, room: Row, lesson: Sequence[ClassStep], index: int) -> dict[str, Any]:
    """Every student on each step of the lesson. It may be projected, so it has no choice before Reveal."""
    students = {
        row["id"]: dict(row) | {"states": [""] * len(lesson)}
        for row in db.execute(
            "SELECT id, name, stuck, lesson, step FROM students WHERE class_id = ? ORDER BY id", (room["id"],)
        )
    }
    if index >= len(lesson):
        raise InputError("This server does not have that lesson step. Reload the page.")
    boxes = []
    for column, one in enumerate(lesson):
        if not (row := find_step(db, room["id"], one)):
            continue
        marking = json.loads(row["marking"]) if row["revealed"] and row["marking"] else None
        for answer in db.execute("SELECT * FROM answers WHERE step_id = ?", (row["id"],)):
            if answer["student_id"] in students:  # or they joined a moment ago, through another server
                students[answer["student_id"]]["states"][column] = state_of(answer, marking)
            if column == index and answer["boxes"]:
                boxes += [[*box, answer["done"]] for box in json.loads(answer["boxes"])]
    finished = {"answered", "right", "wrong", "done"}
    return {name: room[name] for name in ("code", "ticket", "lesson", "step", "follow", "ended")} | {
        "students": list(students.values()),
        "answered": sum(student["states"][index] in finished for student in students.values()),
        "histogram": histogram(db, room["id"], lesson[index]),
        "boxes": boxes,
        "kept_until": room["steered"] + (limits.KEPT_SECONDS if students else limits.EMPTY_KEPT_SECONDS),
    }


def state_of(answer: Row, marking: Sequence[tuple[str, bool]] | None) -> str:
    if answer["choice"] is None:
        return "done" if answer["done"] else "started"
    return "answered" if not marking else "right" if marking[answer["choice"]][1] else "wrong"


def _announce(db: Connection, room: Row, **changes: Any) -> None:
    if room["ended"]:
        return
    fields = changes | {"steered": time.time()}
    columns = ", ".join(f"{name} = :{name}" for name in fields)
    db.execute(
        f"UPDATE classes SET {columns}, version = version + 1 WHERE id = :id", fields | {"id": room["id"]}
    )


def _letters(count: int) -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(count))


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
