"""A server's limits are the home's, so the workers of a cluster divide them."""

from dataclasses import replace

from swarm_pipeline.core.home import Home
from swarm_pipeline.llm.endpoint import Endpoint, endpoint_of


def askers(home: Home) -> int:
    """How many processes may ask at once."""
    if not home.env.swarm_queue_url:
        return 1
    return min([home.env.swarm_workers, *(endpoint_of(model, home).concurrency for model in home.settings.llm.in_use)])


def share_of(model: str, home: Home) -> Endpoint:
    whole, parts = endpoint_of(model, home), askers(home)
    return replace(
        whole,
        concurrency=whole.concurrency // parts,
        requests_per_minute=whole.requests_per_minute / parts,
        tokens_per_minute=whole.tokens_per_minute / parts,
    )
