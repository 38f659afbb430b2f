# For `dagster dev` in this checkout. `swarm ui` keeps a lasting, faster instance in the home's data folder.
telemetry:
  enabled: false
nux:
  enabled: false
