"""The Dagster instance of a home, shared by the commands, the UI and the daemon."""

import json
import os
from pathlib import Path

import dagster as dg
from filelock import FileLock

from swarm_pipeline.core.home import Home
from swarm_pipeline.defs.event_log import EventLog
from swarm_pipeline.store.delta import write_atomically

_SETTINGS = """\
# Rewritten on every run. To configure Dagster yourself, set DAGSTER_HOME to a folder of your own.
telemetry:
  enabled: false
nux:
  enabled: false
event_log_storage:
  module: {module}
  class: {name}
  config:
    base_dir: {folder}
"""


def dagster_home(home: Home) -> Path:
    """DAGSTER_HOME if the user set it, else a folder in the home's data."""
    os.environ.setdefault("DAGSTER_EVENT_BATCH_SIZE", "500")
    folder = home.data / "dagster"
    if Path(os.environ.get("DAGSTER_HOME") or folder) != folder:
        return Path(os.environ["DAGSTER_HOME"])
    events = json.dumps(str(folder / "events"), ensure_ascii=False)
    write_atomically(
        folder / "dagster.yaml", _SETTINGS.format(module=EventLog.__module__, name=EventLog.__name__, folder=events)
    )
    return folder


def open_instance(home: Home) -> dg.DagsterInstance:
    folder = dagster_home(home)
    # Two first runs at once would otherwise both create Dagster's databases.
    with FileLock(folder / ".setup.lock"):
        return dg.DagsterInstance.from_config(str(folder))
