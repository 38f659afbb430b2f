"""A Celery worker that runs one Dagster step at a time. The step of a worker that dies goes to another."""

import os
import socket
import threading
import time
from typing import Any

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import cluster

LOST_AFTER_SECONDS = 60
_TAKEN = "unacked_index"  # Celery's sorted set in Redis of when each unfinished message was taken


def work(home: Home) -> None:
    if not cluster.join(home):
        raise SwarmError("A worker needs SWARM_QUEUE_URL and SWARM_DATABASE_URL. See docs/scaling.md.")
    from celery import signals
    from dagster_celery.make_app import make_app
    from dagster_celery.tasks import create_task

    url = os.environ["SWARM_QUEUE_URL"]
    app = make_app({"broker": url, "backend": url})
    app.conf.update(
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        broker_transport_options={"visibility_timeout": LOST_AFTER_SECONDS, "unacked_index_key": _TAKEN},
    )
    create_task(app)
    claim = _Claim(app)
    signals.task_prerun.connect(claim.hold)
    signals.task_postrun.connect(claim.release)
    name = f"swarm-{os.getpid()}@{socket.gethostname()}"
    app.worker_main(["worker", "--concurrency=1", "--loglevel=INFO", f"--hostname={name}", "--without-gossip"])


class _Claim:
    """Redis hands a message to another worker once it is old, so a living worker keeps its own young."""

    def __init__(self, app: Any) -> None:
        self._app, self._done = app, threading.Event()

    def hold(self, task: Any, **_: Any) -> None:
        self._done = threading.Event()
        message = task.request.properties["delivery_tag"]
        threading.Thread(target=self._renew, args=(message, self._done), daemon=True).start()

    def release(self, **_: Any) -> None:
        self._done.set()

    def _renew(self, message: str, done: threading.Event) -> None:
        while not done.wait(LOST_AFTER_SECONDS / 6):
            self._app.backend.client.zadd(_TAKEN, {message: time.time()}, xx=True)
