"""`swarm import`: files as people really have them."""
