load_from:
  - python_module: swarm_pipeline.definitions
