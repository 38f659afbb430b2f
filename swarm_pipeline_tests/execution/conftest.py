from swarm_pipeline_tests.execution.desk import alpaca, desk  # noqa: F401
