"""The ways to agree. Those for stocks each begin with the vote."""

from swarm_pipeline.consensus.committee.planner import planned_vote
from swarm_pipeline.consensus.counsel import Counsel
from swarm_pipeline.consensus.debate import debate
from swarm_pipeline.consensus.hearing import Hearing
from swarm_pipeline.consensus.range_vote import range_vote
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.consensus.vote import vote


def agree(method: str, hearing: Hearing, counsel: Counsel) -> Consensus:
    if method == "range":
        return range_vote(hearing)
    if method == "debate":
        return debate(hearing, vote(hearing), counsel)
    return planned_vote(hearing, counsel) if method == "committee" else vote(hearing)
