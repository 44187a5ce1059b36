"""Play every step of a folder's lessons as a student would, and list what is wrong with them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from yolo_viz.board.frame import frame_of
from yolo_viz.errors import InputError
from yolo_viz.lessons import templates
from yolo_viz.lessons.attempts import tried
from yolo_viz.lessons.cards import Filler, StepError
from yolo_viz.lessons.course import Place, listing_mistakes
from yolo_viz.lessons.facts import Facts, after_descent, facts_of
from yolo_viz.lessons.files import Folder, read_folder
from yolo_viz.lessons.maps import chosen_rows
from yolo_viz.lessons.model import Attempt
from yolo_viz.lessons.prose import PICTURE_SUFFIXES, elements, picture_file, plain_text, prose
from yolo_viz.lessons.templates import WritingError
from yolo_viz.lessons.yaml_files import Location, Mistake
from yolo_viz.runtime.paths import ASSETS


def mistakes_in(folder: Folder) -> list[Mistake]:
    found = listing_mistakes(folder, [*read_folder(ASSETS / "lessons").lessons])
    for name, file in folder.lessons.items():
        found += file.mistakes
        for index in file.steps:
            found += _Player(Place(name, index, file)).play()
    return sorted(set(found))


class _Player(Filler):
    def play(self) -> list[Mistake]:
        self._found: list[Mistake] = []
        step = self.place.step
        with self._noted():
            facts = self._facts({}, "scene")
            with self._noted(), self.at("maps"):
                chosen_rows(step.maps or [], facts.frame)
            map_mistakes = len(self._found)
            for location, text, is_markdown in step.templates:
                with self._noted(), self.at(*location):
                    templates.try_every_name(text, facts)
                    if is_markdown and (location[0] != "after" or not step.task):
                        self._check_markdown(location, templates.filled_in(text, facts))
            if len(self._found) == map_mistakes:  # or else the rest would only repeat those
                {"question": self._answer, "task": self._do, "text": self._read}[step.kind](facts)
        return self._found

    @contextlib.contextmanager
    def _noted(self) -> Iterator[None]:
        try:
            yield
        except StepError as error:
            self._found.append(error.mistake)

    def _note(self, location: Location, message: str) -> None:
        self._found.append(self.mistake(location, message))

    def _facts(self, attempt: Attempt, *location: str | int) -> Facts:
        with self.at(*location):
            scene, view, steps = tried(self.place.step, attempt)
            try:
                scene = after_descent(scene, steps)
                return facts_of(scene, frame_of(scene, view), self.place.step)
            except InputError as error:
                raise WritingError(f"{error}. Change the scene or the view") from None

    def _is_done_by(self, attempt: Attempt, *location: str | int) -> bool:
        facts = self._facts(attempt, *location)
        try:
            return self.card(facts, facts.view).done
        except StepError as error:
            if error.whatever_the_scene:
                raise
            return False  # such as with a box deleted

    def _check_markdown(self, location: Location, text: str) -> None:
        folder: Path = self.place.file.path.parent
        for element in elements(prose(text)):
            if element.tag == "merror":
                tex = plain_text(element.children).strip()
                self._note(location, f"the maths `{tex}` cannot be set. Check its braces and \\commands")
            elif element.tag == "img" and not picture_file(folder, element.attributes["src"]):
                name, kinds = element.attributes["src"][:80], ", ".join(PICTURE_SUFFIXES)
                self._note(location, f"no picture '{name}'. Put it in the lesson's folder, as {kinds}")

    def _read(self, _: Facts) -> None:
        for name in ("after", "hint", "solution", "wrong"):
            if getattr(self.place.step, name):
                self._note([name], "is never used in a step that asks nothing. Add a `task`, or remove it")

    def _answer(self, facts: Facts) -> None:
        card = self.card(facts, facts.view.replace(choice=0))
        if not any(card.right):
            self._note(["choices"], "no choice is right. Give one a condition that holds, or `true`")
        elif all(card.right):
            self._note(["choices"], "no choice is wrong. Give one a condition that fails, or `false`")
        labels = [plain_text(choice) for choice in card.choices]
        if len(set(labels)) < len(labels):
            self._note(["choices"], f"two choices read the same: {'; '.join(labels)}. Change one")

    def _do(self, facts: Facts) -> None:
        step, card = self.place.step, self.card(facts, facts.view)
        if card.done:
            self._note(["check"], "the task is done before anything is done. Tighten it, or change the scene")
        for index, attempt in enumerate(step.wrong):
            with self._noted():
                if self._is_done_by(attempt, "wrong", index):
                    self._note(["wrong", index], "this wrong attempt does the task. Tighten the `check`")
        if not step.solution and not step.blanks:
            with self.at("after"), contextlib.suppress(templates.NoValueError):  # it may need the task done
                self._check_markdown(["after"], templates.filled_in(step.after, facts))
            return
        solved = self._facts(step.solution, "solution")
        if self.card(solved, solved.view.replace(entries=self.blank_values(solved))).done:
            with self.at("after"):
                self._check_markdown(["after"], templates.filled_in(step.after, solved))
        else:
            self._note(["solution"], "it does not do the task. Change it, the `check` or `may_change`")
