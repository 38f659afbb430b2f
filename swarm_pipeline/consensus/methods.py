"""The three ways to agree. Each begins with the vote."""

from swarm_pipeline.consensus.hearing import Hearing
from swarm_pipeline.consensus.result import Consensus
from swarm_pipeline.consensus.vote import vote


def agree(hearing: Hearing) -> Consensus:
    return vote(hearing)
