"""The weighted vote."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swarm_pipeline.analysts.backdrop import Backdrop
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.analysts.signals import ABSTAIN, BEARISH, BULLISH, Signals
from swarm_pipeline.consensus.inputs import ConsensusInputs
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import at_least, narrowed
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.store.tables.deliberation import TRACK_RECORD


def vote(inputs: ConsensusInputs, asked: Sequence[Signals] | None = None) -> Consensus:
    """The mean score of those who spoke, by weight and confidence, over the view's window.

    A mean of few opinions strays further from zero than a mean of many, by the square root of their number. So the
    score is multiplied by the square root of the evidence: the share of the roster's own analysts that was heard.

    The quorum is half of the ticker's own analysts who had inputs, so a signal that lost its weight counts as a
    failure. The backdrop only colours their view.
    `asked` takes the place of the inputs' signals where some are not to be heard.
    """
    record, signals = inputs.record, asked or inputs.signals
    view, settings = inputs.view, inputs.settings.consensus
    result = count(view, inputs.roster, signals, record.weight, record.voice, has_fresh_price(view), settings)
    return replace(result, workings={TRACK_RECORD: record.to_rows})


def count(
    view: MarketView,
    roster: Sequence[Scorecard],
    signals: Sequence[Signals],
    weights: Grid,
    shares_of_voice: Grid,
    fresh: Grid,
    settings: ConsensusSettings,
) -> Consensus:
    """Add up the signals under given weights.

    `weights` and `shares_of_voice` are rows by analysts. The backdrop is heard only where the price is `fresh`.
    """
    shape = signals[0].score.shape
    own, backdrop = np.zeros((2, 4, *shape), np.float32)
    voters, failures = np.zeros((2, *shape), np.int16)
    voices, evidence = np.zeros((2, *shape), np.float32)
    starts = [0 if isinstance(each, Backdrop) else settings.weights.get(each.name, 1) for each in roster]
    for place, (analyst, each) in enumerate(zip(roster, signals, strict=True)):
        if not narrowed(each.stance).any():  # it abstains everywhere
            continue
        say = each.confidence * weights[:, [place]].astype(np.float32)
        _add(backdrop if isinstance(analyst, Backdrop) else own, each, say)
        if not isinstance(analyst, Backdrop):
            heard = say > 0
            voters += heard
            evidence += heard * np.float32(starts[place])
            voices += heard * shares_of_voice[:, [place]].astype(np.float32)
            failures += (each.stance != ABSTAIN) & ~heard & (weights[:, [place]] > 0)

    quorum = (voters > 0) & (voters >= failures)
    with np.errstate(all="ignore"):
        room = own[0] * (settings.backdrop_share / (1 - settings.backdrop_share))
        weight, total, bulls, bears = own + backdrop * (np.fmin(room / backdrop[0], 1) * fresh)
        evidence = np.minimum(evidence / (sum(starts) or 1), 1)
        score = np.where(quorum, np.clip(total / weight, -1, 1) * np.sqrt(evidence), np.nan)
        agreement = np.where(quorum, np.nan_to_num(np.where(score >= 0, bulls, bears) / (bulls + bears)), np.nan)
    decided = (np.abs(score) >= settings.threshold) & (agreement >= settings.min_agreement)
    lean = np.where(decided, np.sign(score), 0).astype(np.int8)
    voices = np.maximum(voices, voters > 0)
    grids = score, agreement, lean, voters, failures, voices
    return Consensus(view.days[view.window], view.tickers, *grids, evidence=evidence)


def has_fresh_price(view: MarketView) -> Grid:
    fresh: Grid = ~np.isnan(view.last_bar("close")[view.window])
    return fresh


def _add(tally: Grid, signals: Signals, say: Grid) -> None:
    weight, total, bulls, bears = tally
    weight += say
    total += at_least(signals.score, -1) * say  # a silent cell has no say, and this is the quickest way past its NaN
    bulls += say * (signals.stance == BULLISH)
    bears += say * (signals.stance == BEARISH)
