"""The Dagster instance of a home, shared by the commands, the UI and the daemon."""

import json
import os
from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef
from filelock import FileLock

from swarm_pipeline.core.files import write_atomically
from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import cluster
from swarm_pipeline.defs.event_log import EventLog

_HEADING = "# Rewritten on every run. To configure Dagster yourself, set DAGSTER_HOME to a folder of your own.\n"
_QUIET = {"telemetry": {"enabled": False}, "nux": {"enabled": False}}
# A command's output is on its terminal. Capturing it starts helper processes, which print tracebacks on Ctrl-C.
_NO_CAPTURE = {
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
}


def dagster_home(home: Home) -> Path:
    """DAGSTER_HOME if the user set it, else a folder in the home's data."""
    os.environ.setdefault("DAGSTER_EVENT_BATCH_SIZE", "500")
    folder, in_cluster = home.data / "dagster", cluster.join(home)
    if Path(os.environ.get("DAGSTER_HOME") or folder) != folder:
        return Path(os.environ["DAGSTER_HOME"])
    event_log = {
        "module": EventLog.__module__,
        "class": EventLog.__name__,
        "config": {"base_dir": str(folder / "events")},
    }
    storage = cluster.INSTANCE_SETTINGS if in_cluster else {"event_log_storage": event_log}
    write_atomically(folder / "dagster.yaml", _HEADING + json.dumps(_QUIET | storage, indent=2, ensure_ascii=False))
    return folder


def open_instance(home: Home) -> dg.DagsterInstance:
    folder = dagster_home(home)
    # Two first runs at once would otherwise both create Dagster's databases.
    with FileLock(folder / ".setup.lock"):
        overrides = {} if cluster.join(home) else _NO_CAPTURE
        instance = dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(folder), overrides=overrides))
        if cluster.join(home):
            cluster.size_pools(instance, home)
    return instance
