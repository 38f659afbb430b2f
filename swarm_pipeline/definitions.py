"""What `dagster dev` and `swarm ui` load."""

from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import assemble

defs = assemble(Home.open())
