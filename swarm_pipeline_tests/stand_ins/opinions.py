"""Answers for the stand-in model that fit every question of the swarm, vary with the prompt, and never change."""

import random
import re

from swarm_pipeline.store.tables.deliberation import HORIZONS

REASON = "It reads that way."


def opinionated(system, prompt, schema):
    chance, asked = random.Random(system + prompt), schema["properties"]
    stocks = [int(number) for number in re.findall(r"^(\d+)\. ", prompt, re.MULTILINE)]
    if "picks" in asked:
        outlook = {"catalysts": "Demand", "risks": "Rivals", "confidence": 70, **dict.fromkeys(HORIZONS, 3)}
        picks = chance.sample(stocks, (len(stocks) + 1) // 2)
        return {"outlook": "bullish", "picks": [{"stock": stock, **outlook} for stock in picks]}
    if "scores" in asked:
        return {"scores": [{"stock": stock, "reason": REASON, "score": chance.randint(2, 10)} for stock in stocks]}
    if "analysts" in asked:
        return {"reason": REASON, "analysts": re.findall(r"^(\w+): ", prompt, re.MULTILINE)[-3:]}
    if "size" in asked:
        return {"reason": REASON, "size": chance.choice(["small", "medium", "full"])}
    if "decision" in asked:
        return {"reason": REASON, "decision": chance.choice(["buy", "buy", "hold", "sell"])}
    stance = chance.choice(["bullish", "bullish", "bullish", "neutral", "bearish"])
    return {"reason": REASON, "stance": stance, "confidence": chance.randint(40, 90)}
