"""A class's rules, with no server."""

import csv
import io
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from yolo_viz.classroom import database, lecturer, limits, steps, students
from yolo_viz.classroom.lecturer import Caller, NoClassError
from yolo_viz.classroom.results import results_csv
from yolo_viz.classroom.steps import ClassStep
from yolo_viz.errors import InputError

TEXT, QUESTION, TASK = LESSON = [
    ClassStep("grid", index, "first", "The grid", kind, choices)
    for index, (kind, choices) in enumerate([("text", 0), ("question", 3), ("task", 0)])
]
MARKING = [("one", False), ("=two", True), ("three", False)]


def caller(name, address="campus"):
    return Caller(f"browser of {name}", address)


class Class:
    def __init__(self, db):
        self.db, self.key = db, lecturer.start(db, caller("the lecturer"), TEXT)

    @property
    def room(self):
        return lecturer.class_of(self.db, self.key)

    def seat(self, name, typed=None):
        students.join(self.db, caller(name), self.room, typed or name)
        return students.find_seat(self.db, caller(name), self.room)

    def overview(self, step):
        for row in steps.unmarked_questions(self.db, self.room["id"]):
            steps.mark_question(self.db, row["id"], MARKING)
        return lecturer.overview(self.db, self.room, LESSON, step.step)

    def results(self):
        return list(csv.reader(io.StringIO(results_csv(self.db, self.room).decode("utf-8-sig"))))


@pytest.fixture
def db(tmp_path):
    with closing(database.connect(tmp_path)) as connection:
        yield connection


@pytest.fixture
def one(db):
    return Class(db)


def test_the_first_answer_counts_and_none_after_reveal(db, one):
    for name, choice in [("a", 0), ("a", 1), ("b", 1)]:
        students.answer(db, one.seat(name), QUESTION, choice)
    lecturer.reveal(db, one.room, QUESTION)
    students.answer(db, one.seat("late"), QUESTION, 1)
    overview = one.overview(QUESTION)
    assert (overview["histogram"], overview["answered"]) == ([1, 1, 0], 2)
    assert [student["states"][1] for student in overview["students"]] == ["wrong", "right", ""]


def test_before_reveal_the_overview_is_the_same_whatever_was_chosen(db):
    def seen(choice):
        one = Class(db)
        students.answer(db, one.seat("a"), QUESTION, choice)
        overview = one.overview(QUESTION)
        return overview["histogram"], overview["answered"], overview["students"][0]["states"]

    assert seen(0) == seen(1) == (None, 1, ["", "answered", ""])


def test_an_answer_is_held_from_students_alone_and_only_while_it_is_asked(db, one, monkeypatch):
    def held(name="a"):
        return students.is_held_from(db, caller(name).visitor, QUESTION)

    one.seat("a")
    assert not held()
    lecturer.go_to(db, one.room, QUESTION)
    assert held()
    assert not held("someone studying alone")
    lecturer.set_pace(db, one.room, follow=False)
    assert held()
    with monkeypatch.context() as later:
        later.setattr(limits, "LIVE_SECONDS", 0)
        assert not held()
    lecturer.reveal(db, one.room, QUESTION)
    assert not held()


def test_a_task_stays_done_with_the_boxes_that_did_it_and_ends_being_stuck(db, one):
    seat = one.seat("a")
    students.set_stuck(db, seat, TASK, True)
    students.show_work(db, seat, TASK, "{}", [[0, 0, 0.1, 0.1]], done=False)
    assert one.overview(TASK)["students"][0]["stuck"]
    students.show_work(db, seat, TASK, "{}", [[0, 0, 0.5, 0.5]], done=True)
    students.show_work(db, seat, TASK, "{}", [[0, 0, 0.9, 0.9]], done=False)
    overview = one.overview(TASK)
    assert (overview["answered"], overview["boxes"]) == (1, [[0, 0, 0.5, 0.5, 1]])
    assert not overview["students"][0]["stuck"]


def test_a_lecturer_reaches_no_student_of_another_class(db, one):
    other, seat = Class(db), one.seat("a")
    students.show_work(db, seat, TASK, '{"scene": 1}', [], done=False)
    student = seat.student["id"]
    with pytest.raises(InputError):
        lecturer.board_of(db, other.room, student)
    lecturer.remove_student(db, other.room, student)
    lecturer.let_rejoin(db, other.room, student)
    assert lecturer.board_of(db, one.room, student) == {"scene": 1}
    assert students.find_seat(db, caller("a"), one.room)


def test_a_name_is_taken_until_the_lecturer_lets_its_owner_rejoin(db, one):
    seat = one.seat("phone", "Zoë")
    assert one.seat("phone", "another name").student["name"] == "Zoë"
    with pytest.raises(InputError, match="has that name"):
        one.seat("laptop", " ZOE\u0308\u200b ")
    lecturer.let_rejoin(db, one.room, seat.student["id"])
    assert one.seat("laptop", "zoë").student["id"] == seat.student["id"]
    assert not students.find_seat(db, caller("phone"), one.room)


@given(st.text(max_size=45))
@settings(max_examples=15)
def test_any_name_is_refused_or_comes_back_as_one_cell_of_text(tmp_path_factory, typed):
    with closing(database.connect(tmp_path_factory.getbasetemp())) as db:
        one = Class(db)
        try:
            name = one.seat("a", typed or " ").student["name"]
        except InputError as error:
            assert "Type a name" in str(error)
        else:
            _, row = one.results()
            assert row[0] in (name, f"'{name}")
            assert row[0][0] not in "=+-@\t\r"
        lecturer.delete(db, one.room)


@pytest.mark.parametrize("typed", ["{}", " {} ", "{0[0]}{0[1]}{0[2]} {0[3]}{0[4]}-{0[5]}"])
def test_a_code_is_read_as_people_type_it(db, one, typed):
    room = students.class_with_code(db, caller("a"), typed.format(one.room["code"].lower()))
    assert room["id"] == one.room["id"]


def test_guessing_locks_out_the_guesser_and_never_the_link_or_a_member(db, one, monkeypatch):
    def enter(name, code):
        return students.class_with_code(db, caller(name), code)

    one.seat("member")
    for _ in range(limits.GUESSES_EACH):
        with pytest.raises(NoClassError):
            enter("guesser", "000000")
    with pytest.raises(InputError, match="Too many"):
        enter("guesser", one.room["code"])
    assert enter("neighbour", one.room["code"])
    monkeypatch.setattr(limits, "GUESSES_EACH_ADDRESS", limits.GUESSES_EACH)
    with pytest.raises(InputError, match="Too many"):
        enter("guesser with a new cookie", one.room["code"])
    assert enter("neighbour", one.room["ticket"])
    assert enter("member", one.room["code"])


@pytest.mark.parametrize("limit", ["CLASSES", "CLASSES_EACH", "CLASSES_EACH_ADDRESS"])
def test_classes_are_bounded(db, one, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="Delete one"):
        Class(db)
    lecturer.delete(db, one.room)
    assert Class(db).room


def test_servers_that_fill_a_class_together_stop_at_its_limit(one, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STUDENTS", 5)
    room = one.room

    def join(number):
        with closing(database.connect(tmp_path)) as db:
            try:
                students.join(db, caller(number), room, str(number))
            except InputError as error:
                return str(error)

    with ThreadPoolExecutor(8) as pool:
        refusals = list(filter(None, pool.map(join, range(12))))
    assert refusals == ["This class is full: it has 5 students."] * 7


def test_an_ended_class_keeps_its_results_and_takes_no_more(db, one):
    students.answer(db, one.seat("=1+1"), QUESTION, 1)
    students.show_work(db, one.seat("b"), TASK, "{}", [], done=True)
    one.overview(QUESTION)
    lecturer.end(db, one.room)
    for late in (lambda: one.seat("late"), lambda: students.answer(db, one.seat("b"), QUESTION, 1)):
        with pytest.raises(InputError, match="has ended"):
            late()
    assert one.results()[1:] == [
        ["'=1+1", "1", "1", "0", "right", "B: =two", ""],
        ["b", "0", "0", "1", "", "", "done"],
    ]
    assert not db.execute("SELECT * FROM boards").fetchall()


@pytest.mark.parametrize("how", ["deleted", "expired"])
def test_a_class_that_is_gone_leaves_no_name_on_disk(db, one, tmp_path, monkeypatch, how):
    one.seat("a", "a rare name")
    lecturer.forget_expired(db)
    assert one.room
    if how == "deleted":
        lecturer.delete(db, one.room)
    else:
        later = time.time() + limits.KEPT_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
        lecturer.forget_expired(db)
    with pytest.raises(NoClassError):
        lecturer.class_of(db, one.key)
    assert not any(b"a rare name" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_file_of_a_later_release_is_refused_by_name(db, tmp_path):
    db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="version 99; upgrade"):
        database.connect(tmp_path)


def test_results_stored_as_version_1_open_whole(tmp_path):
    stored = Path(__file__).parent / "stored"
    with closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as old:
        old.executescript((stored / "classes_v1.sql").read_text(encoding="utf-8"))
    with closing(database.connect(tmp_path)) as db:
        results = results_csv(db, lecturer.class_of(db, "the key"))
    assert results.splitlines() == (stored / "results_v1.csv").read_bytes().splitlines()
