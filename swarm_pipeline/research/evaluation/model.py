"""What a language model added, and which days it may simply remember."""

import pandas as pd

from swarm_pipeline.core.settings import Settings
from swarm_pipeline.research.evaluation.significance import weigh
from swarm_pipeline.research.evaluation.statistics import performance
from swarm_pipeline.research.evaluation.summary import Judgement, ModelReport
from swarm_pipeline.research.evaluation.verdict import excess_returns, judge


def model_report(settings: Settings, daily: pd.DataFrame, twin: pd.DataFrame, trials: int) -> ModelReport:
    later = after_cutoff(settings, daily, trials)
    twin_returns = twin.set_index("date").net_return.reindex(daily.date, fill_value=0).to_numpy()
    return ModelReport(
        models=settings.llm.in_use,
        training_cutoff=settings.research.training_cutoff,
        suspect_days=len(daily) - (later.evidence.days if later else 0),
        after_cutoff=later,
        twin=performance(twin_returns),
        over_twin=weigh(daily.net_return.to_numpy() - twin_returns, trials),
    )


def after_cutoff(settings: Settings, daily: pd.DataFrame, trials: int) -> Judgement | None:
    cutoff = settings.research.training_cutoff
    later = daily[daily.date > pd.Timestamp(cutoff)] if cutoff else daily[:0]
    return judge(excess_returns(later), trials) if len(later) else None


def discounting_memory(whole: Judgement, later: Judgement | None) -> Judgement:
    """An edge counts only if the days that the model cannot remember show it too."""
    if whole.verdict != "edge" or (later and later.verdict == "edge"):
        return whole
    reason = f"{whole.reason.removesuffix('.')}, but it rests on days that the model may remember."
    return Judgement(verdict="inconclusive", reason=reason, evidence=whole.evidence)
