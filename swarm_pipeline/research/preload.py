"""Importing this does what every worker process would otherwise do for itself."""

import gc
from importlib import import_module

gc.set_threshold(200_000)
import_module("swarm_pipeline.research.audit")
import_module("swarm_pipeline.research.search")
import_module("swarm_pipeline.core.calendar").all_days()
import_module("swarm_pipeline.analysts.roster").built_in()
