"""A lesson's step, filled in from the scene as it is now."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from jinja2 import StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from yolo_viz.board.frame import Frame, frame_of
from yolo_viz.errors import InputError
from yolo_viz.lessons.facts import Facts, facts_at, facts_of
from yolo_viz.lessons.files import Step, lesson_paths, load_lesson
from yolo_viz.plots.panels import Panel, Row, Table, number
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

_TEXT_ERRORS = (TemplateError, LookupError, TypeError, ValueError, ArithmeticError)


@dataclass
class Card:
    """Plain text, in which the board sets `code` and **bold**."""

    text: str
    prompt: str = ""
    choices: tuple[str, ...] = ()
    right: tuple[bool, ...] = ()  # for each choice, once one is made
    done: bool = False
    after: str = ""


def _written(value: Any) -> Any:
    return number(round(float(value), 6)) if isinstance(value, float | np.floating) else value


_jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined, finalize=_written)
_template = functools.lru_cache(1000)(_jinja.from_string)
_expression = functools.lru_cache(1000)(functools.partial(_jinja.compile_expression, undefined_to_none=False))


def _step_of(view: View) -> tuple[str, Step]:
    """With its file's name."""
    path = lesson_paths().get(view.lesson or "")
    steps = load_lesson(path).steps if path else []
    if not path or view.step >= len(steps):
        raise InputError("this server does not have that lesson step")
    return path.name, steps[view.step]


def runs_descent(view: View) -> bool:
    """Whether filling in the view's card may take a second."""
    step = _step_of(view)[1] if view.lesson else None
    return bool(step and "descended" in f"{step.text}{step.check}{step.choices}{step.after}")


def lesson_card(scene: Scene, frame: Frame) -> tuple[Card, list[Row]]:
    """The card of the view's lesson and step, and only the maps that the step asks for."""
    view, (file, step) = frame.view, _step_of(frame.view)
    try:
        return fill_in(step, facts_of(scene, frame, step.scene), view.choice is not None), _chosen_maps(
            step, frame
        )
    except _TEXT_ERRORS:
        pass
    try:  # is it the lesson's fault, or has the scene been changed beyond what the step talks about?
        own = frame_of(step.scene, step.view)
        fill_in(step, facts_of(step.scene, own, step.scene), answered=True)
        _chosen_maps(step, own)
    except _TEXT_ERRORS as error:
        return Card(f"{file}, step {view.step + 1}: {error}"), frame.rows
    return Card("This step talks about boxes that are no longer there. Press **Reset**."), frame.rows


def fill_in(step: Step, facts: Facts, answered: bool) -> Card:
    done = bool(_expression(step.check)(facts)) if step.task else answered
    # A question is about the scene that it was asked of, whatever is done to the board afterwards.
    asked = facts_at(step.scene, step.view) if step.question else facts
    return Card(
        text=_template(step.text).render(facts),
        prompt=_template(step.question or step.task).render(asked),
        choices=tuple(_template(choice).render(asked) for choice in step.choices),
        right=tuple(bool(_expression(str(rule))(asked)) for rule in step.choices.values() if answered),
        done=done,
        after=_template(step.after).render(asked) if done else "",
    )


def _chosen_maps(step: Step, frame: Frame) -> list[Row]:
    items = [item for row in frame.rows for item in row.items]
    shown = {item.name if isinstance(item, Panel) else "table": item for item in items}
    if unknown := [name for name in step.maps if name not in shown]:
        raise LookupError(f"no map is called '{unknown[0]}'; this view has {', '.join(shown)}")
    maps = [shown[name] for name in step.maps if name != "table"]
    across = 2 if len(maps) <= 4 else 4
    rows = [Row("", maps[start : start + across]) for start in range(0, len(maps), across)]
    tables = [replace(table, span=across) for name in step.maps if isinstance(table := shown[name], Table)]
    return rows + [Row("", [table]) for table in tables]
