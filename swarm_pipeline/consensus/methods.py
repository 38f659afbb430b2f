"""The three ways to agree. Each begins with the vote."""

from swarm_pipeline.consensus.committee.planner import planned_vote
from swarm_pipeline.consensus.counsel import Counsel
from swarm_pipeline.consensus.debate import debate
from swarm_pipeline.consensus.hearing import Hearing
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.consensus.vote import vote


def agree(method: str, hearing: Hearing, counsel: Counsel) -> Consensus:
    if method == "debate":
        return debate(hearing, vote(hearing), counsel)
    return planned_vote(hearing, counsel) if method == "committee" else vote(hearing)
