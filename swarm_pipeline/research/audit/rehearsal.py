"""Takes a model's place in an audit, at no cost.

Each answer is drawn from a hash of its question, so a prompt that differs by one character changes what follows.
"""

import random
import string
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from swarm_pipeline.llm.models import Models
from swarm_pipeline.llm.question import Answer, Form, Question

_SCHEMAS: dict[type[BaseModel], dict[str, Any]] = {}


class Rehearsal(Models):
    def __init__(self) -> None:
        self.report = lambda _: None

    def ask(self, questions: Sequence[Question[Form]], *_: Any, **__: Any) -> list[Answer[Form]]:
        return [Answer(each.key, each.form.model_validate(_reply(each)), None) for each in questions]


def _reply(question: Question[Any]) -> Any:
    draw, whole = random.Random(question.key), _schema(question)

    def fill(schema: dict[str, Any], *, listed: bool = False) -> Any:
        if "$ref" in schema:
            return fill(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return fill(schema["anyOf"][0])
        if "enum" in schema:
            return draw.choice(schema["enum"])
        match schema["type"]:
            case "object":
                return {name: fill(part) for name, part in schema["properties"].items()}
            case "array":
                return [fill(schema["items"], listed=True) for _ in range(schema.get("maxItems", 5))]
            case "string" if listed:  # a choice among the names that head the prompt's lines
                return draw.choice(question.prompt.splitlines()).partition(":")[0]
            case "string":
                return "".join(draw.choices(string.ascii_lowercase, k=12))
            case "boolean":
                return draw.random() < 0.5
        return draw.randint(int(schema.get("minimum", 1)), int(schema.get("maximum", 5)))

    return fill(whole)


def _schema(question: Question[Any]) -> dict[str, Any]:
    if question.form not in _SCHEMAS:
        _SCHEMAS[question.form] = question.form.model_json_schema()
    return _SCHEMAS[question.form]
