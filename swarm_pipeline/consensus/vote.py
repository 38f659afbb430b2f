"""The weighted vote."""

from collections.abc import Iterable, Sequence

import numpy as np

from swarm_pipeline.analysts.signals import BEARISH, BULLISH, FAILED, Signals
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.core.calendar import Days
from swarm_pipeline.core.settings.consensus import ConsensusSettings


def vote(days: Days, tickers: Sequence[str], signals: Iterable[Signals], settings: ConsensusSettings) -> Consensus:
    """The mean score of those who spoke, by weight and confidence. The quorum is half of those who had inputs."""
    shape = (len(days), len(tickers))
    total, weight, bulls, bears = np.zeros((4, *shape), np.float32)
    voters, failures = np.zeros((2, *shape), np.int16)
    for each in signals:
        voice = each.confidence * settings.weights.get(each.analyst, 1.0)
        total += np.nan_to_num(each.score) * voice
        weight += voice
        bulls += voice * (each.stance == BULLISH)
        bears += voice * (each.stance == BEARISH)
        voters += voice > 0
        failures += each.stance == FAILED

    quorum = (voters > 0) & (voters >= failures)
    with np.errstate(invalid="ignore"):
        score = np.where(quorum, np.clip(total / weight, -1, 1), np.nan)
        agreement = np.where(quorum, np.nan_to_num(np.where(score >= 0, bulls, bears) / (bulls + bears)), np.nan)
    decided = (np.abs(score) >= settings.threshold) & (agreement >= settings.min_agreement)
    return Consensus(
        days, tickers, score, agreement, np.where(decided, np.sign(score), 0).astype(np.int8), voters, failures
    )
