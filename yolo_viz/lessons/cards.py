"""A lesson's step, filled in from the scene as it is now."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError

from yolo_viz.board.frame import Frame
from yolo_viz.lessons import templates
from yolo_viz.lessons.attempts import miscounts, skips_descent, strays, tried
from yolo_viz.lessons.course import Place, served_course
from yolo_viz.lessons.facts import Facts, facts_at, facts_of
from yolo_viz.lessons.maps import chosen_rows, emptied, on_scales_of
from yolo_viz.lessons.model import Step
from yolo_viz.lessons.prose import Element, Prose, as_text, prose
from yolo_viz.lessons.templates import NoValueError, WritingError
from yolo_viz.lessons.yaml_files import Location, Mistake, in_plain_words
from yolo_viz.plots.panels import Row
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

_STRAYED = "You have changed something that this task is not about. Press **Reset**."
_BOXES_GONE = "This step talks about boxes that are no longer there. Press **Reset**."
_MISCOUNTED = "This task is about the boxes that it began with, and no others. Press **Reset**."
_VERDICTS = ("total", "terms", "flags", "inspection", "marks", "detect", "places")


@dataclass
class Blank:
    label: Prose
    right: bool | None  # None until a number is typed


@dataclass
class Card:
    text: Prose
    prompt: Prose = field(default_factory=list)  # the question or the task
    choices: list[Prose] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)  # for each choice, once one is made
    why: Prose = field(default_factory=list)  # of the choice that was made
    blanks: list[Blank] = field(default_factory=list)
    done: bool = False
    after: Prose = field(default_factory=list)
    warning: Prose = field(default_factory=list)
    hint: Prose = field(default_factory=list)
    solution: dict[str, Any] | None = None  # for "Show me": a scene, a view, and steps of descent


class StepError(Exception):
    """One field of a step could not be worked out."""

    def __init__(self, mistake: Mistake, whatever_the_scene: bool) -> None:
        super().__init__(str(mistake))
        self.mistake, self.whatever_the_scene = mistake, whatever_the_scene


@dataclass
class Filler:
    """Works out one step's fields, and knows the line of each."""

    place: Place

    @contextlib.contextmanager
    def at(self, *location: str | int) -> Iterator[None]:
        try:
            yield
        except (WritingError, NoValueError) as error:
            raise StepError(self.mistake(location, str(error)), isinstance(error, WritingError)) from None
        except ValidationError as error:
            inner, message = in_plain_words(error, Scene)[0]
            raise StepError(self.mistake([*location, *inner], message), True) from None

    def mistake(self, location: Location, message: str) -> Mistake:
        where = f"step {self.place.index + 1}, `{location[0]}`"
        return self.place.file.mistake(["steps", self.place.index, *location], f"{where}: {message}")

    def written(self, text: str, facts: Facts, *location: str, inline: bool = False) -> Prose:
        with self.at(*location):
            return self._with_addresses(prose(templates.filled_in(text, facts), inline)) if text else []

    def card(self, facts: Facts, view: View, held: bool = False) -> Card:
        step = self.place.step
        card = Card(self.written(step.text, facts, "text"))
        if step.question:
            # A question is about the scene that it was asked of, whatever is done to the board afterwards.
            facts = facts_at(step.scene, step.view)
            self._ask(card, facts, None if held else view.choice)
        elif step.task:
            self._set_task(card, facts, view, held)
        if card.done and not held:
            card.after = self.written(step.after, facts, "after")
        return card

    def _ask(self, card: Card, facts: Facts, chosen: int | None) -> None:
        step = self.place.step
        card.prompt, card.done = self.written(step.question, facts, "question"), chosen is not None
        for index, (label, choice) in enumerate(step.choices.items()):
            card.choices.append(self.written(label, facts, "choices", label, inline=True))
            if card.done:
                with self.at("choices", label):
                    card.right.append(templates.holds(choice.right, facts))
            if index == chosen:
                card.why = self.written(choice.why, facts, "choices", label, "why")

    def _set_task(self, card: Card, facts: Facts, view: View, held: bool) -> None:
        step = self.place.step
        card.prompt = self.written(step.task, facts, "task")
        wanted = self.blank_values(facts)
        entries = [*view.entries, *[None] * len(wanted)]
        for label, value, entry in zip(step.blanks, wanted, entries, strict=False):
            right = None if entry is None else abs(entry - value) <= step.within
            card.blanks.append(Blank(self.written(label, facts, "blanks", label, inline=True), right))
        if strays(step, facts.scene):
            card.warning = prose(_STRAYED)
        elif all(blank.right for blank in card.blanks) and not skips_descent(step, facts.scene):
            with self.at("check"):
                card.done = not step.check or templates.holds(step.check, facts)
            if not card.done and miscounts(step, facts.scene):
                card.warning = prose(_MISCOUNTED)
        if not held:
            card.hint, card.solution = self.written(step.hint, facts, "hint"), self._solution()

    def blank_values(self, facts: Facts) -> list[float]:
        values = []
        for label, expression in self.place.step.blanks.items():
            with self.at("blanks", label):
                values.append(templates.value_of(expression, facts))
        return values

    def _solution(self) -> dict[str, Any] | None:
        step = self.place.step
        if not step.solution and not step.blanks:
            return None
        try:
            scene, view, steps = tried(step, step.solution)
        except ValidationError:  # the task itself can still be done, and `lessons check` says what is wrong
            return None
        shown = view.model_dump(mode="json", include=set(step.solution.get("view", {})))
        if step.blanks:
            shown["entries"] = [round(value, 3) for value in self.blank_values(facts_at(scene, view, steps))]
        return {"scene": scene.to_fields(), "view": shown, "descend": steps}

    def _with_addresses(self, tree: Prose) -> Prose:
        """A picture is asked for by its lesson and its name."""

        def addressed(node: Element) -> Element:
            if node.tag == "img":
                source = f"{quote(self.place.lesson, safe='')}/{quote(node.attributes['src'])}"
                return replace(node, attributes=node.attributes | {"src": source})
            return node if node.tag == "math" else replace(node, children=self._with_addresses(node.children))

        return [node if isinstance(node, str) else addressed(node) for node in tree]


def runs_descent(view: View) -> bool:
    """Whether filling in the view's card may take a second."""
    if not view.lesson:
        return False
    texts = served_course().step(view.lesson, view.step).templates
    return any("descended" in templates.names_used(each.text) for each in texts)


def lesson_card(scene: Scene, frame: Frame, held: bool = False) -> tuple[Card, list[Row]]:
    """The card of the view's lesson and step, and only the maps that the step asks for.

    `held` leaves out the right choice, the reasons, the conclusion, the hint and the solution.
    """
    view = frame.view
    filler = Filler(served_course().place(view.lesson, view.step))
    step = filler.place.step
    facts, rows = facts_of(scene, frame, step), frame.rows
    try:
        with filler.at("maps"):
            rows = chosen_rows(step.maps or [], facts.frame)
        if "descend" in step.tools:
            rows = on_scales_of(facts.start.frame.rows, rows)
        card = filler.card(facts, view, held)
    except StepError as error:
        card = Card(prose(_excuse(error, scene, step)))
    unanswered = step.question and (held or view.choice is None)
    return card, emptied(rows) if unanswered else rows


def without_verdicts(reply: dict[str, Any], view: View) -> dict[str, Any]:
    """What may be sent while a question is open: nothing of the loss's that the picture does not show.

    The picture draws each object's own predicted box, but all the boxes of the step's cell alike.
    """
    step = served_course().step(view.lesson, view.step)
    drawn = reply.get("answering", []) if step.predicted and step.view.mode != "detect" else []
    told = {name: value for name, value in reply.items() if name not in _VERDICTS}
    return told | {"answering": [place for place in drawn if tuple(place[:2]) != step.view.cell]}


def _excuse(error: StepError, scene: Scene, step: Step) -> str:
    """Is it the lesson's fault, or has the scene been changed beyond what the step talks about?"""
    if error.whatever_the_scene or len(scene.boxes) >= len(step.scene.boxes):
        return as_text(str(error.mistake))
    return _BOXES_GONE
