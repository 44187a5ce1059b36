"""What a lesson is made of. docs/authoring.md describes each field. Free of TensorFlow."""

import hashlib
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from yolo_viz.io.json_files import FieldError
from yolo_viz.io.plain_json import to_json
from yolo_viz.io.stored import Stored
from yolo_viz.scene.model import Scene
from yolo_viz.scene.view import View

Part = Literal["boxes", "prediction", "settings"]  # of a scene
Attempt = dict[str, Any]  # what a student might do: scene fields, `view` and `descend`
Expression = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, bool) else value)]


class Template(NamedTuple):
    location: tuple[str, ...]  # within its step
    text: str  # an expression is put in {{ }}
    is_markdown: bool


class Choice(Stored):
    right: Expression = "False"
    why: str = ""  # shown to whoever picks it

    @model_validator(mode="before")
    @classmethod
    def _from_bare_condition(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"right": value}


class Step(Stored):
    scene: Scene
    view: View = View()
    maps: list[str] | None = None
    tools: list[Literal["loss", "predicted", "descend", "scale", "rounds", "threshold", "nms", "gamma"]] = []
    predicted: bool = True  # whether the picture shows predicted boxes
    text: str
    # Either a question, answered before the maps show.
    question: str = ""
    choices: dict[str, Choice] = Field({}, max_length=26)
    # Or a task, done when `check` holds and every blank has its value.
    task: str = ""
    check: Expression = ""
    blanks: dict[str, Expression] = Field({}, max_length=20)
    within: float = Field(0.011, ge=0)
    may_change: list[Part] | None = None
    solution: Attempt = {}
    wrong: list[Attempt] = []
    hint: str = ""
    after: str = ""  # shown once the question is answered or the task is done
    formerly: str = Field("", pattern=r"^(.+/[1-9]\d*)?$")  # links to "lesson/step" lead here

    @property
    def kind(self) -> Literal["question", "task", "text"]:
        return "question" if self.question else "task" if self.task else "text"

    @property
    def has_board(self) -> bool:
        return self.maps is not None or bool(self.task)

    @property
    def templates(self) -> list[Template]:
        names = ("text", "question", "task", "hint", "after")
        texts: dict[tuple[str, ...], str] = {(name,): getattr(self, name) for name in names}
        expressions: dict[tuple[str, ...], str] = {("check",): self.check}
        for label, choice in self.choices.items():
            texts |= {("choices", label): label, ("choices", label, "why"): choice.why}
            expressions["choices", label] = choice.right
        for label, expression in self.blanks.items():
            texts["blanks", label], expressions["blanks", label] = label, expression
        return [Template(at, text, True) for at, text in texts.items() if text] + [
            Template(at, "{{ " + text + " }}", False) for at, text in expressions.items() if text
        ]

    @property
    def edition(self) -> str:
        """Changes when an answer given earlier would no longer fit this step, but not with its wording."""
        rules = [self.kind, self.check, self.blanks, [choice.right for choice in self.choices.values()]]
        view = self.view.model_dump(exclude_defaults=True)
        return hashlib.sha256(to_json([self.scene.to_fields(), view, rules])).hexdigest()[:12]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.question and self.task:
            raise FieldError(["task"], "a step has a `question` or a `task`, not both. Make two steps of it")
        if bool(self.question) != bool(self.choices):
            field = "question" if self.question else "choices"
            raise FieldError([field], "a `question` and its `choices` go together. Add the other")
        if bool(self.task) != bool(self.check or self.blanks):
            field = "task" if self.task else "check" if self.check else "blanks"
            raise FieldError([field], "a `task` needs a `check` or `blanks`, and they need it. Add the other")
        return self
