from pydantic import BaseModel, Field

from swarm_pipeline.llm.question import Question


class Rating(BaseModel):
    title: str
    stars: int = Field(ge=0, le=5)


def questions(count, model="stand-in", first=0):
    return [Question(model, "Rate it.", f"Item {number}.", Rating) for number in range(first, first + count)]
