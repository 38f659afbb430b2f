"""Analysts who repeat each other share one voice."""

from collections.abc import Sequence

import numpy as np

from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.consensus.calls import Calls
from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.core.threads import in_threads
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import rolling_sum, row_blocks

COPY_SHARPNESS = 8  # likeness to this power is near 0 for all but copies


def voices(products: Grid, rows: slice, counted: Grid, settings: ConsensusSettings) -> Grid:
    """`rows` by analysts: 1 for one whose scores are like no other `counted` analyst's, and a fifth for five copies."""
    totals = rolling_sum(products, settings.lookback)[rows]
    blocks = row_blocks(0, len(totals), totals[0].size)
    return np.vstack([*in_threads(lambda block: _shares(_correlations(totals[block]), counted, settings), blocks)])


def declared_voices(roster: Sequence[Scorecard], counted: Grid, settings: ConsensusSettings) -> Grid:
    """One row of voices that needs no data. Analysts are alike as far as they put their weight on the same features."""
    features = list(dict.fromkeys(each.feature for analyst in roster for each in analyst.criteria))
    loadings = np.zeros((len(roster), len(features)))
    for row, analyst in zip(loadings, roster, strict=True):
        for each in analyst.criteria:
            row[features.index(each.feature)] += each.weight * np.sign(each.good - each.bad)
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True) + 1e-12
    return _shares((loadings @ loadings.T)[None], counted, settings)


def _shares(likeness: Grid, counted: Grid, settings: ConsensusSettings) -> Grid:
    """Copies are merged first, so that adding one takes nothing from the analysts who merely resemble it."""
    alike = np.zeros(likeness.shape)
    if settings.alike_from < 1:
        alike = np.clip((likeness - settings.alike_from) / (1 - settings.alike_from), 0, 1) * counted
    alike = np.maximum(alike, np.eye(len(counted)))
    own_part = 1 / np.power(alike, COPY_SHARPNESS, out=np.zeros(alike.shape), where=alike > 0).sum(axis=2)
    shares: Grid = np.minimum(own_part / (alike * own_part[:, None, :]).sum(axis=2), 1)
    return shares


def correlations(calls: Calls, lookback: int) -> Grid:
    """Days by analysts by analysts: the correlation of each pair's scores over the lookback, that day included.

    It is taken over the cells on which anybody spoke, and silence counts as a score of 0.
    """
    return _correlations(rolling_sum(score_products(calls), lookback))


def score_products(calls: Calls) -> Grid:
    """For each day, each pair's scores multiplied and summed over tickers. A last term is 1 where anybody spoke."""
    days, analysts, tickers = calls.score.shape
    products = np.empty((days, analysts + 1, analysts + 1), np.int32)
    for block in row_blocks(0, days, analysts * tickers):
        heard = calls.spoke[block].any(axis=1, keepdims=True)
        terms = np.concatenate([calls.score[block], heard], axis=1, dtype=np.float32)
        products[block] = terms @ terms.transpose(0, 2, 1)
    return products


def _correlations(products: Grid) -> Grid:
    totals = products.astype(float)
    pairs, sums, cells = totals[:, :-1, :-1], totals[:, :-1, -1:], totals[:, -1:, -1:]
    covariance = cells * pairs - sums * sums.transpose(0, 2, 1)
    variance, squares = (each.diagonal(axis1=1, axis2=2)[:, :, None] for each in (covariance, pairs))
    spread = np.sqrt(np.maximum(variance * variance.transpose(0, 2, 1), 0))
    # Scores that never vary have no correlation, yet can still be copies.
    identical = (pairs == squares) & (pairs == squares.transpose(0, 2, 1)) & (pairs > 0)
    return np.where(identical, 1, covariance / np.where(spread > 0, spread, np.inf))
