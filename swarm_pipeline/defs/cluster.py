"""Dagster's engines for several machines: Celery on Redis runs the steps, and Postgres keeps the records."""

import os
from importlib.util import find_spec
from typing import Any

import dagster as dg

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.llm.sharing import askers

SOURCES_POOL, MODEL_POOL = "sources", "model"

# Addresses go by the names of their variables, since Dagster stores and shows its configuration.
INSTANCE_SETTINGS: dict[str, Any] = {
    "storage": {"postgres": {"postgres_url": {"env": "SWARM_DATABASE_URL"}}},
    "concurrency": {"pools": {"default_limit": 1, "granularity": "op"}},
    "run_monitoring": {"enabled": True, "free_slots_after_run_end_seconds": 60},
}


def join(home: Home) -> bool:
    """Whether the home belongs to a cluster. If so, its addresses are put where Dagster reads them."""
    queue, database = home.env.swarm_queue_url, home.env.swarm_database_url
    if not queue:
        return False
    if not queue.get_secret_value().startswith(("redis://", "rediss://")):
        raise SwarmError("SWARM_QUEUE_URL has to name a Redis server, as in redis://host:6379/0.")
    if not (database and database.get_secret_value().startswith("postgresql")):
        raise SwarmError("Workers need a shared database. Set SWARM_DATABASE_URL, as in postgresql://user@host/swarm.")
    if not find_spec("dagster_celery"):
        raise SwarmError('SWARM_QUEUE_URL needs the cluster extra. Install it with `pip install ".[cluster]"`.')
    os.environ.update(SWARM_QUEUE_URL=queue.get_secret_value(), SWARM_DATABASE_URL=database.get_secret_value())
    return True


def executor(home: Home) -> dg.ExecutorDefinition:
    if not join(home):
        return dg.in_process_executor  # a process per step would spend seconds on imports for milliseconds of work
    from dagster_celery import celery_executor

    queue = {"env": "SWARM_QUEUE_URL"}
    on_workers: dg.ExecutorDefinition = celery_executor.configured({"broker": queue, "backend": queue}, "workers")
    return on_workers


def size_pools(instance: dg.DagsterInstance, home: Home) -> None:
    """Sources take turns, as on one machine. Each step that asks a model keeps to its share of the limits."""
    for pool, slots in ((SOURCES_POOL, 1), (MODEL_POOL, askers(home))):
        instance.event_log_storage.set_concurrency_slots(pool, slots)
