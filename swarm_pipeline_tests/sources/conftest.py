from swarm_pipeline_tests.stand_ins.network import impatient, serve  # noqa: F401
