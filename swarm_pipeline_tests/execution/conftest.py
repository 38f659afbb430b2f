from swarm_pipeline_tests.execution.desk import alpaca, desk  # noqa: F401
from swarm_pipeline_tests.execution.test_strict_alpaca import control  # noqa: F401
from swarm_pipeline_tests.execution.venues import own_venue, venue  # noqa: F401
