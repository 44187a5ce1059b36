"""What a student can do. A student is a visitor's cookie, so nobody can name another in a request."""

import json
import time
import unicodedata
from collections.abc import Sequence
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from yolo_viz.classroom import limits
from yolo_viz.classroom.database import transaction
from yolo_viz.classroom.lecturer import TICKET_LENGTH, Caller, NoClassError
from yolo_viz.classroom.steps import ClassStep, is_held, is_live, is_revealed, step_id
from yolo_viz.errors import InputError


class Seat(NamedTuple):
    room: Row
    student: Row


def class_with_code(db: Connection, caller: Caller, typed: str) -> Row:
    """By its short code, whose guesses are counted, or by the link's ticket, which cannot be guessed."""
    code = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed))).upper()
    room = db.execute("SELECT * FROM classes WHERE ? IN (code, ticket)", (code,)).fetchone()
    if len(code) != TICKET_LENGTH and not (room and _student(db, room, caller)):
        _count_guess(db, caller, is_right=bool(room))
    if not room:
        raise NoClassError("No class has this code. Check it against the lecturer's screen.")
    return room


def _count_guess(db: Connection, caller: Caller, is_right: bool) -> None:
    with transaction(db):
        db.execute("DELETE FROM guesses WHERE at < ?", (time.time() - limits.GUESS_SECONDS,))
        own, at_address = db.execute(
            "SELECT TOTAL(visitor = ?), TOTAL(address = ?) FROM guesses", caller
        ).fetchone()
        if own >= limits.GUESSES_EACH or at_address >= limits.GUESSES_EACH_ADDRESS:
            minutes = limits.GUESS_SECONDS // 60
            raise InputError(f"Too many wrong codes. Scan the QR code, or try again in {minutes} minutes.")
        if not is_right:
            db.execute("INSERT INTO guesses VALUES (?, ?, ?)", (*caller, time.time()))


def find_seat(db: Connection, caller: Caller, room: Row) -> Seat | None:
    student = _student(db, room, caller)
    return Seat(room, student) if student else None


def _student(db: Connection, room: Row, caller: Caller) -> Row | None:
    query = "SELECT * FROM students WHERE (visitor, class_id) = (?, ?)"
    return db.execute(query, (caller.visitor, room["id"])).fetchone()


def join(db: Connection, caller: Caller, room: Row, typed: str) -> None:
    """Joining again changes nothing, so that a request may be repeated."""
    name = " ".join("".join(filter(_is_shown, unicodedata.normalize("NFC", typed))).split())
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise InputError(f"Type a name or a number, of at most {limits.NAME_LENGTH} characters.")
    folded = unicodedata.normalize("NFKC", name).casefold()
    with transaction(db):
        if _student(db, room, caller):
            return
        _check_open(room)
        others = db.execute("SELECT id, visitor, folded_name FROM students WHERE class_id = ?", (room["id"],))
        by_name = {row["folded_name"]: row for row in others}
        if namesake := by_name.get(folded):
            if namesake["visitor"]:
                raise InputError(
                    "Someone in this class has that name, so add an initial. "
                    "If it is you, on another device, ask the lecturer to let you rejoin."
                )
            db.execute("UPDATE students SET visitor = ? WHERE id = ?", (caller.visitor, namesake["id"]))
        elif len(by_name) >= limits.STUDENTS:
            raise InputError(f"This class is full: it has {limits.STUDENTS} students.")
        else:
            db.execute(
                "INSERT INTO students (class_id, visitor, name, folded_name) VALUES (?, ?, ?, ?)",
                (room["id"], caller.visitor, name, folded),
            )


def _is_shown(character: str) -> bool:
    """Not a control or a change of direction. The joiners are part of Persian names and of emoji."""
    return character in " \t\u200c\u200d" or unicodedata.category(character) not in ("Cc", "Cf", "Cs")


def answer(db: Connection, seat: Seat, step: ClassStep, choice: int) -> None:
    """Only the first answer counts, and none after Reveal."""
    if not 0 <= choice < step.choices:
        raise InputError("That question has no such choice. Reload the page.")
    with transaction(db):
        _check_open(seat.room)
        if not is_revealed(db, seat.room["id"], step):
            db.execute(
                "INSERT OR IGNORE INTO answers (step_id, student_id, choice) VALUES (?, ?, ?)",
                (step_id(db, seat.room["id"], step), seat.student["id"], choice),
            )


def show_work(
    db: Connection, seat: Seat, step: ClassStep, board: str, boxes: Sequence[Sequence[float]], done: bool
) -> None:
    """Where the student is and what their board holds. A task that was done stays done."""
    student = seat.student["id"]
    with transaction(db):
        _check_open(seat.room)
        db.execute(
            "UPDATE students SET stuck = stuck AND NOT :done AND lesson IS :lesson AND step IS :step,"
            " lesson = :lesson, step = :step WHERE id = :id",
            {"done": done, "lesson": step.lesson, "step": step.step, "id": student},
        )
        db.execute("REPLACE INTO boards VALUES (?, ?)", (student, board))
        if step.kind == "task" and (boxes or done):
            db.execute(
                "INSERT INTO answers (step_id, student_id, done, boxes) VALUES (?, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET done = excluded.done, boxes = excluded.boxes"
                " WHERE excluded.done OR NOT done",
                (step_id(db, seat.room["id"], step), student, done, json.dumps(boxes[: limits.BOXES_SHOWN])),
            )


def set_stuck(db: Connection, seat: Seat, step: ClassStep, stuck: bool) -> None:
    _check_open(seat.room)
    db.execute(
        "UPDATE students SET (stuck, lesson, step) = (?, ?, ?) WHERE id = ?",
        (stuck, *step[:2], seat.student["id"]),
    )


def own_state(db: Connection, seat: Seat, pushes_seen: int) -> dict[str, Any]:
    """All that a student is told: where the class is, and their own answers."""
    room, student = seat
    is_new = room["pushed"] and room["pushes"] != pushes_seen
    return {name: room[name] for name in ("version", "lesson", "step", "follow", "ended", "pushes")} | {
        "live": is_live(room),
        "name": student["name"],
        "stuck": student["stuck"],
        "steps": own_steps(db, seat),
        "has_pushed": bool(room["pushed"]),
        "pushed": json.loads(room["pushed"]) if is_new else None,
    }


def own_steps(db: Connection, seat: Seat) -> list[dict[str, Any]]:
    """Each step that is revealed, or that this student has answered."""
    rows = db.execute(
        "SELECT lesson, step, edition, revealed, choice FROM steps LEFT JOIN answers"
        " ON step_id = id AND student_id = ? WHERE class_id = ? AND (revealed OR choice IS NOT NULL)",
        (seat.student["id"], seat.room["id"]),
    )
    return list(map(dict, rows))


def is_held_from(db: Connection, visitor: str, step: ClassStep) -> bool:
    """Whether the visitor's latest class has yet to reveal this step, however they came to ask for it."""
    room = db.execute(
        "SELECT classes.* FROM students JOIN classes ON classes.id = class_id"
        " WHERE students.visitor = ? AND NOT ended ORDER BY steered DESC",
        (visitor,),
    ).fetchone()
    return bool(room) and is_held(db, room, step)


def _check_open(room: Row) -> None:
    if room["ended"]:
        raise InputError("This class has ended.")
